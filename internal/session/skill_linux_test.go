package session_test

import (
	"guard/internal/door/skill"
	"guard/internal/session"
)

// The door imports this package, so the tests inside it cannot import the door.
func init() { session.ServerUnderTest.Skill = skill.AnswerAtHost }
