"""Key presses to the text that they typed."""

from collections.abc import Iterable

# Keys by their names in PsychoPy and E-Prime, in lower case.
ENDING_KEYS = {"return", "enter", "num_enter"}
_CHARACTERS = {"space": " ", "comma": ",", "period": ".", "minus": "-", "apostrophe": "'", "slash": "/"}
_NOTHING = {"", "none", "null"}


def typed(keys: Iterable[str]) -> str:
    """Other keys with names, such as shift, type nothing."""
    text = ""
    for key in keys:
        name = key.lower().removeprefix("num_")
        if name == "backspace":
            text = text[:-1]
        else:
            text += key[-1] if len(name) == 1 else _CHARACTERS.get(name, "")
    return text.strip()


def only_go_on(answers: Iterable[str]) -> bool:
    """Whether no key was pressed but those that lead to the next screen."""
    return {answer.lower().strip("{}[]'\"") for answer in answers} <= {*ENDING_KEYS, *_NOTHING, "space"}
