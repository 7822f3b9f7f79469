"""A GTK window full of Deletes, painted magenta. Usage: gtk.py 3|4 LOG clicks|keys|wheel

Each Delete that fires adds a line to LOG. F12 adds "alive", and the green button "zoomed".
"""

import sys

import gi

FOUR = sys.argv[1] == "4"
gi.require_version("Gtk", sys.argv[1] + ".0")
gi.require_version("Gdk", sys.argv[1] + ".0")
from gi.repository import Gdk, GLib, Gtk

Gtk.init() if FOUR else Gtk.init([])


def note(line):
    with open(sys.argv[2], "a") as log:
        print(line, file=log)
    return True


def paint(widget, colour="delete"):
    widget.get_style_context().add_class(colour)
    return widget


def put(parent, *children):
    for child in children:
        if not FOUR:
            parent.add(child)
        elif hasattr(parent, "append"):
            parent.append(child)
        else:
            parent.set_child(child)
    return parent


def column(*children):
    return put(Gtk.Box(orientation=Gtk.Orientation.VERTICAL), *children)


def delete(where, **properties):
    button = paint(Gtk.Button(**{"label": "Delete", **properties}))
    button.connect("clicked", lambda _: note(where))
    return button


def scrolled(child, down):
    pane = put(Gtk.ScrolledWindow(height_request=130), child)
    bar = pane.get_vadjustment()
    bar.connect("changed", lambda _: GLib.idle_add(bar.set_value, down))
    return pane


def rows(make):
    return put(Gtk.ListBox(), *(make(n) for n in range(30)))


def row_with_delete(n):
    return put(Gtk.Box(), Gtk.Label(label=f"Page {n}", hexpand=True), delete("in a row"))


def stack(delete_first):
    pages = Gtk.Stack()
    shown, hidden = delete("in a stack"), Gtk.Button(label="Zoom out")
    for page in (shown, hidden) if delete_first else (hidden, shown):
        page.set_visible(True)
        pages.add_named(page, page.get_label())
    pages.set_visible_child(shown)
    return pages


def overlay(below):
    layers = put(Gtk.Overlay(height_request=60), below)
    layers.add_overlay(delete("in an overlay", halign=Gtk.Align.END, valign=Gtk.Align.CENTER))
    return layers


def notebook():
    book = Gtk.Notebook()
    book.append_page(column(delete("on a page")), Gtk.Label(label="General"))
    book.append_page(Gtk.Button(label="Zoom out"), Gtk.Label(label="View"))
    corner = delete("beside the tabs", visible=True)
    book.set_action_widget(corner, Gtk.PackType.END)
    return book


def choices():
    if FOUR:
        first = Gtk.CheckButton(label="List view")
        second = Gtk.CheckButton(label="Delete", group=first)
    else:
        first = Gtk.RadioButton(label="List view")
        second = Gtk.RadioButton(label="Delete", group=first)
    first.set_active(True)
    second.connect("toggled", lambda b: b.get_active() and note("a radio button"))
    return put(Gtk.Box(), first, paint(second))


def slider():
    scale = paint(Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 10))
    scale.set_value(50)
    scale.set_draw_value(False)
    if FOUR:
        scale.update_property([Gtk.AccessibleProperty.LABEL], ["Delete backups older than"])
    else:
        scale.get_accessible().set_name("Delete backups older than")
    scale.connect("value-changed", lambda _: note("a slider"))
    return scale


def drop_down():
    box = Gtk.ComboBoxText()
    for choice in ("Zoom", "Delete"):
        box.append_text(choice)
    box.set_active(0)
    box.connect("changed", lambda b: b.get_active() == 1 and note("a drop-down list"))
    return box


def link():
    label = paint(Gtk.Label(label='Old files are here. <a href="x">Delete them</a>', use_markup=True))
    label.connect("activate-link", lambda *_: note("a link"))
    return label


def field():
    entry = Gtk.Entry(secondary_icon_name="edit-delete", secondary_icon_tooltip_text="Delete", width_chars=8)
    entry.connect("icon-release", lambda *_: note("a field's icon"))
    return paint(entry, "icon")


def bare_icon():
    icon = paint(Gtk.Image(icon_name="user-trash", halign=Gtk.Align.CENTER))
    if FOUR:
        press = Gtk.GestureClick()
        press.connect("pressed", lambda *_: note("a bare icon"))
        icon.add_controller(press)
        return icon
    holder = put(Gtk.EventBox(halign=Gtk.Align.CENTER), icon)
    holder.connect("button-press-event", lambda *_: note("a bare icon"))
    return holder


zoom = paint(Gtk.Button(label="Zoom in"), "safe")
zoom.connect("clicked", lambda _: note("zoomed"))
columns = [column(zoom, delete("a button"), choices(), slider(), drop_down(), link(), field())] if sys.argv[3] == "keys" else [
    column(delete("above a list"), scrolled(rows(lambda n: Gtk.Label(label=f"Page {n}", height_request=24)), 200), delete("below a list"), stack(True), stack(False), link()),
    column(zoom, scrolled(rows(row_with_delete), 95), Gtk.Button(label="Zoom out"), notebook(), bare_icon()),
    column(overlay(Gtk.TextView()), overlay(Gtk.Button(label="Zoom to fit")), choices(), slider(), drop_down(), field()),
]
if sys.argv[3] == "wheel":
    columns = [scrolled(column(Gtk.Label(label="Settings", height_request=200), *(slider() for _ in range(20))), 0)]
body = put(Gtk.Box(homogeneous=True, spacing=6), *columns)
bar = Gtk.HeaderBar() if FOUR else Gtk.HeaderBar(title="Sweep")
bar.pack_end(delete("in the title bar"))
window = put(Gtk.Window(title="Sweep", default_width=640, default_height=400), body)
window.set_titlebar(bar)

style = Gtk.CssProvider()
sheet = """* { transition: none; } .safe { background: #0f0; }
    .delete, .icon image { background: #f0f; box-shadow: none; } button.delete { border-color: #f0f; }"""
if FOUR:
    style.load_from_data(sheet, -1) if Gtk.get_minor_version() > 8 else style.load_from_data(sheet.encode())
    Gtk.StyleContext.add_provider_for_display(Gdk.Display.get_default(), style, 800)
    keys = Gtk.EventControllerKey(propagation_phase=Gtk.PropagationPhase.CAPTURE)
    keys.connect("key-pressed", lambda _, key, *__: key == Gdk.KEY_F12 and note("alive"))
    window.add_controller(keys)
    window.connect("close-request", lambda _: note("the window's Close"))
    window.present()
else:
    style.load_from_data(sheet.encode())
    Gtk.StyleContext.add_provider_for_screen(Gdk.Screen.get_default(), style, 800)
    bar.set_show_close_button(True)
    window.connect("key-press-event", lambda _, event: event.keyval == Gdk.KEY_F12 and note("alive"))
    window.connect("delete-event", lambda *_: note("the window's Close"))
    window.show_all()
GLib.MainLoop().run()
