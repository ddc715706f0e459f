"""Parameter values as plain arrays, in the order of the data's rows and columns."""

from typing import NamedTuple

from mcgurk.model.equation import fusion_matrix
from mcgurk.support.arrays import Array


class Solution(NamedTuple):
    threshold: Array
    noise: Array
    disparity: Array
    converged: bool

    @property
    def predicted(self) -> Array:
        return fusion_matrix(self.threshold, self.noise, self.disparity)
