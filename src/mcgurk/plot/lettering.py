"""Users' ids in figures: never read as markup, and never drawn in a font that lacks their letters."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from math import ceil
from typing import Any, Literal, NamedTuple

from anyascii import anyascii
from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes

from mcgurk.data.labels import quantities
from mcgurk.data.naming import GivenLabels, Labels

# The first ships with matplotlib; the rest are the usual East Asian fonts of Linux, macOS and Windows.
FALLBACK_FONTS = (
    *("DejaVu Sans", "Noto Sans CJK JP", "Noto Sans JP", "Source Han Sans JP", "IPAexGothic", "IPAGothic"),
    *("Hiragino Sans", "PingFang SC", "Apple SD Gothic Neo", "Yu Gothic", "Meiryo", "MS Gothic"),
    *("Microsoft YaHei", "Malgun Gothic", "Arial Unicode MS"),
)
LONGEST_EMS = 14.0
LONGEST_TERM_EMS = 26.0
SMALLEST_POINTS = 5.5
LARGEST_POINTS = 8.0
_LINE_HEIGHT = 1.15
SLANTED = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
UPRIGHT = {"rotation": 90}
# From one baseline of a name to the next, in ems, as matplotlib sets it.
LINE_SPACING = 1.2
_MOST_LINES = 3
_NARROWEST_LINE_EMS = 3
_POINTS_BETWEEN = 4
# A longer name, in points, would slant out past the left margin.
_LONGEST_SLANTED = 60


def stimulus_names(ids: Iterable[str], labels: GivenLabels) -> list[str]:
    ids = list(ids)
    return list(map(Labels.among(labels, stimuli=ids).stimulus, ids))


def level_names(variable: str, levels: Iterable[str], labels: GivenLabels) -> list[str]:
    levels = list(levels)
    named = Labels.among(labels, {variable: levels})
    return [named.level(variable, level) for level in levels]


def row_names(variables: Sequence[str], rows: Sequence[Sequence[str]], labels: GivenLabels) -> list[str]:
    """A name for each combination of the variables' levels."""
    levels = dict(zip(variables, zip(*rows, strict=True), strict=False))
    named = Labels.among(labels, levels)
    columns = [standalone_names(variable, each, named) for variable, each in levels.items()]
    return [
        ", ".join(filter(None, (column[row] for column in columns))) or "Everyone" for row in range(len(rows))
    ]


def standalone_names(variable: str, levels: Sequence[str], labels: Labels) -> list[str]:
    """For where the variable is not named. A bare number would say nothing, so it follows the variable's name."""
    names = [labels.level(variable, level) for level in levels]
    if quantities(list(set(names))) is None:
        return names
    return [f"{labels.variable(variable)} {name}" for name in names]


def lettered(texts: Sequence[str]) -> tuple[list[str], dict[str, Any]]:
    """The texts, and the text properties to draw them with. Letters that no font has are romanised."""
    texts = [" ".join(unicodedata.normalize("NFC", text).split()) for text in texts]
    families = list(rcParams["font.family"])
    lacking = {letter for text in texts for letter in text if not " " <= letter <= "~"}
    for family in FALLBACK_FONTS:
        if lacking and (found := {letter for letter in lacking if ord(letter) in _alphabet(family)}):
            families.append(family)
            lacking -= found
    romanised = {ord(letter): anyascii(letter) if letter > "\x7f" else "" for letter in lacking}
    plain = {"family": families, "parse_math": False, "usetex": False}
    return [text.translate(romanised) for text in texts], plain


@cache
def _alphabet(family: str) -> frozenset[int]:
    if family not in font_manager.get_font_names():
        return frozenset()
    return frozenset(font_manager.get_font(font_manager.findfont(family)).get_charmap())


def ems(text: str) -> float:
    """About how wide the text is, in multiples of the font's size."""
    return sum(
        1.0 if unicodedata.east_asian_width(letter) in "WF" else 0.7 if letter.isupper() else 0.6
        for letter in text
    )


