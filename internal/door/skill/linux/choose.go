package linux

import (
	"context"
	"errors"
	"strings"
	"time"

	"guard/internal/desktop"
	"guard/internal/desktop/atspi"
)

// choose clicks the option with a name, opening its list if need be. The gate
// judges that click like any other.
func (w *work) choose(ctx context.Context, t target) error {
	name := w.command.Arg(1)
	option := findOption(t.element.Children, name)
	drops := t.element.Role == "combo box"
	if drops {
		if err := w.click(ctx, t); err != nil {
			return err
		}
		option = nil
		for giveUp := time.Now().Add(effectPatience); option == nil && time.Now().Before(giveUp); time.Sleep(effectPoll) {
			menus, err := w.desktop.Menus(ctx, t.window)
			if err != nil {
				return err
			}
			now, err := w.revive(ctx, t.entry)
			if err != nil {
				return err
			}
			option = findOption(append(menus, now.element), name)
		}
	}
	if option == nil {
		if drops {
			if err := w.do(ctx, key(0, "Escape", desktop.Address{Window: t.window.ID})); err != nil {
				return err
			}
		}
		return fail("ELEMENT_NOT_FOUND", "no option in view has that name")
	}
	if err := w.click(ctx, target{window: t.window, element: option}); err != nil {
		return err
	}
	// Toolkits differ in how a list tells its choice, so not seeing it is no failure.
	err := w.await(ctx, t, func(e *atspi.Element) bool {
		chosen := findOption(e.Children, name)
		return strings.EqualFold(e.Name, name) || e.Value == name || !drops && chosen != nil && chosen.Selected
	}, "")
	if _, unseen := errors.AsType[*failure](err); unseen {
		return nil
	}
	return err
}

func findOption(elements []*atspi.Element, name string) *atspi.Element {
	for _, e := range elements {
		if role := roleOf(e); (role == "menuitem" || role == "option" || role == "cell" || role == "treeitem") && strings.EqualFold(nameOf(e), name) {
			return e
		}
		if found := findOption(e.Children, name); found != nil {
			return found
		}
	}
	return nil
}
