// Package e2e tests the guard program on real desktops with real applications,
// and judges by effects: a file is gone, or still there.
//
// # The desktops
//
// Each test gets its own Xvfb, Openbox and D-Bus from newSession; a missing desktop fails the run. The simulated person answers
// through Xvfb's own keyboard and mouse devices, and knows the prompt only by its pixels. A failed test saves its screen in the
// temporary folder. Tests start as the processors have room for them, so one that only holds subtests calls t.Parallel itself.
//
// With TEST_DESKTOP=gnome the same tests, and make tasks, get a headless GNOME Shell instead. Its person's devices claim to be
// physical, and it carries out the tests' xdotool and wmctrl commands itself. A test of one back end says so with newX11Session or
// newGNOMESession.
//
// The report and the console are driven in headless Chromium and Firefox, and checked with axe-core. PAGE_SCREENSHOTS=DIR keeps
// pictures of them.
//
// make test-gnome48 keeps a Debian 13 root and its disk image in bin/gnome48, which takes about 4 GB. GNOME48='desktop -run NAME' or
// GNOME48=vm runs one half. In QEMU (internal/vmtest) an ordinary user runs guard setup and logs in again. Then the emulated keyboard
// and mouse must answer the card and no virtual device may, the halt key must work, and the lock screen must stop everything. It needs
// no KVM, and VM_SCREENSHOTS=DIR keeps pictures.
//
// # What can skip
//
// Two groups of tests need files that are not this project's, and skip without them: the risk scores (../shared/risk), and
// upstream's jev scripts (JEV_DIR=path/to/scripts/jev, with ../shared/mock-decider.mjs). Tests that act as a second user skip unless
// run as root. A current GTK 4, pyautogui, pynput and ntfy come from conda-forge, and outside CI their tests skip without micromamba,
// mamba or conda.
//
// # The programs
//
// The tests use Thunar 4.18, Nautilus 43, Mousepad, FeatherPad, Kate 22.12, Geany, LibreOffice 7.4 Writer and Calc, KeePassXC, zenity,
// xterm, xfce4-terminal, Chromium and Firefox ESR, and windows of their own in GTK 3, 4.8 and 4.22 and Qt 5 and 6. For one subject each
// they also use eight other window managers, and several shells, input methods, lockers and compositors.
//
// Outside the tests, guard has been run with Dolphin 22.12, gedit, GNOME Text Editor, Pluma, KWrite and the choosers of GTK 4 and KDE,
// and the sweep of clicks in GTK 4.12 and 4.14.
package e2e
