package testdesk

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Output runs a program behind guard's back, and gives what it prints.
// On GNOME, where xdotool and wmctrl reach nothing, the Shell carries out those of their commands that tests use.
func (d *Desk) Output(name string, args ...string) (string, error) {
	if d.IsGNOME() && (name == "xdotool" || name == "wmctrl") {
		s := &script{desk: d, words: args}
		if name == "wmctrl" {
			s.wmctrl()
		}
		for s.err == nil && len(s.words) > 0 {
			s.step()
		}
		return strings.TrimSpace(s.printed), s.err
	}
	for giveUp := time.Now().Add(Patience); ; {
		out, err := d.Command(name, args...).CombinedOutput()
		// xdotool's search dies if any window goes while it looks, which says nothing of the one that is sought.
		if name != "xdotool" || args[0] != "search" || !strings.Contains(string(out), "BadWindow") || time.Now().After(giveUp) {
			return strings.TrimSpace(string(out)), err
		}
	}
}

// script is a chain of xdotool's commands.
type script struct {
	desk    *Desk
	words   []string
	printed string
	err     error
	// found is the window that an earlier command gave.
	found string
}

var errNoWindow = errors.New("there is no such window")

var chainable = regexp.MustCompile(`^(key(down|up)?|type|click|sleep|search|mouse[a-z]+|(get)?(active)?window[a-z]*|getmouselocation)$`)

func (s *script) check(err error) { s.err = errors.Join(s.err, err) }

// next takes one command, with the options that matter here.
func (s *script) next() (command string, args []string, options map[string]string) {
	command, s.words, options = s.words[0], s.words[1:], map[string]string{}
	for len(s.words) > 0 && (command == "type" || !chainable.MatchString(s.words[0])) {
		word := s.words[0]
		switch s.words = s.words[1:]; word {
		case "--delay", "--repeat":
			options[word], s.words = s.words[0], s.words[1:]
		case "--sync", "--onlyvisible", "--name", "--class", "--relative", "--":
			options[word] = "set"
		default:
			args = append(args, word)
		}
	}
	return command, args, options
}

func (s *script) point(args []string) image.Point {
	return image.Pt(s.number(args[len(args)-2]), s.number(args[len(args)-1]))
}

func (s *script) number(word string) int {
	n, err := strconv.Atoi(word)
	s.check(err)
	return n
}

// overlays finds guard's cards or indicators, which on GNOME are no windows.
func (s *script) overlays(class string) {
	var found []string
	s.check(s.desk.Eval(fmt.Sprintf("Main.uiGroup.get_children().filter(a => a.name === %q && a.mapped).map(a => `${a}`.match(/0x\\w+/)[0])", class), &found))
	if s.printed = strings.Join(found, "\n"); len(found) == 0 {
		s.check(errNoWindow)
	}
}

func (s *script) step() {
	d := s.desk
	switch command, args, options := s.next(); command {
	case "key":
		for _, chord := range args {
			s.check(d.tap(d.synthetic, chord))
		}
	case "type":
		for _, r := range strings.ReplaceAll(strings.Join(args, ""), "\r", "\n") {
			s.check(d.tap(d.synthetic, string(r)))
		}
	case "keydown", "keyup":
		s.check(setKeys(d.synthetic, args[0], command == "keydown"))
	case "mousemove":
		s.check(d.synthetic.move(s.point(args)))
	case "mousedown", "mouseup":
		s.check(d.synthetic.button(s.number(args[0]), command == "mousedown"))
	case "click":
		for range s.number(cmp.Or(options["--repeat"], "1")) {
			s.check(errors.Join(d.synthetic.button(s.number(args[0]), true), d.synthetic.button(s.number(args[0]), false)))
			time.Sleep(time.Duration(s.number(cmp.Or(options["--delay"], "100"))) * time.Millisecond) // as xdotool does
		}
	case "sleep":
		pause, err := time.ParseDuration(args[0] + "s")
		s.check(err)
		time.Sleep(pause)
	case "getmouselocation":
		s.printed = fmt.Sprintf("x:%d y:%d screen:0", d.pointer().X, d.pointer().Y)
	case "getactivewindow":
		s.choose(func(w Window) bool { return w.Active })
	case "search":
		if options["--class"] != "" {
			s.overlays(args[0])
			return
		}
		s.choose(func(w Window) bool { return regexp.MustCompile("(?i)" + args[0]).MatchString(w.Title) })
	default:
		if len(args)%2 == 1 {
			s.found = args[0]
		}
		s.onWindow(command, args, options["--relative"] != "")
	}
}

