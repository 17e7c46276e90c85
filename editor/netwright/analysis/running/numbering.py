"""The numbers by which the child process knows the nodes and values of a model."""

from netwright.analysis.running.formats import Port, input_port
from netwright.graph import Model, Value


class Numbering:
    def __init__(self, model: Model) -> None:
        self._graphs = list(model.graphs())
        self.nodes = [node for graph in self._graphs for node in graph.nodes]
        self.numbers = {node: number for number, node in enumerate(self.nodes)}

    def port_of(self, value: Value) -> Port:
        if node := value.producer:
            return self.numbers[node], node.outputs.index(value)
        return input_port(self._graphs.index(value.graph), value.graph.inputs.index(value))

    def value_at(self, port: Port) -> Value:
        number, position = port
        value = self.nodes[number].outputs[position] if number >= 0 else self._graphs[~number].inputs[position]
        assert value
        return value
