// Package screenstate decides whether the screen is still the one that a
// person approved. It compares three layers, any of which refuses: facts about
// the window and its controls, the window's pixels, and the whole screen's
// perceptual hash, which alone would miss 10.00 becoming 70.00.
//
// Start at State and Compare. Watch finds what moves by itself, Scale is the screen as an agent is sent it,
// and Pair reads states from saved files.
//
// # The layers
//
// The facts are the window's id, process, geometry and title, the focus, the target, each showing control's role, name, text
// and state, and a web page's text. They catch what changes no pixel, such as a lookalike letter or text that is scrolled out
// of its field.
//
// The pixels are those of the target's window and its owner, and one that differs by more than 8 levels refuses. They catch
// scrolling, colours, and windows with no tree. Decorations are left out unless they are the target, and so is what guard's
// indicator covers. A window that draws its own shadow may have rounded corners, through which other things show. If the
// facts describe it, 71 pixels in each are left out, unless they are near the step's point or in another of these windows.
//
// The hash covers the rest of the screen, and a distance over 10 refuses.
//
// # What moves by itself
//
// These differences in the pixels are forgiven, and the card draws dashes round them. The facts are compared there too, so a
// changed text or state still refuses, as does a timestamp that ticks in the tree.
//
//   - One caret-shaped difference in the focused field, if the facts hold its text and its caret's place.
//   - One ring-shaped difference on the focused control, if the facts say which that is. GTK 4's focus ring goes 3 s after a
//     key.
//   - A toolkit's scroll bars and the program's tooltips, if the facts describe the window. A tooltip that opens later only
//     covers the window, and has no dashes.
//   - A box of up to 160x160 pixels in area that kept moving before the card opened, such as a spinner or a pulsing button.
//   - A thin strip along marching ants, if they still march after the answer.
//
// Outside a web page at most a quarter of the window is left out. Never left out are a terminal with no tree, a label that was
// read from pixels, and the 24 pixels round a point that no named control holds.
//
// # On a web page
//
// Near means within Reach of the target, of any other control that the step may fire, and of a drag's end. There only the small
// things above are forgiven. Nothing is far from a key that goes to the page as a whole, or where the browser has no tree.
//
// Further off, a video or an animation of any size is left out if it kept moving before the card opened. A picture or a plain
// area may also be replaced once, as when a carousel turns, and a dot may change colour. A picture is told from lettering by
// its shape: it has a changed square of 24 pixels, or is a filled dot of 6 or more. Of a canvas that moves, only the moving
// part is left out, unless eight or more things move on it. These still refuse, however far off:
//
//   - Text, a field, a tick or a selection changes, even over a video. A caption or a clock counts.
//   - An area other than a whole image changes behind or over text, as when a row is highlighted.
//   - Thin strokes change, as in text that only a canvas or an image has, or in a frame round a thumbnail.
//   - Anything changes on a canvas that was still.
//   - More than half of the page is replaced.
//
// The harmless pairs in testdata/screens that are refused are six hovers, two focus rings that a key moved, a timestamp and a
// second window.
package screenstate
