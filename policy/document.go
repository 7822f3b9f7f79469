package policy

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"

	"guard/internal/safetext"
)

// setting is a key and its value, or a table, with the line that go-toml's
// decoder would not report for a value that is good TOML but bad policy.
type setting struct {
	line int
	key  string
	kind unstable.Kind
	// text is a scalar's value.
	text string
	// members are a table's settings, or an array's items.
	members []setting
}

func (s setting) errorf(format string, args ...any) error {
	return fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
}

// readDocument lists a TOML document's top-level settings in order. An inline
// array of tables reads the same as [[tables]].
func readDocument(data []byte) ([]setting, error) {
	if err := toml.Unmarshal(data, new(map[string]any)); err != nil {
		return nil, syntaxError(data, err)
	}
	var reader documentReader
	reader.parser.Reset(data)
	var top []setting
	section := &top
	for reader.parser.NextExpression() {
		node := reader.parser.Expression()
		if node.Kind == unstable.KeyValue {
			*section = append(*section, reader.keyValue(node)...)
			continue
		}
		top = append(top, reader.keyed(node))
		section = &top[len(top)-1].members
	}
	return top, reader.parser.Error()
}

func syntaxError(data []byte, err error) error {
	cause := safetext.Line(strings.TrimPrefix(err.Error(), "toml: "), 200)
	located, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return errors.New("not valid TOML: " + cause)
	}
	line, column := located.Position()
	// go-toml names only the first byte of a pasted curly quote or no-break space.
	switch r := runeAt(data, line, column); {
	case r == utf8.RuneError:
		cause = "the file must be saved as UTF-8"
	case r == '`':
		cause = "take away the Markdown fence or backticks"
	case strings.Contains(cause, "U+000D"):
		cause = "a line ends with a carriage return alone; save the file with LF or CRLF line ends"
	case r >= utf8.RuneSelf:
		cause = fmt.Sprintf("unexpected character %#U; use plain spaces, and straight quotes around a value", r)
	}
	return setting{line: line}.errorf("not valid TOML: %s", cause)
}

// runeAt counts lines and byte columns from 1, and gives 0 past the end.
func runeAt(data []byte, line, column int) rune {
	lines := bytes.Split(data, []byte("\n"))
	if line > len(lines) || column > len(lines[line-1]) {
		return 0
	}
	r, _ := utf8.DecodeRune(lines[line-1][column-1:])
	return r
}

func isTable(key string) bool { return key == "rule" || key == "mandate" }

type documentReader struct {
	parser unstable.Parser
}

func (r *documentReader) line(node *unstable.Node) int {
	return 1 + bytes.Count(r.parser.Data()[:node.Raw.Offset], []byte("\n"))
}

func (r *documentReader) keyed(node *unstable.Node) setting {
	s := setting{kind: node.Kind}
	var parts []string
	for keys := node.Key(); keys.Next(); {
		if parts == nil {
			s.line = r.line(keys.Node())
		}
		parts = append(parts, string(keys.Node().Data))
	}
	s.key = strings.Join(parts, ".")
	return s
}

func (r *documentReader) keyValue(node *unstable.Node) []setting {
	s, value := r.keyed(node), node.Value()
	s.kind, s.text = value.Kind, string(value.Data)
	if value.Kind != unstable.Array {
		return []setting{s}
	}
	if !isTable(s.key) {
		for items := value.Children(); items.Next(); {
			s.members = append(s.members, setting{line: s.line, key: s.key, kind: items.Node().Kind, text: string(items.Node().Data)})
		}
		return []setting{s}
	}
	var tables []setting
	for elements := value.Children(); elements.Next(); {
		element := elements.Node()
		if element.Kind != unstable.InlineTable {
			return []setting{s}
		}
		table := setting{line: r.line(element), key: s.key, kind: unstable.ArrayTable}
		for members := element.Children(); members.Next(); {
			table.members = append(table.members, r.keyValue(members.Node())...)
		}
		tables = append(tables, table)
	}
	return tables
}
