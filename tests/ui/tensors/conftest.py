import pytest

from netwright.ui.tensors import TensorView


@pytest.fixture
def view(qtbot):
    view = TensorView()
    qtbot.addWidget(view)
    view.resize(950, 280)
    with qtbot.waitActive(view):
        view.show()
        view.activateWindow()
    return view