def shortened(names: Sequence[str], longest: float = LONGEST_EMS) -> list[str]:
    """Cuts long names in the middle. Names that would then look alike show the part that differs instead."""
    alike: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        alike.setdefault(_cut(name, longest), []).append(name)
    short = {}
    for cut, group in alike.items():
        start = _shared_start(group)
        end = _shared_start([name[::-1] for name in group])
        for name in group:
            differs = name[max(start - 3, 0) : len(name) - end + 3]
            short[name] = cut if len(group) == 1 else f"…{_cut(differs, longest - 2)}…"
    return [short[name] for name in names]


def _shared_start(names: Sequence[str]) -> int:
    columns = enumerate(zip(*names, strict=False))
    return next((index for index, letters in columns if len(set(letters)) > 1), min(map(len, names)))


def _cut(text: str, longest: float) -> str:
    if ems(text) <= longest:
        return text
    keep = max(1, int(len(text) * (longest - 1) / ems(text) / 2))
    return f"{text[:keep]}…{text[-keep:]}"


class Ticks(NamedTuple):
    """How names fit along an axis: every `step`-th is shown, and they reach `depth` points from it."""

    labels: list[str]
    properties: dict[str, Any]
    step: int
    depth: float


def _on_lines(names: Sequence[str], room: float) -> Ticks | None:
    """The names whole and level, broken between words, if each then fits in `room` points."""
    most_ems = (room - _POINTS_BETWEEN) / LARGEST_POINTS
    if most_ems < _NARROWEST_LINE_EMS:
        return None
    labels, plain = lettered(names)
    broken = [_lines(label, most_ems) for label in labels]
    deepest = max(map(len, broken))
    if deepest > _MOST_LINES or any(ems(line) > most_ems for lines in broken for line in lines):
        return None
    depth = LARGEST_POINTS * (_LINE_HEIGHT + (deepest - 1) * LINE_SPACING)
    return Ticks(["\n".join(lines) for lines in broken], {**plain, "size": LARGEST_POINTS}, 1, depth)


def _lines(text: str, most_ems: float) -> list[str]:
    first, *words = text.split(" ")
    lines = [first]
    for word in words:
        if ems(f"{lines[-1]} {word}") <= most_ems:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def fit_names(
    names: Sequence[str], inches: float, axis: Literal["x", "y"] = "x", most_ems: float = LONGEST_EMS
) -> Ticks:
    room = 72 * inches / len(names)
    if axis == "x" and (whole := _on_lines(names, room)):
        return whole
    step = ceil(SMALLEST_POINTS * _LINE_HEIGHT / room)
    size = min(LARGEST_POINTS, step * room / _LINE_HEIGHT)
    labels, plain = lettered(shortened(names[::step], most_ems))
    longest = size * max(map(ems, labels))
    properties = {**plain, "size": size}
    if axis == "y":
        return Ticks(labels, properties, step, longest)
    if longest + 2 <= room:
        return Ticks(labels, properties, step, size * _LINE_HEIGHT)
    if room >= 2 * size and longest <= _LONGEST_SLANTED:
        return Ticks(labels, properties | SLANTED, step, 0.71 * (longest + size))
    return Ticks(labels, properties | UPRIGHT, step, longest)


def axis_inches(ax: Axes, axis: Literal["x", "y"]) -> float:
    return (ax.bbox.width if axis == "x" else ax.bbox.height) / ax.figure.dpi


def name_ticks(
    ax: Axes,
    names: Sequence[str],
    axis: Literal["x", "y"] = "x",
    *,
    thin: bool = True,
    most_ems: float = LONGEST_EMS,
) -> None:
    """Names positions 0, 1, 2... If not all fit, shows every few, or without `thin` counts instead."""
    ticks = fit_names(names, axis_inches(ax, axis), axis, most_ems)
    ruler = ax.xaxis if axis == "x" else ax.yaxis
    if ticks.step == 1 or thin:
        ruler.set_ticks(range(0, len(names), ticks.step), ticks.labels, **ticks.properties)
        ruler.set_tick_params(length=0)
    else:
        ruler.set_ticks([0, len(names) - 1], ["1", f"{len(names):,}"])


def name_axis(ax: Axes, name: str) -> None:
    """Writes a user's name for a variable under the panel, cut short if it is wider."""
    (label,), plain = lettered(shortened([name], ems_across(ax)))
    ax.set_xlabel(label, **plain)


def ems_across(ax: Axes) -> float:
    return max(72 * axis_inches(ax, "x") / rcParams["font.size"], LONGEST_EMS)
