"""A GTK 3 window that writes down each press and key as it arrives.

usage: listener.py TITLE FILE
"""
import sys

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk

title, path = sys.argv[1:3]
MODIFIERS = {"ctrl": Gdk.ModifierType.CONTROL_MASK, "alt": Gdk.ModifierType.MOD1_MASK,
             "super": Gdk.ModifierType.MOD4_MASK, "shift": Gdk.ModifierType.SHIFT_MASK}


def note(event, what):
    with open(path, "a") as file:
        print(*[name for name, bit in MODIFIERS.items() if event.state & bit], what, sep="+", end=" ", file=file)
    return True


def pressed(_, event):
    return event.type != Gdk.EventType.BUTTON_PRESS or note(event, f"button{event.button}")


def scrolled(_, event):
    return note(event, event.direction.value_nick)


def keyed(_, event):
    name = Gdk.keyval_name(event.keyval)
    return name.endswith(("_L", "_R")) or note(event, name)


window = Gtk.Window(title=title, default_width=400, default_height=200)
entry = Gtk.TextView()
entry.add_events(Gdk.EventMask.SCROLL_MASK)
entry.connect("button-press-event", pressed)
entry.connect("scroll-event", scrolled)
window.connect("key-press-event", keyed)
window.add(entry)
window.show_all()
Gtk.main()
