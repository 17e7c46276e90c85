"""Saves onto a real disk with one more free page each time, until a save fits: DISK ELSEWHERE EXTERNAL CONVERT

It needs a mount namespace of its own. The model, the journal and the temporary folder are all on that disk.
"""

import itertools
import json
import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import netwright
from netwright.recovery import Journal
from tests.codecs.test_saving import files
from tests.safety.test_kills import fresh, weights
from tests.safety.victims import edit

PAGE = 4096


def fill(path, room):
    with suppress(OSError), path.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(PAGE))
    os.truncate(path, path.stat().st_size - room)


def attempt(disk, elsewhere, external, convert, room):
    """The refusal, or None if the save fitted."""
    path = fresh(disk / "model", external)
    before, old = files(path.parent), weights(path)[0]
    document = netwright.open(path)
    journal = Journal(document, disk / "journals", "m")
    journal.start(lambda reason: None)
    fill(disk / "filler", room)
    edit(document)
    journal.flush()
    refusal = None
    try:
        document.save(external_data=convert)
    except netwright.SaveError as error:
        refusal = str(error)
        assert files(path.parent) == before
    else:
        assert (weights(path)[0] == 7).all()
    document.save(elsewhere / "edited.onnx")
    assert (weights(elsewhere / "edited.onnx")[0] == 7).all()
    document.undo()
    document.save(elsewhere / "undone.onnx")
    assert (weights(elsewhere / "undone.onnx")[0] == old).all()
    journal.close()
    (disk / "filler").unlink()
    return refusal


def main(disk, elsewhere, external, convert):
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1m", "small", disk], check=True)
    tempfile.tempdir = str(disk)
    attempts = (attempt(disk, elsewhere, external, convert, room) for room in itertools.count(0, PAGE))
    print(json.dumps(list(itertools.takewhile(bool, attempts))))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(json.loads, sys.argv[3:]))
