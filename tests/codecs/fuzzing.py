"""Feeds the reader damaged copies of generated models. Anything but a `netwright.Error` is a finding.

    python -m tests.codecs.fuzzing --seconds 3600 --keep findings/

Each case follows from its number, so `--first N --cases 1` repeats one.
"""

import argparse
import functools
import itertools
import resource
import signal
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import onnx
from google.protobuf.descriptor import FieldDescriptor

import netwright
from tests.codecs.encodings import generated_model, reencoded, varint

MEMORY = 2 << 30
CPU_SECONDS_A_CASE = 5
_CASES_A_MODEL = 25
_EXTREMES = (0, 1, 2, 5, 8, 16, 127, 4096, 2**31 - 1, 2**31, 2**40, 2**63 - 1, -1, -(2**63))
_ODD = sorted((Path(__file__).parents[1] / "data" / "odd").glob("*.onnx"))


@functools.lru_cache(maxsize=1)
def _original(number):
    random = Random(number)
    model = onnx.load(random.choice(_ODD)) if number % 5 == 4 else generated_model(random)
    return model, reencoded(model, random) if number % 2 and number % 5 != 4 else model.SerializeToString()


def case(number):
    random = Random(number)
    model, data = _original(number // _CASES_A_MODEL)
    return _with_wrong_values(model, random) if random.random() < 0.3 else _with_wrong_bytes(data, random)


def _with_wrong_bytes(data, random):
    data = bytearray(data)
    for _ in range(random.choice((1, 1, 1, 2, 5))):
        at = random.randrange(len(data) + 1)
        if random.random() < 0.8:  # most bytes are weights; the framing is around the names
            name = max(data.find(random.choice((b"g.", b"Op", b"\x0a\x02a")), at), 0)
            at = min(max(name + random.randint(-24, 24), 0), len(data))
        length, elsewhere = random.choice((1, 1, 2, 9, 5000)), random.randrange(len(data) + 1)
        match random.randrange(9):
            case 0 | 1:
                data[at : at + 1] = bytes(byte ^ 1 << random.randrange(8) for byte in data[at : at + 1])
            case 2:
                data[at : at + 1] = random.randbytes(1)
            case 3:
                data[at : at + 1] = bytes([random.randrange(16) << 3 | random.randrange(8)])
            case 4:
                number = varint(random.choice(_EXTREMES), random.choice((0, 0, 4, 9)))
                data[at : at + random.choice((1, len(number)))] = number
            case 5:
                data[at : at + length] = data[elsewhere : elsewhere + length]
            case 6:
                data[at:at] = data[elsewhere : elsewhere + length]
            case 7:
                del data[at : at + length]
            case 8:
                data[at:] = data if random.random() < 0.5 else b""
    return bytes(data)


def _with_wrong_values(original, random):
    """The framing is sound, so these get past it."""
    model = onnx.ModelProto()
    model.CopyFrom(original)
    parts = [model]
    for part in parts:
        for field, value in part.ListFields():
            if field.type == FieldDescriptor.TYPE_MESSAGE:
                parts += value if field.is_repeated else [value]
    for part in random.choices(parts, k=random.choice((1, 2, 6))):
        field = random.choice(part.DESCRIPTOR.fields)
        if field.type in (FieldDescriptor.TYPE_MESSAGE, FieldDescriptor.TYPE_STRING, FieldDescriptor.TYPE_BYTES):
            kin = [each for each in parts if each.DESCRIPTOR is field.message_type]
            texts = [b""] if field.message_type else [b"", b"g.x", b"g.0", b"location", b"\xff\0", b"7" * 4200]
            body = random.choice(kin).SerializeToString() if kin else random.choice(texts)
            addition = varint(field.number << 3 | 2) + varint(len(body)) + body
        else:
            addition = varint(field.number << 3) + varint(random.choice(_EXTREMES))
        part.MergeFromString(addition)
    return model.SerializeToString()


def exercise(path):
    """Do with the file what a user could. Returns whether it opened."""
    try:
        document = netwright.open(path)
    except netwright.OpenError:
        return False
    model, tensors = document.model, []
    for graph in model.graphs():
        values = graph.values()
        for element in (model, graph, *graph.nodes, *values):
            assert isinstance(element.notes.doc, str)
        for value in values:
            assert str(value.type)
            tensors += [value.tensor] if value.tensor else []
        for attribute in itertools.chain(getattr(graph, "defaults", ()), *(node.attributes for node in graph.nodes)):
            tensors += [item for item in attribute.items if isinstance(item, netwright.Tensor)]
    for tensor in tensors:
        for look in (functools.partial(getattr, tensor, "nbytes"), functools.partial(tensor.tobytes, 64), tensor.numpy):
            with suppress(netwright.Error):
                look()
    with suppress(netwright.Error):
        data = document.dump()
        assert document.origin.data_files or data == path.read_bytes(), "an unedited model came out changed"
    elements = [element for graph in model.graphs() for element in (*graph.nodes[:2], *graph.values()[:3])]
    for index, element in enumerate(elements[:12]):
        with suppress(netwright.Error):
            document.rename(element, f"renamed{index}")
    with suppress(netwright.DataError, netwright.SaveError):
        netwright.load(document.dump())  # what we wrote must open
    return True


def _out_of_time(*_):
    raise RuntimeError(f"the case took more than {CPU_SECONDS_A_CASE} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--cases", type=int, default=sys.maxsize)
    parser.add_argument("--seconds", type=float, default=float("inf"))
    parser.add_argument("--keep", type=Path, help="a folder for the first file of each kind of finding")
    options = parser.parse_args()
    warnings.simplefilter("error")
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    signal.signal(signal.SIGPROF, _out_of_time)
    start, done, opened, findings = time.monotonic(), 0, 0, Counter()

    def report():
        spent = f"{time.monotonic() - start:.0f} s, {time.process_time():.0f} s of CPU"
        print(f"{done} cases, {opened} opened, {findings.total()} findings, {spent}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "case.onnx")
        while done < options.cases and time.monotonic() - start < options.seconds:
            number = options.first + done
            path.write_bytes(case(number))
            signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS_A_CASE)
            try:
                opened += exercise(path)
            except Exception as error:
                frame = traceback.extract_tb(error.__traceback__)[-1]
                kind = f"{type(error).__name__} at {frame.filename}:{frame.lineno}"
                findings[kind] += 1
                if findings[kind] == 1:
                    print(f"case {number}: {traceback.format_exc()}", flush=True)
                    if options.keep:
                        (options.keep / f"{number}.onnx").write_bytes(path.read_bytes())
            signal.setitimer(signal.ITIMER_PROF, 0)
            done += 1
            if not done % 5000:
                report()
    for kind, count in findings.most_common():
        print(count, kind)
    report()
    return bool(findings)


if __name__ == "__main__":
    sys.exit(main())
