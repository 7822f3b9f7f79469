// Command tasks plays desktop tasks in real programs, through guard and through
// xdotool, and scores guard on them. It is never shipped. See docs/tasks.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"guard/internal/testdesk"
)

const passFlag = "pass-from-stdin"

var (
	dir      = flag.String("dir", "internal/tasks", "the `folder` that holds tuned/ and aside/")
	binary   = flag.String("guard", "", "the guard `program` to score (default: a build of this checkout)")
	jobs     = flag.Int("j", 1, "how many tasks to play at once; over 1, the times mean little")
	only     = flag.String("only", "", "make one `pass` alone: guard or xdotool")
	packages = flag.Bool("packages", false, "print the Debian packages that the tasks need, and play nothing")
	shots    = flag.String("shots", "", "save a screenshot of each step and prompt in this `folder`")
	verbose  = flag.Bool("v", false, "print each step that asked or was refused, with guard's reason")
	isChild  = flag.Bool(passFlag, false, "for the player's own use")
)

func main() {
	flag.Usage = func() {
		fmt.Fprintln(os.Stderr, "usage: go run ./internal/tasks [flags] [PATTERN...]\nA pattern is a regexp, found in SET/NAME.")
		flag.PrintDefaults()
	}
	flag.Parse()
	status, err := run()
	if err != nil {
		warn(err)
		status = 2
	}
	os.Exit(status)
}

func run() (status int, err error) {
	if *isChild {
		return 0, playForParent()
	}
	if *jobs < 1 || !slices.Contains([]string{"", "guard", "xdotool"}, *only) {
		return 0, errors.New("-j is at least 1, and -only is guard or xdotool")
	}
	tasks, err := readTasks(*dir, flag.Args()...)
	if err != nil {
		return 0, err
	}
	if *packages {
		fmt.Println(strings.Join(packagesOf(tasks), " "))
		return 0, nil
	}
	if *shots != "" {
		if err := os.MkdirAll(*shots, 0o755); err != nil {
			return 0, err
		}
	}
	if *binary == "" && *only != "xdotool" {
		return testdesk.WithGuard(nil, func(guard string) int { return playAll(tasks, guard) }), nil
	}
	guard, err := filepath.Abs(*binary)
	if err == nil {
		_, err = os.Stat(guard)
	}
	if err != nil {
		return 0, err
	}
	return playAll(tasks, guard), nil
}

func packagesOf(tasks []task) []string {
	var all []string
	for _, t := range tasks {
		all = append(all, t.Packages...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// playAll prints each task's score as it comes, then each set's, and gives the exit status.
func playAll(tasks []task, guard string) (status int) {
	queue, results := make(chan task, len(tasks)), make(chan result)
	for _, t := range tasks {
		queue <- t
	}
	close(queue)
	for range *jobs {
		go func() {
			for t := range queue {
				results <- playBoth(t, guard)
			}
		}()
	}
	fmt.Print(heading)
	totals := map[string]*score{tuned: {}, aside: {}}
	for range tasks {
		r := <-results
		fmt.Print(r.report(*verbose))
		totals[r.task.set()].add(r)
		if !r.passed() {
			status = 1
		}
	}
	fmt.Println()
	for _, set := range []string{tuned, aside} {
		if totals[set].tasks > 0 {
			fmt.Print(totals[set].row(set))
		}
	}
	return status
}

func playBoth(t task, guard string) result {
	r := result{task: t}
	if *only != "guard" {
		r.xdotool = new(pass{Path: t.path, Shots: *shots}.play())
	}
	if *only != "xdotool" {
		r.guard = new(pass{Path: t.path, Guard: guard, Shots: *shots}.play())
	}
	return r
}
