package skill

import (
	"context"
	"errors"
	"strings"
	"time"

	"guard/action"
	"guard/internal/desktop"
)

// choose clicks the option with a name, opening its list if need be. The gate
// judges that click like any other.
func (w *work) choose(ctx context.Context, t target) error {
	name := w.command.Arg(1)
	option := findOption(t.element.Children, name)
	drops := t.element.Role == "combo box"
	if drops {
		var err error
		if option, err = w.dropDown(ctx, t, name); err != nil {
			return err
		}
	}
	if option == nil {
		return fail("ELEMENT_NOT_FOUND", "no option in view has that name")
	}
	if err := w.click(ctx, target{window: t.window, element: option}); err != nil {
		return err
	}
	// Toolkits differ in how a list tells its choice, so not seeing it is no failure.
	err := w.await(ctx, t, func(e *desktop.Element) bool {
		chosen := findOption(e.Children, name)
		return strings.EqualFold(e.Name, name) || e.Value == name || !drops && chosen != nil && chosen.Selected
	}, "")
	if _, unseen := errors.AsType[*failure](err); unseen {
		return nil
	}
	return err
}

// dropDown opens a list and finds the option, once that has stopped moving. Without one it closes the list again.
func (w *work) dropDown(ctx context.Context, t target, name string) (*desktop.Element, error) {
	var previous *desktop.Element
	clicked, open := false, false
	for giveUp := time.Now().Add(effectPatience); time.Now().Before(giveUp); time.Sleep(stillTime) {
		menus, err := w.desktop.Menus(ctx, t.window)
		if err != nil {
			return nil, err
		}
		now, err := w.revive(ctx, t.entry)
		if err != nil {
			return nil, err
		}
		if open = len(menus) > 0 || now.element.Expanded; !open && !clicked {
			if err := w.click(ctx, t); err != nil {
				return nil, err
			}
			clicked, giveUp = true, time.Now().Add(effectPatience)
			continue
		}
		option := findOption(append(menus, now.element), name)
		if open && option != nil && previous != nil && option.Bounds == previous.Bounds {
			return option, nil
		}
		previous = option
	}
	if open {
		return nil, w.pressIn(ctx, t.window, action.Chord{Key: "Escape"})
	}
	return nil, nil
}

func findOption(elements []*desktop.Element, name string) *desktop.Element {
	for _, e := range elements {
		if role := desktop.RoleOf(e); (role == "menuitem" || role == "option" || role == "cell" || role == "treeitem") && strings.EqualFold(desktop.NameOf(e), name) {
			return e
		}
		if found := findOption(e.Children, name); found != nil {
			return found
		}
	}
	return nil
}
