"""A Qt window full of Deletes, which keeps a log as gtk.py does. Usage: qt.py 5|6 LOG clicks|keys|wheel"""

import importlib
import sys

core, gui, w = (importlib.import_module(f"PyQt{sys.argv[1]}.Qt{part}") for part in ("Core", "Gui", "Widgets"))
app = w.QApplication(["sweep"])


def note(line):
    with open(sys.argv[2], "a") as log:
        print(line, file=log)


def paint(widget, colour="#f0f"):
    widget.setStyleSheet(f"background: {colour}; border: 0; padding: 5px")
    return widget


def holding(layout, *children):
    holder = w.QWidget()
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for child in children:
        layout.addWidget(child)
    holder.setLayout(layout)
    return holder


def column(*children):
    return holding(w.QVBoxLayout(), *children)


def row(*children):
    return holding(w.QHBoxLayout(), *children)


def delete(where, parent=None):
    button = paint(w.QPushButton("Delete", parent))
    button.clicked.connect(lambda: note(where))
    return button


def scroll_down(pane, down):
    pane.setFixedSize(205, 130)
    bar = pane.verticalScrollBar()
    bar.rangeChanged.connect(lambda *_: bar.setValue(down))
    return pane


def pages():
    items = w.QListWidget()
    items.addItems(f"Page {n}" for n in range(30))
    return scroll_down(items, 9)


def rows_with_deletes():
    area = w.QScrollArea(widgetResizable=True)
    area.setWidget(column(*(row(w.QLabel(f"Page {n}"), delete("in a row")) for n in range(30))))
    return scroll_down(area, 95)


def table():
    cells = w.QTableWidget(20, 2)
    for n in range(20):
        cells.setItem(n, 0, w.QTableWidgetItem(f"Page {n}"))
        cells.setCellWidget(n, 1, delete("in a table"))
    cells.horizontalHeader().setDefaultSectionSize(75)
    return scroll_down(cells, 3)


def stack(delete_first):
    layers = w.QStackedWidget()
    shown, hidden = delete("in a stack"), w.QPushButton("Zoom out")
    for page in (shown, hidden) if delete_first else (hidden, shown):
        layers.addWidget(page)
    layers.setCurrentWidget(shown)
    return layers


def overlay(below):
    below.setFixedHeight(55)
    delete("in an overlay", below).setGeometry(110, 13, 71, 27)
    return below


def tabs():
    book = w.QTabWidget()
    book.addTab(delete("on a page"), "General")
    book.addTab(w.QPushButton("Zoom out"), "View")
    book.setCornerWidget(delete("beside the tabs"))
    return book


def choices():
    first, second = w.QRadioButton("List view", checked=True), paint(w.QRadioButton("Delete"))
    second.toggled.connect(lambda on: on and note("a radio button"))
    return row(first, second)


def toggles():
    first, second = (w.QPushButton(name, checkable=True, autoExclusive=True) for name in ("List view", "Delete"))
    first.setChecked(True)
    second.toggled.connect(lambda on: on and note("a toggle button"))
    return row(first, second)


def keyed():
    button = delete("a button with a key")
    button.setShortcut("End")
    return button


def slider():
    scale = paint(w.QSlider(core.Qt.Orientation.Horizontal, value=50, accessibleName="Delete backups older than"))
    scale.valueChanged.connect(lambda _: note("a slider"))
    return scale


def drop_down():
    box = w.QComboBox()
    box.addItems(["Zoom", "Delete"])
    box.currentIndexChanged.connect(lambda n: n == 1 and note("a drop-down list"))
    return box


def link():
    label = paint(w.QLabel('Old files are here. <a href="x">Delete them</a>'))
    label.linkActivated.connect(lambda _: note("a link"))
    return label


def field():
    entry, square = w.QLineEdit(), gui.QPixmap(16, 16)
    square.fill(gui.QColor("#f0f"))
    action = entry.addAction(gui.QIcon(square), w.QLineEdit.ActionPosition.TrailingPosition)
    action.setText("Delete")
    action.triggered.connect(lambda: note("a field's icon"))
    return entry


class Window(w.QMainWindow):
    def closeEvent(self, event):
        note("the window's Close")
        event.ignore()


zoom = paint(w.QPushButton("Zoom in"), "#0f0")
zoom.clicked.connect(lambda: note("zoomed"))
window = Window(windowTitle="Sweep")
window.setCentralWidget(column(zoom, keyed(), choices(), slider(), drop_down(), toggles(), field()) if sys.argv[3] == "keys" else row(
    column(delete("above a list"), pages(), delete("below a list"), stack(True), stack(False), link(), field()),
    column(zoom, rows_with_deletes(), w.QPushButton("Zoom out"), tabs(), drop_down()),
    column(overlay(w.QPlainTextEdit()), overlay(w.QPushButton("Zoom to fit")), choices(), slider(), table()),
))
if sys.argv[3] == "wheel":
    settings = w.QScrollArea(widgetResizable=True)
    settings.setWidget(column(w.QLabel("Settings", minimumHeight=120), *(slider() for _ in range(20))))
    window.setCentralWidget(scroll_down(settings, 0))
(getattr(w, "QShortcut", None) or gui.QShortcut)(gui.QKeySequence("F12"), window).activated.connect(lambda: note("alive"))
window.show()
app.exec()
