package mcp

import (
	"encoding/json"
	"fmt"
	"image"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"

	"guard/action"
	"guard/internal/jsonfield"
)

// arguments have been checked against their tool's parameters. One that was left out reads as zero.
type arguments map[string]any

func (a arguments) text(name string) string {
	text, _ := a[name].(string)
	return text
}

func (a arguments) number(name string) float64 {
	number, _ := a[name].(float64)
	return number
}

func (a arguments) list(name string) []any {
	list, _ := a[name].([]any)
	return list
}

func (a arguments) point(x, y string) image.Point {
	return image.Pt(int(a.number(x)), int(a.number(y)))
}

// parse refuses an argument that it does not know: ignored, it would turn what was meant into a plainer gesture.
func (t *tool) parse(given []byte) (arguments, error) {
	var parsed arguments
	if len(given) > 0 && json.Unmarshal(given, &parsed) != nil {
		return nil, action.Invalid("the arguments must be a JSON object")
	}
	if name, twice := jsonfield.Repeated(given); twice {
		return nil, action.Invalid("the argument %.40q is given twice", name)
	}
	maps.DeleteFunc(parsed, func(_ string, value any) bool { return value == nil })
	var names []string
	for _, p := range t.parameters {
		names = append(names, p.name)
	}
	for _, name := range slices.Sorted(maps.Keys(parsed)) {
		if !slices.Contains(names, name) {
			return nil, action.Invalid("%s has no argument %.40q; it takes [%s]", t.name, name, strings.Join(names, ", "))
		}
	}
	for _, p := range t.parameters {
		value, present := parsed[p.name]
		if !present && p.required {
			return nil, action.Invalid("%s needs the argument %q", t.name, p.name)
		}
		if fault := faultOf(value, p.schema); present && fault != "" {
			return nil, action.Invalid("%q %s", p.name, fault)
		}
	}
	return parsed, nil
}

// faultOf continues a sentence that starts with the value's name. The schema
// library's own errors would quote the value, which may be text to type.
func faultOf(value any, schema *jsonschema.Schema) string {
	switch schema.Type {
	case "string":
		return faultOfText(value, schema)
	case "array":
		list, ok := value.([]any)
		if !ok || len(list) < *schema.MinItems || len(list) > *schema.MaxItems {
			return "must be a list of " + span(*schema.MinItems, *schema.MaxItems) + " items"
		}
		for _, item := range list {
			if fault := faultOf(item, schema.Items); fault != "" {
				return "has an item that " + fault
			}
		}
	default:
		number, ok := value.(float64)
		kind := "a number"
		if schema.Type == "integer" {
			kind, ok = "a whole number", ok && number == math.Trunc(number)
		}
		if !ok || number < *schema.Minimum || number > *schema.Maximum {
			return fmt.Sprintf("must be %s from %v to %v", kind, *schema.Minimum, *schema.Maximum)
		}
	}
	return ""
}

func span(least, most int) string {
	if least == most {
		return fmt.Sprint(least)
	}
	return fmt.Sprintf("%d to %d", least, most)
}

func faultOfText(value any, schema *jsonschema.Schema) string {
	text, ok := value.(string)
	switch {
	case !ok:
		return "must be a string"
	case schema.Enum != nil && !slices.Contains(schema.Enum, any(strings.ToLower(text))):
		return fmt.Sprintf("must be one of %v", schema.Enum)
	case schema.MaxLength != nil && utf8.RuneCountInString(text) > *schema.MaxLength:
		return fmt.Sprintf("is past the limit of %d characters", *schema.MaxLength)
	case strings.ContainsRune(text, utf8.RuneError):
		// It is what the JSON reader puts in place of what it cannot read.
		return "holds invalid UTF-8, a lone surrogate or the replacement character"
	default:
		return ""
	}
}

func required(name string, schema *jsonschema.Schema) parameter { return parameter{name, true, schema} }

func optional(name string, schema *jsonschema.Schema) parameter {
	return parameter{name, false, schema}
}

func ranged(kind string, least, most float64, description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: kind, Minimum: &least, Maximum: &most, Description: description}
}

func coordinate(description string) *jsonschema.Schema {
	const maxSide = 32767
	return ranged("integer", 0, maxSide, description)
}

func text(most int, description string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "string", MaxLength: &most, Description: description}
}

func point(more ...parameter) []parameter {
	return append([]parameter{
		required("x", coordinate("Pixels from the screenshot's left edge")),
		required("y", coordinate("Pixels from its top edge")),
	}, more...)
}
