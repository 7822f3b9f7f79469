"""A window with a spinner, whose Delete removes a file. Usage: busy.py FILE 3.0|4.0"""

import os
import sys

import gi

gi.require_version("Gtk", sys.argv[2])
from gi.repository import GLib, Gtk

four = sys.argv[2] == "4.0"
row = Gtk.Box(spacing=30, margin_top=40, margin_bottom=40, margin_start=40, margin_end=40)
spinner = Gtk.Spinner(width_request=32)
spinner.start()
delete = Gtk.Button(label="Delete")
delete.connect("clicked", lambda _: os.remove(sys.argv[1]))
for part in spinner, Gtk.Button(label="Cancel"), delete:
    (row.append if four else row.add)(part)
window = Gtk.Window(title="Busy", child=row)
window.present() if four else window.show_all()
GLib.MainLoop().run()
