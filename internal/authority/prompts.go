package authority

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"image"
	"io/fs"
	"os"
	"slices"
	"time"

	"guard/action"
	"guard/internal/store"
)

// The limits on asking.
const (
	// DenialWindow is how long a denied action is refused unasked.
	DenialWindow = 20 * time.Second
	// MaxUnapproved prompts may end without an approval in any RateWindow.
	MaxUnapproved = 10
	RateWindow    = time.Minute
	// nearby, in pixels, is how close two points are when they are taken for one target.
	nearby = 24
)

// PromptsName is the file of recent prompts, in the state folder. It is not
// synced, since a prompt should not wait for the disk.
const PromptsName = "prompts.json"

// Question is what makes two prompts the same.
type Question struct {
	Digest string `json:"digest"`
	// At is the point, where nothing else tells the target from its neighbours.
	At image.Point `json:"at"`
	// Typed counts the characters that the same call typed just before. Return
	// after another line is another question, and a bare Return is not.
	Typed int `json:"typed"`
}

func (q Question) repeats(earlier Question) bool {
	return q.Digest == earlier.Digest && (q.Typed == 0 || q.Typed == earlier.Typed) &&
		q.At.Sub(earlier.At).In(image.Rect(-nearby, -nearby, nearby+1, nearby+1))
}

// asked is a prompt that is open, or ended with no approval.
type asked struct {
	Question
	Ticket string `json:"ticket"`
	When   Moment `json:"when"`
	Denied bool   `json:"denied"`
}

// CountPrompt counts a prompt that is about to be shown, or gives a Refusal if nobody
// should be asked. It counts from now, so that killing the process does not hide it.
func (a *Authority) CountPrompt(ctx context.Context, q Question) (ticket string, err error) {
	ticket = rand.Text()
	return ticket, a.withPrompts(ctx, func(recent []asked, reading Moment) ([]asked, error) {
		for _, p := range recent {
			if age, _ := reading.since(p.When); p.Denied && age < DenialWindow && q.repeats(p.Question) {
				return nil, action.Refuse(action.RecentlyDenied,
					"the same action was turned down %.0f s ago, so nobody was asked again", age.Seconds())
			}
		}
		if len(recent) >= MaxUnapproved {
			return nil, action.Refuse(action.RateLimited,
				"%d prompts in the last minute brought no approval, so nobody was asked", len(recent))
		}
		return append(recent, asked{Question: q, Ticket: ticket, When: reading}), nil
	})
}

// ForgetPrompt takes a prompt off the count, since it was allowed or never shown.
func (a *Authority) ForgetPrompt(ctx context.Context, ticket string) error {
	return a.withPrompts(ctx, func(recent []asked, _ Moment) ([]asked, error) { return without(recent, ticket), nil })
}

// NoteDenial notes a person's No.
func (a *Authority) NoteDenial(ctx context.Context, ticket string, q Question) error {
	return a.withPrompts(ctx, func(recent []asked, reading Moment) ([]asked, error) {
		return append(without(recent, ticket), asked{q, ticket, reading, true}), nil
	})
}

func without(recent []asked, ticket string) []asked {
	return slices.DeleteFunc(recent, func(p asked) bool { return p.Ticket == ticket })
}

func (a *Authority) withPrompts(ctx context.Context, change func([]asked, Moment) ([]asked, error)) error {
	unlock, err := store.Lock(ctx, a.file("prompts.lock"), 2*time.Millisecond)
	if err != nil {
		return Unavailable(ctx, err)
	}
	defer unlock()
	data, err := os.ReadFile(a.file(PromptsName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Unavailable(ctx, err)
	}
	var recent []asked
	_ = json.Unmarshal(data, &recent) // a crash may leave it empty, and forgetting only asks again
	reading := a.Clock()
	recent = slices.DeleteFunc(recent, func(p asked) bool {
		age, sameBoot := reading.since(p.When)
		return !sameBoot || age >= RateWindow
	})
	if recent, err = change(recent, reading); err != nil {
		return err
	}
	return Unavailable(ctx, store.WriteJSON(a.file(PromptsName), recent))
}
