import pytest
from PySide6.QtCore import QSettings

from netwright.ui import theme
from netwright.ui.tasks import stop_all_tasks


@pytest.fixture(scope="session", autouse=True)
def themed(qapp):
    theme.apply("light")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory):
    """Settings of the test's own, and no thread left behind."""
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path_factory.mktemp("settings")))
    yield
    stop_all_tasks()
