package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"guard/internal/desktop"
	"guard/internal/door/mcp"
	"guard/screenstate"
)

const (
	mcpSizeFlag = "screenshot-size"
	// mcpDefaultSize is small enough that endpoints do not shrink the picture again, and so misplace every click.
	mcpDefaultSize = "1366x800"
)

func mcpCommands() []*cobra.Command {
	var size string
	var withShell bool
	serve := &cobra.Command{
		Use:   "mcp [--screenshot-size WxH] [--shell]",
		Short: "Offer the desktop to an MCP client, behind the gate",
		Long: `Offer the desktop to a Model Context Protocol client, on standard input and output.

The client starts this command; ` + "`guard mcp config`" + ` prints the entry for its settings.`,
		Args: arguments(0, 0), DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			limit, err := screenstate.ParseSize(size)
			if err != nil {
				return err
			}
			options := mcp.Options{Agent: desktop.ProgramName(os.Getppid()), ScreenshotSize: limit, Shell: withShell}
			return mcp.Serve(cmd.Context(), os.Stdin, cmd.OutOrStdout(), options)
		},
	}
	serve.PersistentFlags().StringVar(&size, mcpSizeFlag, mcpDefaultSize, "shrink screenshots to fit `WxH`; coordinates are those of the picture")
	serve.PersistentFlags().BoolVar(&withShell, "shell", false, "also offer a tool that runs a shell command, and asks every time")
	serve.AddCommand(&cobra.Command{
		Use:   "config [--screenshot-size WxH] [--shell]",
		Short: "Print a working entry for an MCP client's settings",
		Args:  arguments(0, 0), DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if _, err := screenstate.ParseSize(size); err != nil {
				return err
			}
			args := []string{"mcp"}
			if size != mcpDefaultSize {
				args = append(args, "--"+mcpSizeFlag, size)
			}
			if withShell {
				args = append(args, "--shell")
			}
			entry, err := mcp.Config(args)
			if err == nil {
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", entry)
			}
			return err
		},
	})
	return []*cobra.Command{serve}
}
