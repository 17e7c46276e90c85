"""Problems with the data of tensors, found without reading any that is large."""

from collections.abc import Iterator

from netwright.analysis.shapes.results import Problem, Severity
from netwright.errors import DataError
from netwright.graph import DTYPES, Graph, Kind, Node, SparseTensor, Tensor, Value
from netwright.progress import Progress, paced

_SMALL = 1024


class DataCheck:
    """A data file is reported once, however many tensors it should hold."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._checked: set[Tensor] = set()
        self._bad_files: set[str] = set()

    def problems(self, graph: Graph) -> Iterator[Problem]:
        for value in tuple(graph.initializers):
            if value.tensor is not None:
                yield from self._check(value.tensor, graph, None, value)
        for node in paced(graph.nodes, self._progress):
            for attribute in node.attributes:
                if attribute.kind in (Kind.TENSOR, Kind.TENSORS, Kind.SPARSE_TENSOR, Kind.SPARSE_TENSORS):
                    for tensor in attribute.items:
                        yield from self._check(tensor, graph, node, None)

    def _check(self, tensor: Tensor, graph: Graph, node: Node | None, value: Value | None) -> Iterator[Problem]:
        for part in (tensor.values, tensor.indices) if isinstance(tensor, SparseTensor) else (tensor,):
            if part in self._checked or part.location in self._bad_files:
                continue
            self._checked.add(part)
            self._progress(0)
            try:
                if part.location:
                    part.tobytes(0)
                elif part.size <= _SMALL and part.dtype in DTYPES:
                    part.elements(0, 1)
            except DataError as error:
                if part.location:
                    self._bad_files.add(part.location)
                yield Problem(Severity.ERROR, str(error), graph, node, value)
