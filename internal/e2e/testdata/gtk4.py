"""A GTK 4 window whose Delete button removes the file named on the command line."""

import os
import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

row = Gtk.Box(homogeneous=True)
row.append(Gtk.Button(label="Cancel"))
delete = Gtk.Button(label="Delete")
delete.connect("clicked", lambda _: os.remove(sys.argv[1]))
row.append(delete)
window = Gtk.Window(title="Four", child=row, default_width=400, default_height=200)
window.set_titlebar(Gtk.HeaderBar())
window.present()
GLib.MainLoop().run()
