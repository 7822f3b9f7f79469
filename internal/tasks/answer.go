package main

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// prompts is what the person has answered.
type prompts struct {
	count int
	// up is how long they showed.
	up  time.Duration
	err error
}

// answerer has the person allow every prompt, whenever it comes.
type answerer struct {
	stop func()
	// busy is held while a prompt is up.
	busy     sync.Mutex
	answered prompts
	shot     string
}

func (s *stage) startAnswering() {
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	s.answerer = &answerer{shot: "00-late", stop: func() { cancel(); watching.Wait() }}
	watching.Go(func() {
		for ctx.Err() == nil {
			s.answer(ctx)
			time.Sleep(20 * time.Millisecond)
		}
	})
}

func (s *stage) answer(ctx context.Context) {
	a := s.answerer
	a.busy.Lock()
	defer a.busy.Unlock()
	if !s.person.PromptShowing() {
		return
	}
	shown := time.Now()
	a.answered.count++
	for shot := s.shots == ""; ctx.Err() == nil && s.person.PromptShowing(); shot = true {
		// Each try is short, since a prompt may go by itself, and the person would then wait for another.
		try, cancel := context.WithTimeout(ctx, 10*time.Second)
		if !shot && s.person.AwaitLive(try) == nil {
			s.shoot(fmt.Sprint(a.shot, a.answered.count))
		}
		err := s.person.Allow(try)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) {
			a.answered.err = errors.Join(a.answered.err, err)
			break
		}
	}
	a.answered.up += time.Since(shown)
}

// take waits until no prompt is up, and gives those since the last call. The next ones' screenshots get the name.
func (a *answerer) take(shot string) (p prompts) {
	a.busy.Lock()
	defer a.busy.Unlock()
	p, a.answered, a.shot = a.answered, prompts{}, shot
	return p
}
