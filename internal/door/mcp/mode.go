package mcp

import (
	"context"
	"fmt"

	"guard/internal/session"
	"guard/policy"
)

// open tries again until there is a session: a host or a display may come up after the client.
func (s *server) open() (session.Session, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.session != nil {
		return s.session, nil
	}
	opened, err := session.Open(s.caller)
	if err != nil {
		return nil, fmt.Errorf("%w (the user can get a working client entry from `guard mcp config`)", err)
	}
	s.session = opened
	return opened, nil
}

func (s *server) close() {
	if s.session != nil {
		_ = s.session.Close() // every row is already on disk
	}
}

// refresh reads the mode, and offers the tools that match it.
func (s *server) refresh(ctx context.Context) (policy.Mode, error) {
	mode, err := s.mode(ctx)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if mode != s.offered && ctx.Err() == nil {
		s.offer(mode)
	}
	return mode, err
}

func (s *server) mode(ctx context.Context) (policy.Mode, error) {
	opened, err := s.open()
	if err != nil {
		return "", err
	}
	if _, err := opened.Bounds(ctx); err != nil {
		return "", err
	}
	mode, err := opened.Mode(ctx)
	if err != nil {
		return "", err
	}
	return mode, nil
}

func (s *server) offer(mode policy.Mode) {
	s.offered = mode
	for _, t := range s.tools {
		if t.offeredIn(mode) {
			s.sdk.AddTool(t.describe(mode), s.call)
		} else {
			s.sdk.RemoveTools(t.name)
		}
	}
}
