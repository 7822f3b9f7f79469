package audit

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"unicode"

	"guard/action"
)

// Various is the operation of an entry that counts refusals of which there were too many to tell apart.
const Various action.Op = "various"

// Refusals with one reason and class get this many entries at a time: first in full, and then by agent alone.
const (
	roomInFull  = 100
	roomByAgent = 10
)

// costsNothing is true of an action that was stopped with nobody asked, which an agent can repeat as fast as it likes.
func costsNothing(i Intent, r Result) bool {
	asked := i.Device != "" || i.Authority == "person" || r.Reason == action.UserDenied || r.Reason == action.PromptTimeout
	return !asked && r.Delivery == action.NotDelivered && (r.Status == action.Refused || r.Status == action.Failed)
}

// formsOf gives the ways to record such an action, fullest first. Each family has
// its own room, so that a flood of one kind cannot hide an attempt of another.
func formsOf(i Intent, r Result) (family string, forms []Form) {
	class := gravest(i.Classes)
	family = fmt.Sprintf("%s %s %s %t", r.Status, r.Reason, class, i.ClaimedHarmless)

	anyone := Intent{Operation: Various, Classes: []action.Class{}, ClaimedHarmless: i.ClaimedHarmless}
	if class != "" {
		anyone.Classes = []action.Class{class}
	}
	agent := anyone
	agent.Agent, agent.Origin, agent.Sandbox = i.Agent, i.Origin, i.Sandbox
	rest := r
	rest.Message = "there were too many different attempts to record each"
	return family, []Form{
		{Likeness: likeness(i, r), Room: roomInFull, Intent: i, Outcome: r},
		{Likeness: likeness(agent, rest), Room: roomInFull + roomByAgent, Intent: agent, Outcome: rest},
		{Likeness: likeness(anyone, rest), Room: math.MaxInt, Intent: anyone, Outcome: rest},
	}
}

// likeness leaves out what can vary while guard's finding stays the same. Of the
// details it keeps only those that say what was judged: a shortcut, and a command's digest.
func likeness(i Intent, r Result) []byte {
	i.Run, i.Confidence, i.ScreenHash, i.WindowDigest = "", nil, "", ""
	if judged := len(i.Classes) > 0; i.Origin != "user" && (!judged || i.Operation != action.Key && i.Operation != action.Shell) {
		i.Detail = ""
	}
	encoded, _ := json.Marshal(i) // only a confidence could fail
	// A message may say how many seconds ago, or at which point.
	words := strings.FieldsFunc(r.Message, unicode.IsDigit)
	sum := sha256.Sum256(append(encoded, strings.Join(words, "")...))
	return sum[:]
}
