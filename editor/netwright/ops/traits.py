"""What analyses need to know about an operator, in words that fit any format."""

from enum import Enum, auto


class Trait(Enum):
    READS_SHAPE = auto()
    """Looks at the shape of its input, and not at its values."""
    ARITHMETIC = auto()
    """Exporters compute shapes with it, and small inputs give a small result."""
    FILLS_SHAPE = auto()
    """Makes a tensor of the shape that it is given."""
    COPIES = auto()
    """Passes its input on unchanged."""
