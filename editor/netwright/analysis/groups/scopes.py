"""Which module each node belongs to, as its name or its metadata says."""

from __future__ import annotations

import re
from collections.abc import Mapping

from netwright.analysis.groups.namespaces import namespace_reader
from netwright.graph import Model, Node
from netwright.progress import Progress, paced, portion

_DEEPEST = 24
_ADDED_WORD = re.compile(r"_[A-Za-z]+")
_CLASS_AND_NAME = re.compile(r"(?:[a-z_]\w*\.){2,}(_?[A-Z][A-Za-z0-9]*)(?:_(\w+))?")
_LATER_CALL = re.compile(r"(.+)_(\d{1,6})")


class Scope:
    """A module. Its `path` leads from the outermost scope down to itself."""

    __slots__ = ("children", "kind", "label", "path")

    def __init__(self, label: str = "", kind: str = "", outer: tuple[Scope, ...] = ()) -> None:
        self.label = label
        self.kind = kind
        self.path = (*outer, self)
        self.children: dict[str, Scope] = {}

    def child(self, label: str, kind: str = "") -> Scope:
        if not label or len(self.path) > _DEEPEST:
            return self
        if label not in self.children:
            self.children[label] = Scope(label, kind, self.path)
        return self.children[label]

    def around(self, other: Scope) -> Scope:
        """The innermost scope that holds both."""
        return next(mine for mine, theirs in reversed(list(zip(self.path, other.path, strict=False))) if mine is theirs)


def read_scopes(model: Model, sources: Mapping[Node, list[Node]], root: Scope, progress: Progress) -> dict[Node, Scope]:
    """The scope of each node of `sources`, which has producers first. One that names none joins what it serves."""
    nodes = list(sources)
    read_namespace = namespace_reader(model, nodes)
    by_namespace: dict[str, Scope] = {}
    by_name: dict[str, Scope] = {}
    scopes: dict[Node, Scope] = {}
    for node in paced(nodes, progress, 0, 0.8, stride=64 if read_namespace else 1024):
        if read_namespace and (namespace := read_namespace(node)):
            if namespace not in by_namespace:
                by_namespace[namespace] = _scope_of_namespace(namespace, root)
            scopes[node] = by_namespace[namespace]
            continue
        prefix, slash, _ = _scoped_name(node).rpartition("/")
        if slash:
            scope = by_name.get(prefix)
            if scope is None:
                scope = root
                for label in prefix.split("/"):
                    scope = scope.child(*_label_and_kind(label))
                by_name[prefix] = scope
            scopes[node] = scope
    if moved := _separate_calls(list(by_name.values()), root):
        scopes = {node: moved.get(scope, scope) for node, scope in scopes.items()}
    if not root.children:
        return dict.fromkeys(nodes, root)
    if len(scopes) < len(nodes):
        _adopt(sources, scopes, root, portion(progress, 0.8, 1))
    return scopes


def _label_and_kind(part: str) -> tuple[str, str]:
    """PyTorch's converter to TFLite names a module after its class too: `torch.nn.modules.linear.Linear_head`."""
    match = _CLASS_AND_NAME.fullmatch(part)
    if match is None:
        return part, ""
    kind, name = match[1].lstrip("_"), match[2] or ""
    return (name, kind) if name and not name.isdigit() else (".".join(filter(None, (kind, name))), "")


def _scope_of_namespace(namespace: str, root: Scope) -> Scope:
    scope, outer = root, ""
    for part in namespace.split("/"):
        name, _, kind = part.partition(": ")
        label = name.removeprefix(f"{outer}.")
        if label.isdigit():  # an item of a Sequential
            label = ".".join(name.split(".")[-2:])
        scope, outer = scope.child(label, kind.rpartition(".")[2]), name
    return scope


def _scoped_name(node: Node) -> str:
    name = node.name or next((value.name for value in node.outputs if value), "")
    first = node.inputs[0] if node.inputs else None
    if first and name.startswith(first.name) and _ADDED_WORD.fullmatch(name, len(first.name)):
        return ""  # quantizers name a node after its input, which says nothing about the module that it serves
    return name.partition(";")[0]  # a fused operator lists the names of all its parts


def _separate_calls(named: list[Scope], root: Scope) -> dict[Scope, Scope]:
    """Where the later calls of a shared module belong.

    TorchScript numbers only the innermost scope, so the second call of `block` holds `block_1` and `block/dense_1`.
    """
    calls: dict[Scope, int] = {}
    later: dict[Scope, tuple[Scope, int]] = {}
    for scope in named:
        match = _LATER_CALL.fullmatch(scope.label)
        if match and (first := scope.path[-2].children.get(match[1])):
            later[scope] = first, int(match[2])
            calls[first] = max(calls.get(first, 1), int(match[2]) + 1)
    moved = {}
    for scope, (first, call) in later.items():
        target = root
        for outer in first.path[1:]:
            count = calls.get(outer, 1)
            turn = call * count // calls[first] if calls[first] % count == 0 else 0
            target = target.child(f"{outer.label}_{turn}" if turn else outer.label)
        if target is not scope:
            moved[scope] = target
    return moved


def _adopt(sources: Mapping[Node, list[Node]], scopes: dict[Node, Scope], root: Scope, progress: Progress) -> None:
    served: dict[Node, Scope] = {}
    for node in paced(list(reversed(list(sources))), progress):
        scope = scopes.get(node) or scopes.setdefault(node, served.get(node, root))
        for source in sources[node]:
            if source not in scopes:
                so_far = served.get(source, scope)
                served[source] = scope if so_far is scope else scope.around(so_far)
