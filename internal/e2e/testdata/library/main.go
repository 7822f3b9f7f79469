// This program uses every name that docs/library.md promises, so it must build unchanged in every later release.
//
//	library HOME X Y
package main

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"

	"guard"
	"guard/action"
	"guard/policy"
)

func main() {
	var at image.Point
	if _, err := fmt.Sscan(os.Args[2]+" "+os.Args[3], &at.X, &at.Y); err != nil {
		panic(err)
	}
	click := action.Action{Op: action.Click, At: at}
	options := guard.Options{Agent: "my agent", Display: os.Getenv("DISPLAY"), Home: os.Args[1]}
	try("dry", options, click)
	try("off the screen", options, action.Action{Op: action.Click, At: image.Pt(-5, 1<<14)})
	try("named", options, action.Action{Op: action.Click, At: at, Element: "", Verb: "", Begun: false})
	chord, err := action.ParseChord("Tab")
	if err != nil {
		panic(err)
	}
	check(options,
		action.Action{Op: action.DoubleClick, At: at, Claim: action.Claim{Confidence: new(0.5), Harmless: true}},
		action.Action{Op: action.RightClick, At: at}, action.Action{Op: action.Move, At: at},
		action.Action{Op: action.Drag, At: at, To: at.Add(image.Pt(9, 9))}, action.Action{Op: action.Scroll, At: at, Notches: image.Pt(0, 1)},
		action.Action{Op: action.Key, Chord: chord}, action.Action{Op: action.Type, Text: "x"}, action.Action{Op: action.Launch, App: "true"})
	options.Execute = true
	try("real", options, click)
}

func check(options guard.Options, actions ...action.Action) {
	if g, err := guard.Open(options); err == nil {
		fmt.Println("well-formed:", g.Check(actions...) == nil)
		g.Close()
	}
}

func try(name string, options guard.Options, a action.Action) {
	var g *guard.Guard
	g, err := guard.Open(options)
	if err != nil {
		fmt.Printf("%s: %s\n", name, kind(err))
		return
	}
	defer g.Close()
	if err = g.Check(a); err == nil {
		var outcomes []action.Outcome
		outcomes, err = g.Do(context.Background(), a)
		for _, o := range outcomes {
			fmt.Printf("%s: %s, %s, %q, %s %s, %s\n", name, o.Status, o.Delivery, o.Reason, o.Target.Role, o.Target.Name, o.Class)
			fmt.Fprintln(os.Stderr, o.Message)
		}
	}
	if err != nil {
		fmt.Printf("%s: %s\n", name, kind(err))
	}
}

func kind(err error) string {
	switch {
	case errors.Is(err, guard.ErrRefused):
		return "ErrRefused"
	case errors.Is(err, action.ErrInvalid):
		return "action.ErrInvalid"
	case errors.Is(err, policy.ErrInvalid):
		return "policy.ErrInvalid"
	}
	return err.Error()
}
