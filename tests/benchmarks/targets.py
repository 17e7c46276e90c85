"""The parts of the benchmark that have targets."""

import json
import os
import sys
from functools import partial

from tests.benchmarks.bench import NETWRIGHT, Row
from tests.benchmarks.score_layout import score

LLAMAS = "llama80_dynamo", "llama80_ts"
SMALL = "minilm", "ocr_rec", "mobilenetv2_int8.tflite"
BESIDE_PIPER = {"piper": 10, **dict.fromkeys(LLAMAS, 5)}  # Netron's tab crashes on the Llamas
REAL = "magika", "ocr_rec", "ocr_cls", "silero", "resnet_fn", "sk_forest", "minilm", "kokoro", "piper", *LLAMAS

EDIT_AND_SAVE = """
import netwright, sys
model = netwright.open(sys.argv[1])
model.set_attribute(next(node for node in model.graph.nodes if node.op_type == "Softmax"), "axis", 3)
model.save(sys.argv[2])
"""
EDIT_AND_SAVE_WITH_ONNX = """
import onnx, os, sys
model = onnx.load(sys.argv[1])
next(node for node in model.graph.node if node.op_type == "Softmax").attribute[0].i = 3
with open(sys.argv[2], "wb") as file:
    onnx.save(model, file)
    file.flush()
    os.fsync(file.fileno())
"""


def against(what, ours, peer, peer_seconds, times):
    ratio = peer_seconds / ours.seconds
    return Row(what, f"{ours.seconds:.2f} s, {ratio:.1f}×", f"{peer} {peer_seconds:.2f} s", f"{times}×", ratio >= times)


def under(what, amount, limit, unit="ms"):
    return Row(what, f"{amount:.0f} {unit}", "", f"under {limit} {unit}", amount < limit)


def launch(bench):
    """Launch to a drawn graph, every node drawn"""
    peaks = []
    for peer, targets in *((name, {name: 2}) for name in SMALL), ("kokoro", {"kokoro": 8}), ("piper", BESIDE_PIPER):
        models = bench.models(*targets)
        if models:
            ours = [bench.launcher(path) for _, path in models]
            *runs, netron = bench.side_by_side(*ours, partial(bench.netron, bench.model(peer)))
            peaks += runs
            for (name, _), run in zip(models, runs, strict=True):
                yield against(
                    name, run, "Netron" if name == peer else f"Netron on {peer}", netron.seconds, targets[name]
                )
    yield under("Peak memory, the most of these", max(run.peak_mb for run in peaks), 250, "MB")


def scale(bench):
    """Ten times the size"""
    for small, large in (
        ("10,000 nodes", "100,000 nodes"),
        *((f"1,000 {what}", f"10,000 {what}") for what in ("branches", "subgraphs", "consumers")),
    ):
        first, second = bench.side_by_side(*(bench.launcher(bench.model(name)) for name in (small, large)), rounds=3)
        ratio = second.seconds / first.seconds
        yield Row(
            large,
            f"{second.seconds:.2f} s, {ratio:.1f}×",
            f"{small}: {first.seconds:.2f} s",
            "at most 12×",
            ratio <= 12,
        )
        if large == "100,000 nodes":
            yield under("Peak memory at 100,000 nodes", second.peak_mb, 1000, "MB")


def huge(bench):
    """Huge weights"""
    fat, saved = bench.model("1.8 GB"), bench.folder / "saved.onnx"
    opened, netron = bench.side_by_side(bench.launcher(fat), partial(bench.netron, fat), rounds=3)
    yield against("Launch, 1.8 GB in one file", opened, "Netron", netron.seconds, 12)
    external, tiny = bench.side_by_side(
        *(bench.launcher(bench.model(name)) for name in ("8 GB", "8 GB's graph")), rounds=9
    )
    extra = external.seconds / tiny.seconds - 1
    peer = f"tiny weights {tiny.seconds:.2f} s"
    yield Row("Launch, 8 GB external", f"{external.seconds:.2f} s, {extra:+.0%}", peer, "within 10%", extra <= 0.1)
    yield under("Peak memory of those", max(opened.peak_mb, external.peak_mb), 250, "MB")
    scripts = ([sys.executable, "-c", script, fat, saved] for script in (EDIT_AND_SAVE, EDIT_AND_SAVE_WITH_ONNX))
    copy = ["sh", "-c", 'cp "$0" "$1" && sync "$1"', fat, saved]

    def onto_nothing(command):
        saved.unlink(missing_ok=True)
        os.sync()
        return bench.run(command)

    ours, theirs, floor = bench.side_by_side(*(partial(onto_nothing, each) for each in (*scripts, copy)), rounds=3)
    saved.unlink()
    yield against("Script: open, edit, save 1.8 GB", ours, "onnx", theirs.seconds, 5)
    yield Row("The disk alone: `cp` and `sync`", "", f"{floor.seconds:.2f} s")
    yield under("Peak memory of the script", ours.peak_mb, 250, "MB")


def window(bench):
    """In the window, every node drawn"""
    limits = {"attribute edit": 50, "undo": 50, "search keystroke": 50, "structural edit": 150, "opening a group": 150}
    for name, path in bench.models("piper", "llama80_ts", "18,000 nodes", "100,000 nodes"):
        times = bench.report(
            "in_window", path, "frames", "stalls", *(["edits"] if "18" in name or "80" in name else [])
        )
        yield under(f"{name}: a frame, 95th percentile", times["frame"], 16)
        yield from (under(f"{name}: {what}", times[what], limit) for what, limit in limits.items() if what in times)
        stall = max(times[f"stall {during}"] for during in ("opening", "examining", "saving"))
        yield under(f"{name}: longest stall while opening, checking and saving", stall, 100)


def memory(bench):
    """Ten rounds of open, edit and close"""
    for name, path in bench.models("10,000 nodes"):
        sizes = bench.report("in_window", path, "rounds")["resident"]
        yield Row(
            name,
            f"{sizes[-1]:.0f} MB after the tenth",
            f"{sizes[2]:.0f} MB after the third",
            "within 5%",
            sizes[-1] <= 1.05 * sizes[2],
        )


def layout(bench):
    """Layout quality"""
    for names, share, slack in (("magika", "ocr_rec", "minilm"), 1, 2), (("kokoro", "piper"), 0.5, 0):
        for name, path in bench.models(*names):
            drawn = bench.folder / f"netwright-{name}.json"
            bench.run([*NETWRIGHT, "render", path, "--flat", "-o", drawn])
            ours, theirs = score(drawn), score(bench.netron_geometry(path))
            faults = sum(ours[kind] for kind in ("overlaps", "through", "merged"))
            yield Row(f"{name}: overlaps, edges through boxes, merged values", str(faults), "", "0", faults == 0)
            for kind, limit in ("crossings", theirs["crossings"] * share + slack), ("ink", theirs["ink"] * share):
                peer = f"Netron {theirs[kind]:,}"
                yield Row(f"{name}: {kind}", f"{ours[kind]:,}", peer, f"at most {int(limit):,}", ours[kind] <= limit)


def shapes(bench):
    """Values that get a rank"""
    for name, path in bench.models(*REAL):
        found = json.loads(bench.output([*NETWRIGHT, "shapes", path, "--json"]))
        share = sum(each["shape"] is not None for each in found.values()) / len(found)
        yield Row(name, f"{share:.1%}", "", "95%", share >= 0.95)


ALL = launch, scale, huge, window, memory, layout, shapes
