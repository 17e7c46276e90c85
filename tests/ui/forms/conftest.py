import pytest

from tests.ui.forms.driving import Bench


@pytest.fixture
def bench(qtbot):
    return Bench(qtbot)
