package mcp

import (
	"context"
	"errors"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"guard/gate"
	"guard/internal/door/shell"
)

func shellTool() *tool {
	return &tool{
		name: "shell", alwaysAsks: true, run: (*work).shell,
		summary: fmt.Sprintf("Run a shell command with no input, and give its output and exit status. guard asks the user every time. "+
			"The command is ended %.0f s after the call began.", callTimeout.Seconds()),
		parameters: []parameter{required("command", text(maxTextLength, "What to run")), optional("directory", text(maxTextLength, "Where to run it"))},
	}
}

func (w *work) shell(ctx context.Context) (*sdk.CallToolResult, error) {
	job := shell.Job{Command: w.text("command"), Directory: w.text("directory"), Caller: w.caller}
	job.Caller.CallTimeout = w.caller.Within(ctx).CallTimeout
	output, err := shell.Capture(ctx, job)
	result := said(fmt.Sprintf("exit status %d", output.Status))
	result.IsError = output.Status != 0
	if errors.Is(err, gate.ErrRefused) {
		result = failure(fmt.Errorf("%w. %s", err, finalRefusal))
	} else if err != nil {
		result = failure(err)
	}
	// A part of its own, so that output cannot pass for guard's words.
	if output.Text != "" {
		heading := "Output:\n"
		if output.Truncated {
			heading = fmt.Sprintf("The first %d KiB of the output:\n", shell.MaxOutput>>10)
		}
		result.Content = append(result.Content, &sdk.TextContent{Text: heading + strings.ToValidUTF8(output.Text, "\ufffd")})
	}
	return result, nil
}
