package main

import (
	"context"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"guard/action"
)

// input is a command's FILE argument, or standard input. Unlike a bare file,
// it stops waiting when the command is interrupted.
type input struct {
	ctx  context.Context
	file *os.File
	// onIdle, if set, is called when no more has been written yet.
	onIdle func() error
}

func openInput(ctx context.Context, args []string) (*input, error) {
	if len(args) == 0 || args[0] == "-" {
		return &input{ctx: ctx, file: os.Stdin}, nil
	}
	file, err := os.Open(args[0])
	if err != nil {
		return nil, action.Invalid("%v", err)
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, action.Invalid("%s is a folder", args[0])
	}
	return &input{ctx: ctx, file: file}, nil
}

func (in *input) Close() error { return in.file.Close() }

func (in *input) Read(buffer []byte) (int, error) {
	const idleMilliseconds, wakeMilliseconds = 5, 250
	if in.onIdle != nil && !in.readable(idleMilliseconds) {
		if err := in.onIdle(); err != nil {
			return 0, err
		}
	}
	for in.ctx.Err() == nil {
		if in.readable(wakeMilliseconds) {
			return in.file.Read(buffer)
		}
	}
	return 0, context.Cause(in.ctx)
}

// readable is also true after an error, which the read then reports.
func (in *input) readable(milliseconds int) bool {
	ready, err := unix.Poll([]unix.PollFd{{Fd: int32(in.file.Fd()), Events: unix.POLLIN}}, milliseconds)
	return ready > 0 || err != nil && !errors.Is(err, unix.EINTR)
}
