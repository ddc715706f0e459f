"""Effects in the units that readers see. Every sentence and table writes them through here, so they agree."""

from math import exp

from mcgurk.model.constants import PARAMETERS
from mcgurk.support.wording import number, significant


def shown_difference(parameter: str, value: float) -> str:
    """A share in percentage points, a threshold as it is, and noise as a ratio."""
    if parameter not in PARAMETERS:
        return number(100 * value, 1)
    return number(exp(value) if parameter == "noise" else value)


def shown_slope(parameter: str, value: float) -> str:
    """For one unit of a covariate: a share in percentage points, and noise on its natural logarithm."""
    return significant(value if parameter in PARAMETERS else 100 * value)
