package agentdesktop

import (
	"encoding/json"
	"errors"

	"guard/action"
)

const envelopeVersion = "2.3"

// Reply is the one JSON value that a command prints.
type Reply struct {
	OK      bool        `json:"ok"`
	Command string      `json:"command"`
	Data    any         `json:"data,omitempty"`
	Error   *ReplyError `json:"error,omitempty"`

	// Reason is set when guard refused the command.
	Reason action.Reason `json:"-"`
	// Final is set when guard held the command back, so that a batch stops.
	Final bool `json:"-"`
	// Unparsed is set when the command line could not be read.
	Unparsed bool `json:"-"`
	// relayed is the real program's reply, which is printed as it came.
	relayed json.RawMessage
}

// ReplyError says why a command failed.
type ReplyError struct {
	Code        string      `json:"code"`
	Message     string      `json:"message"`
	Disposition Disposition `json:"disposition"`
}

// Disposition says whether input arrived, and whether trying again is "safe" or "unsafe".
type Disposition struct {
	Delivery action.Delivery `json:"delivery"`
	Retry    string          `json:"retry"`
}

// SuccessReply is the reply of a command that did its work.
func SuccessReply(command string, data any) Reply {
	if data == nil {
		data = struct{}{}
	}
	return Reply{OK: true, Command: command, Data: data}
}

// FailureReply is the reply of a command that sent nothing. It calls a retry unsafe
// all the same, because run.mjs answers "safe" by pasting the text.
func FailureReply(command, code, message string) Reply {
	return Reply{Command: command, Error: &ReplyError{code, message, Disposition{action.NotDelivered, "unsafe"}}}
}

// relay takes what the real program printed as the reply, with Data a json.RawMessage.
func relay(output []byte) (Reply, error) {
	var got struct {
		OK      *bool           `json:"ok"`
		Command string          `json:"command"`
		Data    json.RawMessage `json:"data"`
		Error   *ReplyError     `json:"error"`
	}
	if json.Unmarshal(output, &got) != nil || got.OK == nil || !*got.OK && got.Error == nil {
		return Reply{}, errors.New("the real agent-desktop did not answer with one JSON reply")
	}
	return Reply{OK: *got.OK, Command: got.Command, Data: got.Data, Error: got.Error, relayed: output}, nil
}

// decode reads the data of one of the real program's replies.
func (r Reply) decode(data any) error {
	raw, _ := r.Data.(json.RawMessage)
	return json.Unmarshal(raw, data)
}

// Text is what the real program gave for clipboard-get, or nil if it gave no text.
func (r Reply) Text() *string {
	var data struct{ Text *string }
	if !r.OK || r.decode(&data) != nil {
		return nil
	}
	return data.Text
}

// delivery takes whatever the reply does not vouch for as the weaker case.
func (r Reply) delivery() action.Delivery {
	var data struct{ Disposition Disposition }
	assumed := action.DeliveredUnverified
	if r.OK {
		_ = r.decode(&data) // many commands have no disposition
	} else {
		data.Disposition, assumed = r.Error.Disposition, action.DeliveryUncertain
	}
	switch said := data.Disposition.Delivery; said {
	case action.NotDelivered, action.DeliveredUnverified, action.DeliveredVerified, action.DeliveryUncertain:
		return said
	default:
		return assumed
	}
}

// MarshalJSON gives the envelope.
func (r Reply) MarshalJSON() ([]byte, error) {
	if r.relayed != nil {
		return r.relayed, nil
	}
	type fields Reply
	return json.Marshal(struct {
		Version string `json:"version"`
		fields
	}{envelopeVersion, fields(r)})
}

// ExitStatus is 0 for a success, 2 for a line that does not parse and else 1.
func (r Reply) ExitStatus() int {
	switch {
	case r.OK:
		return 0
	case r.Unparsed:
		return 2
	default:
		return 1
	}
}
