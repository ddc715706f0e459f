"""The works that the methods cite."""

from typing import NamedTuple


class Reference(NamedTuple):
    """APA style sets `source` in italics."""

    opening: str
    source: str
    ending: str

    @property
    def text(self) -> str:
        return "".join(self)


PAPER_2015 = Reference(
    "Magnotti, J. F., & Beauchamp, M. S. (2015). The noisy encoding of disparity model of the McGurk effect. ",
    "Psychonomic Bulletin & Review, 22",
    "(3), 701–709. https://doi.org/10.3758/s13423-014-0722-2",
)
PAPER_2024 = Reference(
    "Magnotti, J. F., Lado, A., & Beauchamp, M. S. (2024). The noisy encoding of disparity model predicts "
    "perception of the McGurk effect in native Japanese speakers. ",
    "Frontiers in Neuroscience, 18",
    ", Article 1421713. https://doi.org/10.3389/fnins.2024.1421713",
)
FUZZY_LOGICAL = Reference(
    "Massaro, D. W. (1998). ",
    "Perceiving talking faces: From speech perception to a behavioral principle",
    ". MIT Press.",
)
