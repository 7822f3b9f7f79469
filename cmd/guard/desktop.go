package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/google/shlex"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"guard/action"
	"guard/internal/host"
	"guard/internal/sandbox"
	"guard/internal/store"
	"guard/screenstate"
)

// The prompt must fit on the smallest desktop.
const minDesktopWidth, minDesktopHeight, maxDesktopSide = 640, 480, 8192

// desktopRequest is the command line of guard desktop.
type desktopRequest struct {
	size image.Point
	open [][]string
	// run holds the arguments for guard run, if there is a command.
	run []string
}

func desktopCommands() []*cobra.Command {
	cmd := &cobra.Command{
		Use:   "desktop [--size WxH] [--open APPLICATION] [flags of guard run] [-- COMMAND...]",
		Short: "Open a guarded X11 desktop in a window, on Wayland too",
		Long: "Open an X11 desktop in a window. With a command, run that behind `guard run` there, and close the desktop when it ends.\n" +
			"Without one, stay until the window is closed.",
		DisableFlagParsing: true, DisableFlagsInUseLine: true, // until those of guard run are added
		RunE: func(cmd *cobra.Command, args []string) error {
			request, err := parseDesktop(cmd, args)
			if help, _ := cmd.Flags().GetBool("help"); help {
				return cmd.Help()
			}
			if err != nil {
				return err
			}
			return request.serve(cmd)
		},
	}
	cmd.Flags().String("size", "1280x800", "the desktop's size, as `WxH`")
	cmd.Flags().StringArray("open", nil, "start this `application` on the desktop first; may have arguments, and be repeated")
	return []*cobra.Command{cmd}
}

func parseDesktop(cmd *cobra.Command, args []string) (request desktopRequest, err error) {
	flags := cmd.Flags()
	runCommand, _, _ := cmd.Root().Find([]string{"run"})
	flags.AddFlagSet(runCommand.Flags())
	flags.SetInterspersed(false)
	err = flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		if !slices.Contains([]string{"size", "open", "help"}, flag.Name) {
			request.run = append(request.run, "--"+flag.Name+"="+value)
		}
		return flags.Set(flag.Name, value)
	})
	if err != nil {
		return request, cmd.FlagErrorFunc()(cmd, err)
	}
	if flags.NArg() > 0 {
		request.run = slices.Concat([]string{"run"}, request.run, []string{"--"}, flags.Args())
	} else if len(request.run) > 0 {
		name, _, _ := strings.Cut(request.run[0], "=")
		return request, action.Invalid("%s is for guard run, and there is no command", name)
	}
	size, _ := flags.GetString("size")
	if request.size, err = screenstate.ParseSize(size); err != nil {
		return request, err
	}
	if request.size.X < minDesktopWidth || request.size.Y < minDesktopHeight || max(request.size.X, request.size.Y) > maxDesktopSide {
		return request, action.Invalid("--size must be from %dx%d to %dx%[3]d", minDesktopWidth, minDesktopHeight, maxDesktopSide)
	}
	applications, _ := flags.GetStringArray("open")
	for _, application := range applications {
		words, err := shlex.Split(application)
		if err != nil || len(words) == 0 {
			return request, action.Invalid("--open %q is empty or has an unclosed quote", application)
		}
		if _, err := exec.LookPath(words[0]); err != nil {
			return request, action.Invalid("--open: %v", err)
		}
		request.open = append(request.open, words)
	}
	return request, nil
}

func (r desktopRequest) serve(cmd *cobra.Command) error {
	ctx := cmd.Context()
	paths, err := store.Locate("")
	if err != nil {
		return err
	}
	desktop, err := host.StartNested(ctx, r.size, paths.StateDir)
	if err != nil {
		return err
	}
	defer desktop.Close()
	for _, application := range r.open {
		if err := desktop.Open(ctx, application); err != nil {
			return err
		}
	}
	if r.run != nil {
		return runOnDesktop(ctx, desktop, r.run)
	}
	fmt.Fprintf(cmd.OutOrStdout(), "The desktop is display %s. Right-click in it to start applications.\n"+
		"To put an agent on it, in another terminal:\n  . %s\n  guard run -- COMMAND\n"+
		"Close its window, or press Ctrl+C here, to end it and all that runs on it.\n", desktop.Display, host.Quote(desktop.Script))
	select {
	case <-desktop.Done():
		return desktop.Err()
	case <-ctx.Done():
		return nil
	}
}

// runOnDesktop leaves it to guard run what a signal means.
func runOnDesktop(ctx context.Context, desktop *host.Nested, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGWINCH)
	defer signal.Stop(signals)
	host, err := sandbox.StartUnconfined(ctx, sandbox.Spec{
		Command: append([]string{self}, args...), Set: desktop.Changes, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
	})
	if err != nil {
		return err
	}
	for {
		select {
		case received := <-signals:
			_ = host.Signal(received) // it may just have ended
		case <-host.Done():
			return reported(host.Wait())
		case <-desktop.Done():
			host.Terminate()
			return cmp.Or(desktop.Err(), errors.New("the desktop was closed, so the command was stopped"))
		}
	}
}
