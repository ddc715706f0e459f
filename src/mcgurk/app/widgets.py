"""The parts that all views are made of. Their other half is www/app.js."""

import base64
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from shiny import Inputs, Session, reactive, render, ui
from shiny.session import require_active_session
from shiny.ui import Tag, TagChild, tags
from starlette.responses import Response

from mcgurk.app.field_names import EMPTY
from mcgurk.support.errors import McGurkError

_GONE = " (not in these data)"


def field(option: str, *controls: TagChild, hint: str = "", **attributes: Any) -> Tag:
    """Controls that stand for one of the library's options. Errors that name it appear here."""
    note = tags.p(hint, class_="hint") if hint else None
    return tags.div({"class": "field", "data-option": option}, *controls, note, **attributes)


def menu(name: str, label: str, choices: Mapping[str, str], hint: str = "", option: str = "") -> Tag:
    return field(option or name, ui.input_select(name, label, dict(choices)), hint=hint)


def number(name: str, label: str, start: float, hint: str = "", option: str = "", **arrows: Any) -> Tag:
    """`min`, `max` and `step` guide its arrows only. What is typed is for the library to refuse."""
    return field(option or name, ui.input_numeric(name, label, start, **arrows), hint=hint)


def typed(input: Inputs, name: str) -> float | str:
    """What a `number` holds, in the field's own unit. `FieldNames.in_library_units` converts it."""
    return EMPTY if (value := input[name]()) is None else value


def ticks(name: str, label: str | None) -> Tag:
    return ui.input_checkbox_group(name, label, [])


def button(name: str, label: TagChild, value: str = "", class_: str = "") -> Tag:
    return tags.button(label, type="button", class_=f"btn {class_}", data_send=name, value=value)


def fold(title: TagChild, *content: TagChild) -> Tag:
    return tags.details(tags.summary(title), tags.div(*content, class_="folded"))


def grid(*fields: TagChild, columns: int = 2) -> Tag:
    return tags.div(*fields, class_=f"fields of-{columns}")


def table(heads: Iterable[TagChild], rows: Iterable[Iterable[TagChild]], **attributes: Any) -> Tag:
    body = tags.tbody(*(tags.tr(*map(tags.td, row)) for row in rows))
    return tags.table(tags.thead(tags.tr(*map(tags.th, heads))), body, **attributes)


def picture(png: bytes, description: str) -> Tag:
    return tags.img(src=f"data:image/png;base64,{base64.b64encode(png).decode()}", alt=description)


def output(name: str, content: Callable[[], TagChild]) -> None:
    """Fills `ui.output_ui(name)`, also while it is folded away."""

    def fill() -> TagChild:
        return content()

    fill.__name__ = name  # a renderer registers itself under its function's name
    require_active_session(None).output(suspend_when_hidden=False)(render.ui(fill))


def tell(kind: str, message: Callable[[], dict[str, Any]]) -> None:
    """Sends the page a message whenever its content changes."""
    session = require_active_session(None)
    last = None

    @reactive.effect
    async def send() -> None:
        nonlocal last
        if (new := message()) != last:
            last = new
            await session.send_custom_message(kind, new)


def shown(view: str, state: str, holds: Callable[[], bool]) -> None:
    """Gives the view the class `is-<state>` while it holds."""
    tell("state", lambda: {"view": view, "state": state, "holds": holds()})


class RefusedRunError(McGurkError):
    """Why a run gave no result. The user is waiting for one, so the page scrolls to this."""


def problems(view: str, problem: Callable[[], McGurkError | None]) -> None:
    def message() -> dict[str, Any]:
        error = problem()
        return {
            "view": view,
            "text": error and str(error),
            "option": error and error.option,
            "reveal": isinstance(error, RefusedRunError),
        }

    tell("problem", message)


def download(session: Session, name: str, content: Callable[[], bytes]) -> Tag:
    """A link to this tab's zip."""
    address = session.dynamic_route(name, lambda _: Response(content(), media_type="application/zip"))
    return tags.a(
        "Download everything (zip)", href=address, download=f"mcgurk-{name}.zip", class_="btn btn-primary"
    )


class Menus:
    """Changes what menus offer, and keeps what the user chose. A menu that is already right is left alone."""

    def __init__(self, session: Session) -> None:
        self._input = session.input
        self._offered: dict[str, Mapping[str, str]] = {}

    def chosen(self, name: str) -> Any:
        with reactive.isolate():
            return self._input[name]()

    def offer(
        self,
        name: str,
        choices: Mapping[str, str],
        keep: Callable[[str], bool] = bool,
        label: str | None = None,
    ) -> None:
        """What was chosen gives way to the empty choice, unless `keep` holds for it."""
        chosen = next(filter(keep, [self.chosen(name)]), "")
        if self._is_new(name, offered := self._with(name, choices, [chosen] if chosen else [])):
            ui.update_select(name, label=label, choices=offered, selected=chosen)

    def offered(self, name: str) -> list[str]:
        return [value for value, label in self._offered.get(name, {}).items() if not label.endswith(_GONE)]

    def offer_ticks(self, name: str, choices: Mapping[str, str], keep: Callable[[str], bool] = bool) -> None:
        chosen = list(filter(keep, self.chosen(name)))
        if self._is_new(name, offered := self._with(name, choices, chosen)):
            ui.update_checkbox_group(name, choices=offered, selected=chosen)

    def _with(self, name: str, choices: Mapping[str, str], chosen: list[str]) -> dict[str, str]:
        """A choice that no longer fits stays, so that the library objects to it. Dropped, it would go unnoticed."""
        labels = self._offered.get(name, {})
        gone = {
            each: labels.get(each, each).removesuffix(_GONE) + _GONE for each in chosen if each not in choices
        }
        return {**choices, **gone}

    def _is_new(self, name: str, choices: Mapping[str, str]) -> bool:
        new = self._offered.get(name) != choices
        self._offered[name] = choices
        return new


def named(names: Sequence[str]) -> dict[str, str]:
    return {name: short(name) for name in names}


def short(text: str, most: int = 60) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"
