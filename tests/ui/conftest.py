import math
import shutil
from pathlib import Path

import pytest
from PySide6.QtCore import QSettings

from netwright.paths import SAMPLE_MODEL
from netwright.ui import theme
from netwright.ui.editing import long_edit
from netwright.ui.tasks import stop_all_tasks


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    theme.apply("light")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Settings of the test's own, no dialog that only a slow machine would show, and no thread left behind."""
    monkeypatch.setattr(long_edit, "PATIENCE", math.inf)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    yield
    stop_all_tasks()


@pytest.fixture
def user(isolated):
    from tests.ui.user import User

    user = User()
    yield user
    user.leave()
    theme.apply("light")


@pytest.fixture
def sample(user, tmp_path):
    """The bundled sample, open from a copy."""
    return user.open(Path(shutil.copy(SAMPLE_MODEL, tmp_path)))
