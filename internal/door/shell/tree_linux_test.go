package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"

	"guard/internal/desktop/command"
)

func TestAHaltCutsAnInterruptedCommandsGraceShort(t *testing.T) {
	output, stream, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	bash, err := command.Bash()
	if err != nil {
		t.Fatal(err)
	}
	tidy := command.Proposal{Directory: t.TempDir(), Command: `trap 'echo -n T; sleep 1000' TERM; echo -n R; while :; do sleep 0.05; done`}
	k := &keeper{answered: true}
	if k.tree, err = startTree(bash, tidy, []*os.File{nil, stream, nil}, 0); err != nil {
		t.Fatal(err)
	}
	stream.Close()
	k.tree.grace = time.Hour // only the halt can end it

	halted := errors.New("halted")
	authority, halt := context.WithCancelCause(t.Context())
	caller, interrupt := context.WithCancel(t.Context())
	go func() {
		_, _ = io.CopyN(io.Discard, output, 1) // ready
		interrupt()
		_, _ = io.CopyN(io.Discard, output, 1) // tidying
		halt(halted)
	}()
	if _, err := k.oversee(authority, caller); !errors.Is(err, halted) || !k.tree.gone {
		t.Errorf("got %v, and the tree is gone: %t", err, k.tree.gone)
	}
}
