package skill

import (
	"cmp"
	"context"
	"encoding/json"
	"strconv"
	"time"

	"guard/action"
	"guard/internal/desktop/agentdesktop"
)

// maxResultBytes keeps a batch's reply well inside what the scripts will read.
const maxResultBytes = 32 << 20

// Backend carries out commands. It is never given a batch.
type Backend interface {
	Run(context.Context, agentdesktop.Command) agentdesktop.Reply
}

// Answer parses a command line and runs it, a batch entry by entry.
func Answer(ctx context.Context, argv []string, backend Backend) agentdesktop.Reply {
	c, err := agentdesktop.Parse(argv)
	if err != nil {
		reply := FromOutcomes(cmp.Or(c.Name, "unknown"), nil, err)
		reply.Unparsed = true
		return reply
	}
	if c.Name == "batch" {
		return runBatch(ctx, c, backend)
	}
	return backend.Run(ctx, c)
}

type batchReport struct {
	Results    []map[string]any `json:"results"`
	Total      int              `json:"total_entries"`
	Completed  int              `json:"completed_entries"`
	NotStarted int              `json:"not_started_entries"`
	Stopped    *batchStop       `json:"stopped,omitempty"`
}

type batchStop struct {
	Reason string `json:"reason"`
	Index  int    `json:"index"`
}

// runBatch succeeds even if entries fail, as the real program does, unless
// guard refused one: a caller that reads only "ok" must stop then.
func runBatch(ctx context.Context, batch agentdesktop.Command, backend Backend) agentdesktop.Reply {
	entries, err := batch.Entries()
	if err != nil {
		return FromOutcomes(batch.Name, nil, err)
	}
	milliseconds, err := strconv.ParseUint(cmp.Or(batch.Flags["timeout-ms"], "60000"), 10, 32)
	if err != nil {
		return FromOutcomes(batch.Name, nil, action.Invalid("--timeout-ms needs a number of milliseconds"))
	}
	// The deadline only keeps entries from starting, so that it never cuts a prompt or an input short.
	deadline := time.Now().Add(time.Duration(milliseconds) * time.Millisecond)
	report := &batchReport{Results: []map[string]any{}, Total: len(entries)}
	overall, size, mayHaveActed := agentdesktop.SuccessReply(batch.Name, report), 0, false
	for i, entry := range entries {
		switch {
		case report.Stopped != nil:
		case ctx.Err() != nil || !time.Now().Before(deadline):
			report.Stopped = &batchStop{"deadline", i}
		case size > maxResultBytes:
			report.Stopped = &batchStop{"output_limit", i}
		}
		if report.Stopped != nil {
			report.add(agentdesktop.FailureReply(entry.Name, "ACTION_FAILED", "guard: skipped, because the batch had stopped"), "not_started")
			report.NotStarted++
			continue
		}
		reply := backend.Run(ctx, entry)
		size += report.add(reply, "completed")
		report.Completed++
		switch {
		case reply.Final:
			report.Stopped = &batchStop{"refused", i}
			overall = refusedBatch(reply, report, mayHaveActed)
		case !reply.OK && batch.Has("stop-on-error"):
			report.Stopped = &batchStop{"stop_on_error", i}
		}
		mayHaveActed = mayHaveActed || reply.OK || reply.Error.Disposition.Delivery != action.NotDelivered
	}
	return overall
}

func refusedBatch(refusal agentdesktop.Reply, report *batchReport, mayHaveActed bool) agentdesktop.Reply {
	refusal.Command, refusal.Data, refusal.Error = "batch", report, new(*refusal.Error)
	if mayHaveActed && refusal.Error.Disposition.Delivery == action.NotDelivered {
		markPartial(&refusal)
	}
	return refusal
}

// add returns the size of the result.
func (b *batchReport) add(reply agentdesktop.Reply, execution string) int {
	result := map[string]any{"ok": false, "command": reply.Command, "index": len(b.Results), "execution": execution}
	var fields map[string]json.RawMessage
	encoded, err := json.Marshal(reply)
	if err == nil && json.Unmarshal(encoded, &fields) == nil {
		for name, value := range fields {
			result[name] = value
		}
	}
	b.Results = append(b.Results, result)
	return len(encoded)
}
