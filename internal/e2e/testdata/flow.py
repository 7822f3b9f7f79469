"""A window with a field, a menu and a Delete button, the same in each toolkit.

Usage: flow.py gtk3|headerbar|qt5 FILE_TO_DELETE
It notes what happens in FILE_TO_DELETE.log, and SIGUSR1 changes the file's name in its label.
"""

import os
import signal
import sys

toolkit, doomed = sys.argv[1:]
title, question = "Flow " + toolkit, "The file is report-%d.txt"


def note(what):
    with open(doomed + ".log", "a") as log:
        log.write(what + "\n")


def delete(*_):
    os.remove(doomed)


if toolkit == "qt5":
    from PyQt5 import QtCore, QtWidgets as Qt

    application = Qt.QApplication([])
    window, box = Qt.QMainWindow(windowTitle=title), Qt.QWidget()
    window.menuBar().addMenu("View").addAction("Zoom In", lambda: note("zoomed"))
    label = Qt.QLabel(question % 2026)
    column = Qt.QVBoxLayout(box)
    for widget in label, Qt.QPushButton("Delete", clicked=delete), Qt.QTextEdit():
        column.addWidget(widget)
    window.setCentralWidget(box)
    window.resize(520, 240)
    window.show()
    signal.signal(signal.SIGUSR1, lambda *_: label.setText(question % 2028))
    wake = QtCore.QTimer(interval=100, timeout=lambda: None)  # Python handles a signal only when it runs
    wake.start()
    application.exec()
else:
    import gi

    gi.require_version("Gtk", "3.0")
    from gi.repository import GLib, Gtk

    window = Gtk.Window(title=title, default_width=520, default_height=240)
    if toolkit == "headerbar":
        window.set_titlebar(Gtk.HeaderBar(title=title))
    bar, view, zoom = Gtk.MenuBar(), Gtk.MenuItem(label="View", submenu=Gtk.Menu()), Gtk.MenuItem(label="Zoom In")
    zoom.connect("activate", lambda _: note("zoomed"))
    view.get_submenu().append(zoom)
    bar.append(view)
    label, button = Gtk.Label(label=question % 2026), Gtk.Button(label="Delete")
    button.connect("clicked", delete)
    column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL, spacing=6)
    for widget in bar, label, button, Gtk.TextView(vexpand=True):
        column.add(widget)
    window.add(column)
    window.show_all()
    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, lambda: label.set_text(question % 2028))
    Gtk.main()
