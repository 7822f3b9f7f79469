package desktop

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strconv"
	"strings"

	"guard/action"
)

// Address is what action.Action.Element holds on this desktop.
type Address struct {
	Window uint32
	// Handle is empty for the window itself.
	Handle string
}

func (a Address) String() string { return fmt.Sprint(a.Window, " ", a.Handle) }

// addressOf is zero when the action names no element.
func addressOf(a action.Action) Address {
	window, handle, _ := strings.Cut(a.Element, " ")
	id, _ := strconv.ParseUint(window, 10, 32) // 0 is no window, which every use refuses
	return Address{uint32(id), handle}
}

// addressed is true of operations that go to their element directly, not to a point or the focus.
func addressed(op action.Op) bool { return op == action.SetValue || op == action.Focus }

func (d *Desktop) locateElement(address Address) (Place, error) {
	window, err := d.display.Window(address.Window)
	if err != nil || window.ID != address.Window || window.ID == 0 {
		return Place{}, windowChanged("the element's window has gone")
	}
	focus, err := d.display.FocusWindow()
	return Place{Window: window, Focus: focus.ID}, err
}

// checkElement refuses a step that would reach something other than what the agent named.
func (s *scene) checkElement(context.Context) error {
	switch address := addressOf(s.action); {
	case s.action.Element == "":
		return nil
	case s.Window.ID != address.Window:
		return windowChanged("another window would get the input meant for the element")
	case address.Handle != "" && !s.reaches(address.Handle, s.action.Op):
		return targetChanged("another control would get the input meant for the element")
	default:
		return nil
	}
}

// reaches is true of the element and of its parts, but for a click not of another control inside it.
func (s reading) reaches(handle string, op action.Op) bool {
	role := s.Target.Role
	ownControl := role.In(action.Buttons) || role.Kind() == action.KindMenuItem ||
		slices.Contains([]action.Role{"spin button", "combo box", "list box", "list item", "tree item"}, role)
	return s.Handle == handle || slices.Contains(s.Enclosing, handle) && (!op.Clicks() || !ownControl)
}

// Aim finds a point of a box at which an operation reaches the element: the
// middle of a wrapped link, or of an open folder, is something else. Failing
// that it gives the middle, which the gate will refuse.
func (d *Desktop) Aim(ctx context.Context, op action.Op, address Address, box image.Rectangle) (image.Point, error) {
	defer d.use()()
	middle := box.Min.Add(box.Max).Div(2)
	inner := box.Inset(min(8, box.Dx()/2, box.Dy()/2))
	points := []image.Point{middle, inner.Min, {inner.Max.X, inner.Min.Y}, {inner.Min.X, inner.Max.Y}, inner.Max}
	// A busy browser answers with a guess for a while, so a miss is tried again, and a hit must hold.
	for _, point := range slices.Repeat(points, 2) {
		p, err := d.display.PlaceAt(point)
		if err != nil {
			return middle, err
		}
		if p.Window.ID != address.Window {
			continue
		}
		seen, err := d.inspect(ctx, p, Query{Point: &point})
		for again := 0; again < 2 && err == nil && seen.Target.Origin != "" && seen.reaches(address.Handle, op); again++ {
			seen, err = d.inspect(ctx, p, Query{Point: &point})
		}
		if err != nil || seen.reaches(address.Handle, op) {
			return point, err
		}
	}
	return middle, nil
}

// operate carries out an addressed step. The tree cannot be called inside
// Exclusively, so here the input follows the last check.
func (s *scene) operate(ctx context.Context, lastCheck func() error) (action.Delivery, error) {
	tree, err := s.desktop.controlTree(ctx)
	if err != nil {
		return action.NotDelivered, err
	}
	handle := addressOf(s.action).Handle
	delivery, err := s.atomically(lastCheck, func() error {
		if s.action.Op == action.SetValue {
			return nil
		}
		return s.desktop.display.Activate(s.Window)
	})
	if err != nil {
		return delivery, err
	}
	var verified bool
	if s.action.Op == action.SetValue {
		verified, err = tree.SetText(ctx, handle, s.action.Text)
	} else {
		verified, err = s.bringForward(ctx, tree, handle)
	}
	switch {
	case err != nil:
		return action.DeliveryUncertain, err
	case verified:
		return action.DeliveredVerified, nil
	default:
		return action.DeliveredUnverified, nil
	}
}

// ScrollTo is the Verb of a Focus that moves the view rather than the keyboard.
const ScrollTo = "scroll-to"

func (s *scene) bringForward(ctx context.Context, tree Tree, handle string) (verified bool, err error) {
	s.awaitActivation(ctx)
	if handle == "" {
		return false, nil
	}
	if s.action.Verb == ScrollTo {
		_, err := tree.Reveal(ctx, handle) // GTK cannot, but what it lists is in view already
		return false, err
	}
	if taken, err := tree.Focus(ctx, handle); err != nil || !taken {
		return false, errors.Join(err, errors.New("the element did not take the focus"))
	}
	return Poll(ctx, focusPatience, 2*pollInterval, func() (bool, error) {
		p, err := s.desktop.display.PlaceOfKeys()
		if err != nil {
			return false, err
		}
		now, err := s.desktop.inspect(ctx, p, Query{})
		return slices.Contains(now.Enclosing, handle), err
	})
}

// CanSetValue reports whether an element takes action.SetValue; others must be typed into.
func (d *Desktop) CanSetValue(ctx context.Context, address Address) (bool, error) {
	tree, err := d.controlTree(ctx)
	if err != nil {
		return false, err
	}
	return tree.CanSetText(ctx, address.Handle)
}

// Exposed reports whether input at a point would reach the window or one of its popups.
func (d *Desktop) Exposed(window Window, a action.Action) (bool, error) {
	defer d.use()()
	p, err := d.locate(a)
	return p.Window.ID == window.ID, err
}
