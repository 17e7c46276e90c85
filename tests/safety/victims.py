"""What the child processes of these tests do."""

import hashlib
import itertools
import os
import signal
import sys
import threading
from contextlib import suppress
from random import Random

import numpy as np

import netwright
from netwright.recovery import Journal
from tests.edits.random_edits import RandomEditor
from tests.models import weighty

NOBODY = 65534


def digest(document):
    return hashlib.sha256(document.dump()).hexdigest()


def edit(document):
    """One that replaces weights, so that a save writes both a data file and what undo needs."""
    document.set_tensor("w", np.full((4, 2048), 7, np.float32))


edit(netwright.load(weighty().SerializeToString()))  # what that imports is then there in each fork


def save_and_die(pipe, path, external_data, fatal_call):
    """Dies just before one of the calls into the system or a C library that the save makes, or counts them."""
    document = netwright.open(path)
    document.set_tensor("c", np.full(2048, 3, np.float32))
    document.save()
    edit(document)
    calls = itertools.count()

    def count(frame, event, function):
        touches_files = event == "c_call" and (function.__module__ or type(function.__self__).__module__) in _SYSTEM
        if touches_files and function.__name__ not in _HARMLESS and next(calls) == fatal_call:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(count)
    document.save(external_data=external_data)
    sys.setprofile(None)
    pipe.send(next(calls))


_SYSTEM = ("posix", "io", "_io", "fcntl")
_HARMLESS = ("stat", "lstat", "fstat", "fspath", "fileno", "seek", "tell", "read", "access", "_path_normpath")


def save_for_ever(pipe, path):
    document = netwright.open(path)
    for number in itertools.count(1):
        document.set_tensors({"w": np.full((4, 2048), number, np.float32), "b": np.float32([number])})
        document.save()
        pipe.send(number)


def save_with_little_room(pipe, path, external_data, room, elsewhere):
    import resource

    document = netwright.open(path)
    edit(document)
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    pipe.send(_outcome(lambda: document.save(external_data=external_data)))
    resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    _save_both_states(pipe, document, elsewhere)


def save_without_permission(pipe, path, elsewhere, revoke):
    """`revoke` is a folder that becomes read-only in the middle of the save."""
    netwright.open(path).export(elsewhere / "for the imports.onnx")
    if os.getuid() == 0:
        os.setgid(NOBODY)
        os.setuid(NOBODY)
    document = netwright.open(path)
    edit(document)
    pipe.send(document.origin.is_protected)
    pipe.send(_outcome(lambda: document.save(progress=lambda done: revoke and done == 1 and revoke.chmod(0o555))))
    _save_both_states(pipe, document, elsewhere)


def _save_both_states(pipe, document, folder):
    document.save(folder / "edited.onnx")
    document.undo()
    document.save(folder / "undone.onnx")
    pipe.send("saved elsewhere")


def _outcome(action):
    try:
        action()
    except netwright.Error as error:
        return f"{type(error).__name__}: {error}"
    return "done"


def edit_for_ever(pipe, path, folder, seed):
    """Sends each state before it is journalled, and says when it is on disk."""
    document, random = netwright.open(path), Random(seed)
    journal, editor = Journal(document, folder, "m"), RandomEditor(document, random, [])
    document.history.subscribe(lambda _: pipe.send(digest(document)), first=True)  # ahead of the journal
    journal.start(pipe.send)
    pipe.send(digest(document))
    while True:
        chance = random.random()
        with suppress(netwright.Error):
            if chance < 0.1:
                document.undo()
            elif chance < 0.13:
                document.save()
                journal.follow_save()
            else:
                editor.edit()
        pipe.send(journal.flush())


def edit_and_wait(pipe, path, folder, name):
    document = netwright.open(path)
    journal = Journal(document, folder, "m")
    journal.start(pipe.send)
    document.rename("x", name)
    pipe.send(journal.flush())
    threading.Event().wait()


def open_under_caps(pipe, path):
    import resource

    with open("/proc/self/statm") as file:  # noqa: PTH123
        in_use = int(file.read().split()[5]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_DATA, (in_use + (1 << 30),) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    def look():
        document = netwright.open(path)
        for value in document.graph.initializers:
            value.tensor.numpy()
        assert document.dump()

    pipe.send(_outcome(look))
