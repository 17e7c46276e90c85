"""Works the inspector as a user would."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLineEdit, QListWidget, QMenu, QVBoxLayout, QWidget

from netwright.ui.forms.entries import EntryView
from netwright.ui.forms.labels import Text
from netwright.ui.panels.inspector import Inspector


class Bench(QWidget):
    """A narrow window with an inspector, undo and redo actions, and somewhere else for the focus to go."""

    def __init__(self, qtbot):
        super().__init__()
        self.document = None
        self.inspector = Inspector(self)
        self.elsewhere = QLineEdit(self)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.elsewhere)
        layout.addWidget(self.inspector)
        for keys, method in (("Ctrl+Z", "undo"), ("Ctrl+Shift+Z", "redo")):
            action = QAction(self, shortcut=QKeySequence(keys))
            action.triggered.connect(lambda checked=False, method=method: getattr(self.document, method)())
            self.addAction(action)
        self.setFixedSize(300, 700)
        qtbot.addWidget(self)
        with qtbot.waitActive(self):
            self.show()
            self.activateWindow()

    def inspect(self, document, element=None):
        self.document = document
        self.inspector.show_element(document, element)
        self.settle()
        return element

    def settle(self):
        for _ in range(5):  # nested layouts take a turn each
            QApplication.processEvents()

    def visible(self, kind):
        self.settle()
        return [widget for widget in self.inspector.findChildren(kind) if widget.isVisible()]

    def field(self, name):
        (found,) = [widget for widget in self.visible(QWidget) if widget.accessibleName() == name]
        return found

    def type(self, name, text, enter=True):
        field = self.field(name)
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        if enter:
            QTest.keyClick(field, Qt.Key.Key_Return)
        return field

    def pick(self, name, label):
        picker = self.field(name)
        picker.showPopup()
        picker.view().setCurrentIndex(picker.model().index(picker.findText(label), 0))
        QTest.keyClick(picker.view(), Qt.Key.Key_Return)
        self.activateWindow()  # there is no window manager to do it once the popup is gone

    def click(self, name):
        """The button with this accessible name or text."""
        (button,) = [each for each in self.visible(QAbstractButton) if name in (each.accessibleName(), each.text())]
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    def entries(self, name):
        rows = self.field(name).rows
        return [rows.entry(position)[:3] for position in range(rows.count)]

    def follow(self, name, position):
        view = self.field(name)
        assert isinstance(view, EntryView)
        centre = view.visualRect(view.rows.index(position)).center()
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=centre)

    def choose(self, title):
        """From the menu that is open."""
        (menu,) = self.visible(QMenu)
        (action,) = [each for each in menu.actions() if each.text() == title]
        QTest.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(action).center())
        self.activateWindow()
        self.settle()

    def command(self, name, position, title):
        """From the menu of an entry in a list."""
        view = self.field(name)
        sign = view.visualRect(view.rows.index(position)).topRight() + QPoint(-8, 8)
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, pos=sign)
        self.choose(title)

    def keys(self, *parts):
        """Texts and keys, for whatever has the focus."""
        for part in parts:
            self.settle()
            (QTest.keyClicks if isinstance(part, str) else QTest.keyClick)(self.focusWidget(), part)

    def suggestions(self):
        views = [view for view in self.findChildren(QListWidget) if view.isVisible()]
        return [view.item(row).text() for view in views for row in range(view.count())]

    def texts(self, role=None):
        return [text.plain for text in self.visible(Text) if role in (None, text.property("role"))]

    def overflowing(self):
        """The widgets that reach beyond the right edge."""
        return [each for each in self.visible(QWidget) if each.mapTo(self, each.rect().topRight()).x() >= self.width()]
