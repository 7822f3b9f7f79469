"""A GTK 4 window whose Delete removes a file. Usage: gtk4.py FILE button|row|link"""

import os
import sys

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import GLib, Gtk

row = Gtk.Box(homogeneous=True)
row.append(Gtk.Button(label="Cancel"))
if sys.argv[2] == "row":
    delete = Gtk.ListBox()
    delete.append(Gtk.Label(label="Delete", height_request=140))
    delete.connect("row-activated", lambda *_: os.remove(sys.argv[1]))
elif sys.argv[2] == "link":
    delete = Gtk.Label(label='<a href="x">Delete</a>', use_markup=True)
    delete.connect("activate-link", lambda *_: os.remove(sys.argv[1]) or True)
else:
    delete = Gtk.Button(label="D_elete", use_underline=True)
    delete.connect("clicked", lambda _: os.remove(sys.argv[1]))
row.append(delete)
window = Gtk.Window(title="Four", child=row, default_width=400, default_height=200)
window.set_titlebar(Gtk.HeaderBar())
window.present()
GLib.MainLoop().run()
