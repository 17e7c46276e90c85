"""What the user has chosen to run a model with, and the dialog that asks for it."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRegularExpression, Qt
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from netwright.analysis.running.formats import runner
from netwright.analysis.running.inputs import suggested_dims
from netwright.api.proving import read_inputs
from netwright.graph import Model, Value
from netwright.ui import dialogs
from netwright.ui.forms.labels import Line, Link, Text, one_line, tooltip

_WIDTH, _MOST_HEIGHT = 560, 640
_MOST_ROWS = 64  # of each kind; a .npz file can give any number of inputs
_LIBRARY_WARNING = "A library is code that runs with your rights. Choose only one that you trust."


@dataclass(frozen=True)
class Setup:
    """It lasts as long as the tab, and nothing in a model or a recipe can set it."""

    archive: Path | None = None
    files: dict[Value, Path] = field(default_factory=dict)
    dims: dict[str, int] = field(default_factory=dict)
    seed: int = 0
    library: Path | None = None

    def sizes(self, model: Model) -> dict[str, int]:
        return {name: self.dims.get(name, size) for name, size in suggested_dims(model).items()}

    def is_complete(self, model: Model) -> bool:
        return self.dims.keys() >= suggested_dims(model).keys()

    def options(self, model: Model) -> dict[str, Any]:
        """As `Document.run` and `Document.compare` take them. Reads the .npz file."""
        files = {value.name: path for value, path in self.files.items() if value in model.graph.inputs}
        inputs = read_inputs(model, self.archive) | files
        return {"inputs": inputs, "dims": self.sizes(model), "seed": self.seed, "library": self.library}


class FileField(QWidget):
    def __init__(self, parent: QWidget, path: Path | None, otherwise: str, kinds: str, folder: Path) -> None:
        super().__init__(parent)
        self._otherwise, self._kinds, self._folder = otherwise, kinds, folder
        self._label = Line(self)
        self._clear = Link(self, "Clear", lambda: self.set_path(None))
        self.choose = Link(self, "Choose…", self._ask)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget, stretch in (self._label, 1), (self._clear, 0), (self.choose, 0):
            row.addWidget(widget, stretch)
        self.set_path(path)

    def set_path(self, path: Path | None) -> None:
        self.path = path
        self._label.setText(one_line(path.name if path else self._otherwise))
        self._label.setToolTip(tooltip(str(path or "")))
        self._clear.setVisible(path is not None)

    def _ask(self) -> None:
        if path := dialogs.choose_file(self, "Choose a file", self._folder, self._kinds):
            self.set_path(path)


class SetupDialog(QDialog):
    def __init__(self, parent: QWidget, model: Model, setup: Setup, folder: Path) -> None:
        super().__init__(parent)
        self.setWindowTitle("Inputs for the run")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._page = page = QWidget()
        self._form = QFormLayout(page)
        self._form.setContentsMargins(0, 0, 6, 0)
        self._form.setHorizontalSpacing(16)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._sizes = setup.sizes(model)
        if self._sizes:
            self._section("Sizes", "For generated inputs. A file decides the sizes that it shares with them.")
        self.dims = {name: self._number(name, size) for name, size in list(self._sizes.items())[:_MOST_ROWS]}
        self._section("Inputs", "Those without a file are generated from the seed.")
        self.files = {}
        for value in model.graph.required_inputs()[:_MOST_ROWS]:
            self.files[value] = FileField(
                page, setup.files.get(value), str(value.type or "?"), "Arrays (*.npy)", folder
            )
            self._row(value.name, self.files[value])
        if (unlisted := len(model.graph.required_inputs()) - _MOST_ROWS) > 0:
            self._form.addRow(Text(page, f"A .npz file can give the {unlisted:,} that are not listed.", "muted"))
        self.archive = FileField(page, setup.archive, "No .npz file", "Arrays by name (*.npz)", folder)
        self._row("Several by name", self.archive)
        self.seed = self._number("Seed", setup.seed)
        self.library = FileField(page, setup.library, "None", "Libraries (*.so *.so.* *.dll *.pyd *.dylib)", folder)
        if runner(model).TAKES_LIBRARY:
            self._section("Custom operators", _LIBRARY_WARNING)
            self._row("Library", self.library)
        else:
            self.library.hide()
        scroll = QScrollArea(self, widgetResizable=True)
        scroll.setFrameShape(QFrame.Shape.NoFrame)
        scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        scroll.setWidget(page)
        buttons = QDialogButtonBox(self)
        buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.run_button = buttons.addButton("Run", QDialogButtonBox.ButtonRole.AcceptRole)
        self.run_button.setDefault(True)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 6, 12, 12)
        column.addWidget(scroll)
        column.addWidget(buttons)
        self.resize(_WIDTH, min(page.heightForWidth(_WIDTH - 50) + buttons.sizeHint().height() + 40, _MOST_HEIGHT))
        first = next(iter(self.dims.values()), self.seed)
        first.setFocus()
        first.selectAll()

    def chosen(self) -> Setup:
        files = {value: field.path for value, field in self.files.items() if field.path}
        dims = self._sizes | {name: int(field.text()) for name, field in self.dims.items()}
        return Setup(self.archive.path, files, dims, int(self.seed.text()), self.library.path)

    def _section(self, title: str, advice: str) -> None:
        heading = Line(self._page, title, "heading")
        heading.setContentsMargins(0, 10, 0, 0)
        self._form.addRow(heading)
        self._form.addRow(Text(self._page, advice, "muted"))

    def _row(self, name: str, widget: QWidget) -> None:
        label = Line(self._page, one_line(name, 32))
        label.setMinimumWidth(label.sizeHint().width())
        label.setToolTip(tooltip(name))
        widget.setAccessibleName(one_line(name))
        self._form.addRow(label, widget)

    def _number(self, name: str, number: int) -> QLineEdit:
        edit = QLineEdit(str(number), self._page)
        edit.setMaximumWidth(110)
        edit.setValidator(QRegularExpressionValidator(QRegularExpression("[0-9]{1,10}"), edit))
        edit.textChanged.connect(self._check)
        self._row(name, edit)
        return edit

    def _check(self) -> None:
        self.run_button.setEnabled(all(field.text() for field in (*self.dims.values(), self.seed)))
