"""The window of gtk.py, in Qt. Usage: qt.py 5|6 TITLE LOG"""

import importlib
import sys

Qt = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")


def note(line):
    with open(sys.argv[3], "a") as log:
        print(line, file=log)


class NoHover(Qt.QProxyStyle):
    """Only a click opens a submenu. Mutter dismisses one that a hover opens just as a click is on its way."""

    def styleHint(self, hint, *rest):
        return -1 if hint == self.StyleHint.SH_Menu_SubMenuPopupDelay else super().styleHint(hint, *rest)


app = Qt.QApplication(["qt"])
app.setCursorFlashTime(0)
app.setStyle(NoHover())
window = Qt.QWidget(windowTitle=sys.argv[2])
window.resize(420, 320)
column = Qt.QVBoxLayout(window)


def paint(widget, colour):
    widget.setStyleSheet(f"{type(widget).__name__} {{ background: {colour}; border: none; padding: 6px }}")
    column.addWidget(widget)
    return widget


paint(Qt.QPushButton("Zoom in"), "#00ff00").clicked.connect(lambda: note("Zoom in"))
entry = paint(Qt.QLineEdit(), "#ffff00")
entry.returnPressed.connect(lambda: note("text " + entry.text()))
bar = paint(Qt.QMenuBar(), "#00ffff")
bar.setFixedWidth(60)
menu = bar.addMenu("More")
menu.setStyleSheet("background: #ff00ff")
for name in ["Open", "Rename", "Delete", "Properties"]:
    menu.addAction(name, lambda name=name: note(name))
context = Qt.QMenu(window)
context.addAction("Copy")
others = context.addMenu("Others")
dropped = Qt.QMenu(window)
for name in ["Open", "Rename", "Delete", "Properties"]:
    for parent in others, dropped:
        parent.addAction(name, lambda name=name: note(name))
paint(Qt.QPushButton("File"), "#ff8000").setMenu(dropped)
hint = paint(Qt.QPushButton("Report", toolTip="What the week brought"), "#8000ff")
hint.contextMenuEvent = lambda event: context.popup(event.globalPos())
column.addStretch()
window.show()
app.exec()
