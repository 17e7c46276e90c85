"""What every part of the benchmark needs: models, a display, and timed processes."""

import compileall
import json
import os
import statistics
import subprocess
import sys
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import netwright

NETWRIGHT = [sys.executable, "-m", "netwright"]

HUB = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "kokoro": ("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model.onnx"),
    "piper": ("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"),
}
GENERATED = {
    "2,000 nodes": "make_llm --layers 38 --hidden 24",
    "20,000 nodes": "make_llm --layers 380 --hidden 24",
    "10,000 nodes": "make_llm --layers 192 --hidden 16",
    "18,000 nodes": "make_llm --layers 346 --hidden 32",
    "100,000 nodes": "make_llm --layers 1924 --hidden 16",
    "1.8 GB": "make_llm --layers 9 --hidden 2048",
    "8 GB": "make_llm --layers 10 --hidden 4096 --external",
    "8 GB's graph": "make_llm --layers 10 --hidden 16 --external",
    **{
        f"{size:,} {what}": f"make_extreme {shape} {size}"
        for shape, what in (("wide", "branches"), ("subgraphs", "subgraphs"), ("fan", "consumers"))
        for size in (1000, 10_000)
    },
}


class Row(NamedTuple):
    what: str
    ours: str
    peer: str = ""
    target: str = ""
    met: bool | None = None


class Run(NamedTuple):
    seconds: float
    peak_mb: float


class Bench:
    def __init__(self, folder, rounds):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.rounds = rounds
        self._server = None

    def __enter__(self):
        compileall.compile_dir(Path(netwright.__file__).parent, quiet=1)  # as in any installed copy
        return self

    def __exit__(self, *raised):
        if self._server:
            self._server.terminate()
            self._server.communicate()

    @cached_property
    def environment(self):
        """A display of 1600×1000, and settings apart from the user's own."""
        command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"]
        self._server = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        homes = {f"XDG_{kind}_HOME": str(self.folder / "home") for kind in ("CONFIG", "DATA", "STATE")}
        display = f":{self._server.stdout.readline().strip()}"
        return {**os.environ, **homes, "DISPLAY": display, "QT_QPA_PLATFORM": "xcb", "ORT_DISABLE_TELEMETRY": "1"}

    def model(self, name):
        """The path of a model, or None for one that is not in the folder named by NETWRIGHT_MODELS."""
        if name in HUB:
            from huggingface_hub import hf_hub_download

            return Path(hf_hub_download(*HUB[name]))
        if name in GENERATED:
            module, *arguments = GENERATED[name].split()
            path = self.folder / f"{'-'.join(each.strip('-') for each in arguments)}.onnx"
            if not path.exists():
                self.output([sys.executable, "-m", f"tests.benchmarks.{module}", path, *arguments])
                os.sync()
            return path
        folder = os.environ.get("NETWRIGHT_MODELS")
        return next(Path(folder).rglob(name if "." in name else f"{name}.onnx"), None) if folder else None

    def models(self, *names):
        return [(name, path) for name in names if (path := self.model(name))]

    def output(self, command):
        return subprocess.run(command, env=self.environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def report(self, module, *arguments):
        """What one of the benchmark's own scripts prints, as JSON."""
        return json.loads(self.output([sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]))

    def run(self, command, allowed=(0,)):
        environment, start = self.environment, time.perf_counter()
        process = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in allowed:
            raise subprocess.CalledProcessError(process.returncode, command)
        return Run(time.perf_counter() - start, usage.ru_maxrss / 1024)

    def side_by_side(self, *contenders, rounds=None):
        """The median `Run` of each. They take turns, so that a machine whose speed drifts treats them alike."""
        runs = [[contender() for contender in contenders] for _ in range(rounds or self.rounds)]
        return [
            Run(statistics.median(run.seconds for run in each), max(run.peak_mb for run in each))
            for each in zip(*runs, strict=True)
        ]

    def launcher(self, path):
        """A contender. One untimed launch warms the disk cache."""
        command = [*NETWRIGHT, path, "--flat", "--screenshot", self.folder / f"netwright-{path.stem}.png"]
        self.run(command)
        return lambda: self.run(command)

    def netron(self, path):
        report = self.report("time_netron", path, "--pictures", self.folder)
        return Run(report["cold_s"], report["peak_mb"])

    def netron_geometry(self, path):
        drawn = self.folder / f"{path.resolve().stem}.json"
        if not drawn.exists():
            self.netron(path)
        return drawn
