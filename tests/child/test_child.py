import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from netwright.child import ChildError, CrashError, call, stop_children
from netwright.errors import CancelledError, DataError

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no niceness")


@pytest.fixture(autouse=True, scope="module")
def jobs_importable():
    stop_children()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parent))
        patch.delenv("ORT_DISABLE_TELEMETRY")
        yield
    stop_children()


def job(name, *arguments, **options):
    return call(f"child_jobs:{name}", *arguments, **options)


def test_the_child_is_reused():
    assert job("identify") == job("identify") != os.getpid()


def test_the_child_has_no_telemetry_no_qt_and_not_our_folder():
    child = job("describe")
    assert child["telemetry"] == "1"
    assert "PySide6" not in child["modules"]
    assert not {"", str(Path.cwd())} & set(child["path"])


@posix_only
def test_the_child_gives_way():
    assert job("niceness") > os.nice(0) or os.nice(0) == 19


def test_what_it_prints_goes_nowhere(capfd):
    stop_children()
    data = bytes(range(256)) * 20_000
    assert job("chatter", data) == (data, "")
    assert capfd.readouterr() == ("", "")


def test_partial_results_come_in_order():
    seen = []
    assert job("count", on_partial=seen.append) == 3
    assert seen == [1, 2]


def test_our_errors_cross_over_and_the_child_stays():
    before = job("identify")
    with pytest.raises(DataError, match="No data"):
        job("refuse")
    assert job("identify") == before


@pytest.mark.parametrize(
    ("name", "message"), [("stumble", "ZeroDivisionError"), ("crash", "crashed"), ("hang", "no answer")]
)
def test_a_failed_child_is_reported_and_replaced(name, message):
    before = job("identify")
    with pytest.raises(ChildError, match=message) as raised:
        job(name, patience=0.2 if name == "hang" else 60)
    assert isinstance(raised.value, CrashError) == (name == "crash")
    assert not psutil.pid_exists(before)
    assert job("identify") != before


def test_a_child_that_died_while_idle_is_replaced():
    child = psutil.Process(job("identify"))
    child.kill()
    child.wait()
    assert job("identify") != child.pid


def test_cancelling_kills_a_child_that_is_stuck_in_native_code():
    started = []

    def progress(done):
        if started:
            raise CancelledError("Cancelled.")

    with pytest.raises(CancelledError):
        job("hang", progress=progress, on_partial=started.append)
    assert not psutil.pid_exists(started[0])
    assert job("identify") != started[0]


def test_threads_get_their_own_answers():
    with ThreadPoolExecutor(3) as pool:
        assert [data for data, _ in pool.map(lambda n: job("chatter", n), range(30))] == list(range(30))


def test_a_script_needs_no_guard_and_its_folder_is_not_imported_from(tmp_path):
    folder = tmp_path / "downloads"
    folder.mkdir()
    for name in "pickle", "netwright", "child_jobs":
        (folder / f"{name}.py").write_text("raise SystemExit")
    script = tmp_path / "script.py"
    script.write_text("from netwright.child import call\nprint(call('child_jobs:count'))")
    done = subprocess.run([sys.executable, "-W", "error", script], cwd=folder, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("3\n", "")


def test_a_stuck_child_does_not_outlive_a_killed_parent():
    script = "from netwright.child import call; call('child_jobs:hang', on_partial=print)"
    with subprocess.Popen([sys.executable, "-u", "-c", script], stdout=subprocess.PIPE) as parent:
        parent.stdout.readline()
        family = psutil.Process(parent.pid).children(recursive=True)
        parent.kill()
    assert family
    for _ in range(300):  # where nothing reaps orphans, they stay as zombies
        family = [each for each in psutil.wait_procs(family, 0.05)[1] if each.status() != psutil.STATUS_ZOMBIE]
    assert not family
