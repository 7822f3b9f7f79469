//go:build !cgo && (darwin || portable)

package session

import (
	"context"
	"errors"

	"guard/confirm"
	"guard/policy"
)

const hasCard = false

func showCard(context.Context, string, policy.Policy, confirm.Request, func() bool) (confirm.Answer, error) {
	return confirm.Answer{}, errors.New("the window needs a build with cgo")
}
