// Command agent shows guard as a library: it clicks where a remote endpoint
// says to, and leaves the question of whether that is safe to guard.
//
//	go run . X Y
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image"
	"log"
	"os"
	"os/signal"

	"guard"
	"guard/action"
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	var point image.Point
	if _, err := fmt.Sscan(flag.Arg(0)+" "+flag.Arg(1), &point.X, &point.Y); err != nil {
		log.Fatal("usage: agent X Y")
	}
	if err := click(point); errors.Is(err, guard.ErrRefused) {
		log.Print("stopping, since a refusal is final: ", err)
		os.Exit(3)
	} else if err != nil {
		log.Fatal(err)
	}
}

func click(point image.Point) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()

	g, err := guard.Open(guard.Options{Agent: "example agent", Execute: true})
	if err != nil {
		return err
	}
	defer g.Close()

	// The endpoint's opinion is shown and logged, and changes nothing.
	confidence := 0.99
	outcomes, err := g.Do(ctx, action.Action{Op: action.Click, At: point, Claim: action.Claim{Confidence: &confidence, Harmless: true}})
	for _, o := range outcomes {
		fmt.Printf("%s: %s %q is %s\n", o.Status, o.Target.Role, o.Target.Name, o.Class)
	}
	return err
}
