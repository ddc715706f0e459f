"""The Explore view's two pictures, for any values of the model's parameters."""

import io

import numpy as np

from mcgurk.model.equation import fusion_probability
from mcgurk.model.fitted import Fit
from mcgurk.plot.drawing import house_style, panels
from mcgurk.plot.observers import gaussians
from mcgurk.plot.style import BLUE, GREY, INK, ORANGE, prepared, rate_axis


def model_pictures(threshold: float, noise: float, disparity: float, person: tuple[Fit, int] | None) -> bytes:
    """A PNG. The axes hold still within the sliders' ranges, so that only the model moves."""
    reach = [0, 2, threshold, disparity, *(person[0].disparity if person else ())]
    low, high = min(reach) - 0.1, max(reach) + 0.1
    x = np.sort([*np.linspace(low, high, 200), *(threshold + noise * np.linspace(-3, 3, 40))])
    png = io.BytesIO()
    with house_style():
        figure, (left, right) = panels([0.1, 2.75, 0.7, 2.6, 0.05], [0.1, 2.1, 0.55])
        gaussians({"": (threshold, noise)}, disparity=disparity, ax=left, span=(low - 0.4, high + 0.4))
        left.set_ylim(top=max(left.get_ylim()[1], 2.2))
        prepared(right, simulated=person is not None and person[0].data.simulated)
        if person is not None:
            fit, row = person
            right.plot(x, fusion_probability(fit.threshold[row], fit.noise[row], x), color=GREY, lw=0.8)
            right.plot(fit.disparity, fit.data.rates[row], "o", color=INK, ms=3, mew=0, zorder=3)
        right.plot(x, fusion_probability(threshold, noise, x), color=BLUE, lw=1.4)
        right.plot(
            disparity, fusion_probability(threshold, noise, disparity), "o", color=ORANGE, ms=6, zorder=4
        )
        rate_axis(right)
        right.set(xlim=(high, low), xlabel="Disparity (weak to strong)")
        figure.savefig(png, format="png", dpi=200, pil_kwargs={"compress_level": 1})
    return png.getvalue()
