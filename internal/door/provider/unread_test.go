package provider_test

import (
	"errors"
	"strings"
	"testing"

	"guard/action"
	"guard/internal/door/provider"
)

// These are where each format can take a further field; % stands for it.
var (
	inActions = map[string]string{
		"guard":       `{"op":"click","x":1,"y":2,%}`,
		"guard batch": `{"actions":[{"op":"click","x":1,"y":2}],%}`,
		"anthropic":   `{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click","coordinate":[1,2],%}}`,
		"openai":      `{"type":"computer_call","call_id":"a","action":{"type":"click","x":1,"y":2,%}}`,
		"gemini":      `{"functionCall":{"name":"click_at","args":{"x":1,"y":2,%}}}`,
	}
	aroundActions = map[string]string{
		"anthropic":         `[{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click"},%}]`,
		"anthropic message": `{"content":[{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click"}}],%}`,
		"openai":            `[{"type":"computer_call","call_id":"a","action":{"type":"click","x":1,"y":2},%}]`,
		"gemini":            `{"functionCall":{"name":"click_at","args":{"x":1,"y":2},%}}`,
		"gemini part":       `[{"functionCall":{"name":"click_at","args":{"x":1,"y":2}},%}]`,
	}
)

func faultIn(format, input string) error {
	if format, _, _ = strings.Cut(format, " "); format == "guard" {
		_, err := readAll(strings.NewReader(input))
		return err
	}
	var faults error
	for turn, err := range provider.ReadProposals(strings.NewReader(input), provider.FormatNamed(format)) {
		if err == nil {
			err = provider.FirstFault(turn)
		}
		faults = errors.Join(faults, err)
	}
	return faults
}

func expectFaults(t *testing.T, places map[string]string, wanted bool, members ...string) {
	t.Helper()
	for format, place := range places {
		for _, member := range members {
			input := strings.Replace(place, "%", member, 1)
			if err := faultIn(format, input); errors.Is(err, action.ErrInvalid) != wanted {
				t.Errorf("%s: got %v", input, err)
			}
		}
	}
}

func TestAFieldThatWithholdsTheActionIsNeverDropped(t *testing.T) {
	for _, places := range []map[string]string{inActions, aroundActions} {
		expectFaults(t, places, true, `"dry_run":true`, `"dryRun":"yes"`, `"dry-rnu":1`, `"_dry_run":true`, `"is_dry_run":true`, `"simulate":true`,
			`"preview_only":true`, `"execute":false`, `"should_execute":false`, `"confirm":true`, `"requires_confirmation":true`,
			`"mode":"dry-run"`, `"options":{"dryRun":true}`, `"skip":true`, `"only_if":"the dialog is open"`, `"dry_run":false,"dry_run":true`, `"test":true`,
			`"metadata":{"dry_run":true}`, `"context":{"steps":[{"execute":false}]}`, `"meta":{"mode":"preview"}`, `"do_not_click":true`, `"dontSend":1`,
			`"no_execute":true`, `"skip_click":true`, `"send":false`, `"run":false`, `"should_click":"no"`, `"should_not_run":true`)
	}
}

func TestAFieldThatShapesTheActionIsNeverDropped(t *testing.T) {
	expectFaults(t, inActions, true, `"count":2`, `"count":0`, `"clicks":2`, `"click_count":3`, `"double":true`, `"buton":"right"`,
		`"modifier":"ctrl"`, `"modifers":["ctrl"]`, `"shift":true`, `"hold_ms":900`, `"duration":2`, `"to_x":5`, `"relative":true`, `"n":2`,
		`"warnings":["careful"]`, `"destructiv":true`)
	for _, c := range [][2]string{
		{"anthropic", `{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click","button":"right"}}`},
		{"anthropic", `[{"type":"tool_use","id":"a","tool":"computer","input":{"action":"left_click"}}]`},
		{"guard", `{"op":"type","text":"a","x":1,"y":2}`},
		{"guard", `{"op":"type","text":"a","modifiers":"ctrl"}`},
		{"guard", `{"op":"type","text":"a","selector":"#name"}`},
		{"guard", `{"op":"type","text":"a","window":"Mail"}`},
		{"guard", `{"op":"click","x":1,"y":2,"action_type":"double_click"}`},
		{"guard", `{"op":"click","x":1,"y":2,"event":"dblclick"}`},
		{"guard", `{"op":"click","x":1,"y":2,"click_type":"long"}`},
		{"guard", `{"op":"key","key":"Down","repeat":5}`},
		{"guard", `{"op":"click","x":1,"y":2,"type":"double"}`},
		{"guard", `{"op":"click","x":1,"y":2,"lable":"Delete"}`},
		{"guard", `{"op":"launch","app":"rm","args":["-i"]}`},
		{"guard", `{"op":"double-click","x":1,"y":2,"count":3}`},
		{"anthropic", `{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click","cordinate":[1,2]}}`},
		{"anthropic", `{"type":"tool_use","id":"a","name":"computer","input":{"action":"left_click","x":1,"y":2}}`},
		{"openai", `{"type":"computer_call","call_id":"a","action":{"type":"click","x":1,"y":2},"pending_safety_check":[{"id":"b"}]}`},
		{"openai", `{"type":"computer_call","call_id":"a","action":{"type":"type","text":"a","keys":["ctrl"]}}`},
		{"gemini", `{"name":"type_text_at","args":{"x":1,"y":2,"text":"a","clear_before_typng":false}}`},
		{"gemini", `{"name":"type_text_at","args":{"x":1,"y":2,"text":"a","clear":false}}`},
		{"gemini", `{"name":"click_at","args":{"x":1,"y":2},"safety_decision":{"decision":"require_confirmation"}}`},
	} {
		if err := faultIn(c[0], c[1]); !errors.Is(err, action.ErrInvalid) {
			t.Errorf("%s: got %v", c[1], err)
		}
	}
}

func TestFieldsThatOnlyDescribeAreIgnored(t *testing.T) {
	for _, places := range []map[string]string{inActions, aroundActions} {
		expectFaults(t, places, false, `"reasoning":"a","thought":"b","intent":"c","description":"d","comment":"e","note":"f","reason":"g"`,
			`"uuid":7,"step":3,"index":0,"time":5,"timestamp":"now","model":"m","metadata":{"count":2},"tags":["a"],"next":"b","source":"c"`,
			`"plan":"open it, then save","target":"the button","element":"OK","session_id":"s","_id":"x","version":2,"meta":{"a":1},"score":0.5`,
			`"dry_run":false,"execute":true,"count":1,"hold":0,"text":"","via":[],"app":null,"mode":"fast","approved":true`,
			`"confirm":false,"timeout":5000,"timeout_ms":5,"app":"xterm","window":"Mail","n":1,"action_type":"click","run":"r-7","do_not_click":false`,
			`"metadata":{"dry_run":false,"window":{"x":3},"test":"login","input":0,"click_count":2,"clock":5},"tools":[{"parameters":{"properties":{"dry_run":{"type":"boolean"}}}}]`)
	}
	expectFaults(t, map[string]string{"anthropic": `{"content":[{"type":"tool_use","id":"a","name":"deploy","input":{%}},
		{"type":"tool_use","id":"b","name":"computer","input":{"action":"left_click"}}]}`}, false, `"dry_run":true`)
	expect(t, `{"op":"double-click","x":1,"y":2,"count":2,"type":"action"}`, []action.Action{{Op: action.DoubleClick, At: at}})
}