func (s *script) choose(wanted func(Window) bool) Window {
	windows := s.desk.shellWindows()
	i := slices.IndexFunc(windows, wanted)
	if i < 0 {
		s.check(errNoWindow)
		return Window{}
	}
	s.found, s.printed = windows[i].ID, windows[i].ID
	return windows[i]
}

func (s *script) onWindow(command string, args []string, relative bool) {
	w := s.choose(func(w Window) bool { return w.ID == s.found })
	switch s.printed = ""; command {
	case "getwindowname":
		s.printed = w.Title
	case "getwindowpid":
		s.printed = strconv.Itoa(w.PID)
	case "windowactivate":
		s.manage("w.activate(global.display.get_current_time_roundtrip())", "w.has_focus() && w.get_compositor_private().mapped")
	case "windowraise":
		s.manage("w.raise()", "true")
	case "windowminimize":
		s.manage("w.minimize()", "!w.get_compositor_private().mapped")
	case "windowmove":
		to := s.point(args)
		if relative {
			to = to.Add(w.Frame.rect().Min)
		}
		// No person can put a window under the top bar, whose clock would then tick in its picture.
		const stopClock = "if (w.get_frame_rect().y < Main.panel.height) Main.panel.statusArea.dateMenu._clockDisplay.opacity = 0"
		s.manage(fmt.Sprintf("w.move_frame(true, %d, %d); %s", to.X, to.Y, stopClock), "true")
	case "windowsize":
		size := s.point(args)
		s.manage(fmt.Sprintf("w.unmaximize(3); w.move_resize_frame(true, %d, %d, %d, %d)", w.Frame[0], w.Frame[1], size.X, size.Y), "true")
		awaitBriefly(func() bool {
			return s.choose(func(now Window) bool { return now.ID == w.ID }).Frame.rect().Size() == size
		})
	default:
		s.check(fmt.Errorf("the GNOME desk cannot %s", command))
	}
}

// manage does something to the window that was found, and waits for the effect.
func (s *script) manage(change, effect string) {
	on := func(code string) string {
		return fmt.Sprintf("(w => { %s })(global.display.list_all_windows().find(w => `${w.get_stable_sequence()}` === %q))", code, s.found)
	}
	if s.err == nil {
		s.check(s.desk.Eval(on(change), nil))
		s.check(s.desk.awaitInShell(effect, on("return "+effect)))
	}
}

func (s *script) wmctrl() {
	args := slices.DeleteFunc(s.words, func(word string) bool { return word == "-i" })
	s.words = nil
	if args[0] == "-l" {
		for _, w := range s.desk.shellWindows() {
			s.printed += w.ID + " " + w.Title + "\n"
		}
		return
	}
	s.choose(func(w Window) bool { return w.ID == args[1] || strings.Contains(w.Title, args[1]) })
	switch order := strings.Join(append(args[:1], args[2:]...), " "); order {
	case "-a":
		s.onWindow("windowactivate", nil, false)
	case "-c":
		s.manage("w.delete(global.display.get_current_time_roundtrip())", "true")
	case "-r -b add,maximized_vert,maximized_horz":
		s.manage("w.maximize(3)", "w.get_frame_rect().width === global.stage.width")
	case "-r -b add,fullscreen":
		s.manage("w.make_fullscreen()", "w.get_frame_rect().height === global.stage.height")
	default:
		s.check(fmt.Errorf("the GNOME desk cannot do wmctrl %s", order))
	}
}
