package shell

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"guard/action"
	"guard/gate"
	"guard/internal/desktop/command"
	"guard/internal/proc"
	"guard/internal/session"
)

// callerFD is the keeper's line to its caller. The command's streams follow it.
const callerFD = 3

// The statuses by which a shell says that it could not start a program.
const (
	cannotExecute = 126
	notFound      = 127
)

var errInterrupted = errors.New("guard was interrupted")

// keeper sees one command through.
type keeper struct {
	order   order
	caller  *os.File
	streams []*os.File
	// answered is set once the last report is sent.
	answered bool
	// tree is nil unless the command was started.
	tree *tree
	// limits is nil for a command that was approved.
	limits *limits
}

// Keep is the keeper's side of Run.
func Keep(ctx context.Context, args []string) error {
	var info syscall.Stat_t
	if syscall.Fstat(callerFD, &info) != nil || info.Mode&syscall.S_IFMT != syscall.S_IFSOCK {
		return action.Invalid("--%s is for guard's own use", KeeperFlag)
	}
	var files []*os.File
	for fd := callerFD; fd <= callerFD+3; fd++ {
		syscall.CloseOnExec(fd)
		files = append(files, os.NewFile(uintptr(fd), "stream"))
	}
	if !slices.Equal(args, []string{asKeeper}) {
		return reap(files[0], files[1:])
	}
	k := &keeper{caller: files[0], streams: files[1:]}
	orders := json.NewDecoder(k.caller)
	if err := orders.Decode(&k.order); err != nil {
		return err
	}
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	go func() {
		if orders.Decode(new(receipt)) != nil {
			interrupt(errInterrupted)
		}
	}()
	err := k.keep(session.WatchPrompts(ctx, func(open bool) { k.tell(report{Prompting: &open}) }))
	switch {
	case k.tree == nil:
		k.answer(reportOf(0, err))
	case ctx.Err() != nil && k.tree.exited && k.tree.gone, errors.Is(err, command.ErrUnstarted):
		k.answer(reportOf(k.tree.status, nil)) // as any shell answers a signal, or a missing program
	default:
		k.answer(reportOf(k.tree.status, err))
	}
	return nil
}

func (k *keeper) tell(r report) { _ = json.NewEncoder(k.caller).Encode(r) } // the caller may have died

func (k *keeper) answer(r report) {
	if !k.answered {
		k.answered = true
		k.tell(r)
	}
}

func (k *keeper) keep(caller context.Context) error {
	p, err := command.Resolve(k.order.Command, k.order.Directory)
	if err != nil {
		return err
	}
	bash, err := command.Bash()
	if err != nil {
		return err
	}
	// Once the command runs, an interruption leaves the gate's call open, so that a halt is heard during the grace.
	call, withdraw := context.WithCancelCause(context.WithoutCancel(caller))
	defer withdraw(nil)
	detach := context.AfterFunc(caller, func() { withdraw(context.Cause(caller)) })
	run := func(authority context.Context, limited bool) (_ action.Delivery, err error) {
		if err := p.Recheck(k.order.Directory); err != nil {
			return action.NotDelivered, err
		}
		detach()
		if err := cmp.Or(context.Cause(authority), context.Cause(caller)); err != nil {
			return action.NotDelivered, err
		}
		start := func(env ...string) (*tree, error) { return startTree(bash, p, k.streams, k.order.Group, env...) }
		if limited {
			k.limits = limitsFor(p, k.streams)
			defer k.limits.release()
			k.tree, err = k.limits.start(start)
		} else {
			k.tree, err = start()
		}
		if err != nil {
			return action.NotDelivered, fmt.Errorf("cannot start bash: %w", err)
		}
		for _, stream := range k.streams {
			stream.Close()
		}
		return k.oversee(authority, caller)
	}
	return Submit(call, gate.FromAgent, k.order.Caller, p, run)
}

// oversee returns once the tree is gone. An interrupted command may tidy up, for as long as its authority lasts.
func (k *keeper) oversee(authority, caller context.Context) (action.Delivery, error) {
	authority, exceed := context.WithCancelCause(authority)
	defer exceed(nil)
	if k.limits != nil {
		go func() { exceed(k.limits.watch(authority)) }()
	}
	either, stop := context.WithCancel(authority)
	defer stop()
	defer context.AfterFunc(caller, stop)()
	if k.tree.await(either, func(status int) { k.answer(report{Status: status}) }) {
		if k.tree.status == cannotExecute || k.tree.status == notFound {
			return action.DeliveryUncertain, command.ErrUnstarted
		}
		return action.DeliveredUnverified, nil
	}
	gone := k.tree.end(authority)
	cause := cmp.Or(context.Cause(authority), context.Cause(caller))
	if !gone {
		cause = fmt.Errorf("%w, but a process of the command could not be ended", cause)
	}
	return action.DeliveryUncertain, cause
}

// reap starts the keeper, and ends what is left of the command if the keeper is killed.
// Either of the two can die without setting the command free.
func reap(line *os.File, streams []*os.File) error {
	if err := proc.AdoptOrphans(); err != nil {
		return err
	}
	keeper, err := startHelper(asKeeper, line, streams)
	if err != nil {
		return err
	}
	for _, stream := range streams {
		stream.Close()
	}
	// The line stays open meanwhile, so that a caller does not leave before the command has gone.
	defer line.Close()
	defer proc.KillDescendants()
	return keeper.Wait()
}
