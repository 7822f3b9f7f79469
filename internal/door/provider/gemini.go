package provider

import (
	"cmp"
	"encoding/json"
)

// gemini is generateContent and the Interactions API, with the legacy and the current functions.
type gemini struct{}

func (g gemini) read(v value) (*Turn, error) {
	if v.isArray() {
		calls, err := callsIn(v, geminiItem)
		return &Turn{wrapping: inList, calls: calls}, err
	}
	f := fieldsOf(v)
	turn := &Turn{wrapping: inMessage}
	var list value
	switch {
	case isGeminiCall(f):
		c, err := geminiItem(f)
		return &Turn{calls: []*call{c}}, err
	case f.has("candidates"):
		if candidates := f.list("candidates"); len(candidates) == 1 && f.err == nil {
			return g.read(candidates[0])
		}
		return nil, cmp.Or(f.err, v.errorf("the response must have exactly one candidate"))
	case f.member("content").isObject():
		content := fieldsOf(f.required("content"))
		if !content.has("parts") { // the model said nothing
			return turn, f.err
		}
		turn, err := g.read(content.object)
		return turn, cmp.Or(f.err, err)
	case f.has("parts"):
		list = f.required("parts")
	case f.has("steps", "outputs"):
		turn.wrapping, list = inList, f.required("steps", "outputs")
	case f.has("finish_reason", "role"): // the model said nothing
		return turn, f.err
	default:
		return nil, v.errorf(`expected a "functionCall" part, a "function_call" step, an array of them, or a response that holds them`)
	}
	var err error
	turn.calls, err = callsIn(list, geminiItem)
	return turn, cmp.Or(f.err, err)
}

// isGeminiCall also takes a call out of its part, as the SDKs list them.
func isGeminiCall(f *fields) bool {
	return f.has("function_call") || f.word("type") == "function_call" || f.has("name") && !f.has("type", "response", "parts", "steps", "outputs")
}

func geminiItem(f *fields) (*call, error) {
	if !isGeminiCall(f) {
		if f.has("function_response", "response") || f.word("type") == "function_result" {
			return nil, placedError{f.object.offset, errHistory}
		}
		if f.has("candidates", "parts", "steps", "outputs") || !f.has("type") && f.has("content") {
			return nil, placedError{f.object.offset, errNested}
		}
		return nil, f.err
	}
	c := &call{onGrid: true, newer: !f.has("function_call") && f.has("type")}
	body, ok := f.optional("function_call")
	if !ok {
		body = f.object
	}
	f.within("functionCall", body, func(f *fields) {
		c.id, c.name = f.word("id"), f.word("name")
		args, _ := f.optional("args", "arguments")
		f.within("args", args, func(args *fields) {
			c.checks, c.steps = geminiChecks(args), []step{geminiStep(args, c.name)}
			args.finishStep(c.steps[0])
		})
		f.finishEnvelope("safety_decision")
	})
	if c.name == "" || c.newer && c.id == "" {
		return nil, f.object.errorf(`a function call needs a "name", and in the Interactions API an "id", to be answered`)
	}
	f.finishEnvelope("safety_decision")
	c.blame(f.err)
	return c, nil
}

func geminiChecks(args *fields) (checks []safetyCheck) {
	if v, ok := args.optional("safety_decision"); ok {
		args.within("safety_decision", v, func(f *fields) {
			if foldName(f.word("decision")) != "requireconfirmation" {
				f.fail(v, `the only "safety_decision" that can be acted on is "require_confirmation"`)
			}
			checks = []safetyCheck{{Message: f.word("explanation")}}
		})
	}
	return checks
}

func (gemini) showsScreen(*call, bool) bool { return true }

func (gemini) reply(t *Turn, results []result) any {
	items := []object{}
	for i, r := range results {
		// Browser models want the page's address, which guard does not know.
		response := object{"url": ""}
		if r.problem != nil {
			response["error"] = r.problem.full()
		}
		if c := t.calls[i]; c.newer {
			items = append(items, functionResult(c, r, response))
		} else {
			items = append(items, functionResponse(c, r, response))
		}
	}
	return t.wrap(items, "parts")
}

func functionResponse(c *call, r result, response object) object {
	reply := object{"name": c.name, "response": response}
	if c.id != "" {
		reply["id"] = c.id
	}
	if r.acknowledged {
		response["safety_acknowledgement"] = "true"
	}
	if r.picture != "" {
		reply["parts"] = []object{{"inlineData": object{"mimeType": pngType, "data": r.picture}}}
	}
	return object{"functionResponse": reply}
}

func functionResult(c *call, r result, response object) object {
	if r.acknowledged {
		response["safety_acknowledgement"] = true
	}
	text, _ := json.Marshal(response) // strings and a bool always encode
	content := []object{textBlock(string(text))}
	if r.picture != "" {
		content = append(content, object{"type": "image", "mime_type": pngType, "data": r.picture})
	}
	reply := object{"type": "function_result", "call_id": c.id, "name": c.name, "result": content}
	if r.problem != nil {
		reply["is_error"] = true
	}
	return reply
}
