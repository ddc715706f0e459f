"""Keeping the memory of temporary arrays for the next ones."""

from functools import cache

import numpy as np

# Just under the largest block that the rule below applies to.
_BYTES = 30 * 2**20


@cache
def keep_freed_memory() -> None:
    """Spares a fit the third of its time that goes on taking the same pages from the system over and over.

    glibc holds on to twice the largest block that has been freed (mallopt(3), M_MMAP_THRESHOLD). This one is never
    written to, so it costs nothing, there or anywhere else.
    """
    np.empty(_BYTES, np.uint8)
