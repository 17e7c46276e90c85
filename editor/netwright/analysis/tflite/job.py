"""What the child process does with a model's file."""

from pathlib import Path

from ai_edge_litert.interpreter import Interpreter, OpResolverType

from netwright.progress import Progress


def prepare(path: Path, progress: Progress) -> tuple[str, dict[int, tuple[int, ...]]]:
    """Why LiteRT refuses the model, or else the shapes that it gives the tensors of the main graph.

    The plain kernels are asked first, since they read no weights. Some models run only on the default delegate.
    """
    refusals: list[str] = []
    for resolver in OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES, OpResolverType.BUILTIN:
        progress(len(refusals) / 2)
        try:
            interpreter = Interpreter(str(path), experimental_op_resolver_type=resolver)
            interpreter.allocate_tensors()
            return "", {each["index"]: tuple(each["shape"].tolist()) for each in interpreter.get_tensor_details()}
        except (ValueError, RuntimeError) as error:
            refusals.append(str(error))
    return refusals[0], {}
