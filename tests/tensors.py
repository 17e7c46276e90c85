"""A tensor larger than memory."""

import numpy as np

from netwright.graph import Tensor


class Counting(Tensor):
    """Each element is its own flat index."""

    def __init__(self, shape):
        super().__init__("int64", shape)
        self.largest_read = 0

    @property
    def nbytes(self):
        return 8 * self.size

    def elements(self, start, stop):
        self.largest_read = max(self.largest_read, stop - start)
        return np.arange(start, min(stop, self.size))
