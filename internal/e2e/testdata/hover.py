"""A Qt 5 button that grows a Delete button under the pointer. Usage: hover.py FILE_TO_DELETE"""

import os
import sys

os.environ["QT_LINUX_ACCESSIBILITY_ALWAYS_ON"] = "1"

from PyQt5.QtWidgets import QApplication, QPushButton, QWidget


class Row(QWidget):
    def __init__(self, parent):
        super().__init__(parent)
        self.setGeometry(20, 20, 200, 60)
        self.name, self.delete = QPushButton("Zorblax", self), QPushButton("Delete", self)
        self.delete.clicked.connect(lambda: os.remove(sys.argv[1]))
        for button in self.name, self.delete:
            button.resize(self.size())
        self.delete.hide()

    def enterEvent(self, _):
        self.name.hide()
        self.delete.show()

    def leaveEvent(self, _):
        self.delete.hide()
        self.name.show()


application = QApplication([])
window = QWidget(windowTitle="Hover")
window.setGeometry(50, 50, 240, 100)
Row(window)
window.show()
application.exec()
