"""The Explore view: sliders that move the model's two pictures."""

from collections.abc import Callable
from math import ceil, log10
from typing import Any, NamedTuple

from shiny import Session, reactive, req, ui
from shiny.ui import Tag, TagChild, TagList, tags

from mcgurk.app.field_names import FieldNames, speaking_of
from mcgurk.app.processes import attempt
from mcgurk.app.tasks import Job, following
from mcgurk.app.widgets import (
    Menus,
    button,
    field,
    menu,
    named,
    output,
    picture,
    problems,
    short,
    shown,
    typed,
)
from mcgurk.model.equation import fusion_probability
from mcgurk.model.fitted import Fit
from mcgurk.support.errors import McGurkError, require_between

VIEW = "explore"
_MOST_PEOPLE = 5_000
_STEP = 0.01
_MOST_TYPED = 100
# What a menu shows once the sliders have left its choice. No id starts with a space.
_MOVED = " moved"


class _Slider(NamedTuple):
    label: str
    least: float
    most: float
    start: float
    hint: str


# The ranges are the papers' bounds.
_SLIDERS = {
    "threshold": _Slider(
        "Threshold", 0, 2, 0.9, "The person fuses when the disparity seems smaller than this."
    ),
    "noise": _Slider(
        "Sensory noise", _STEP, 1, 0.3, "How much the perceived disparity varies from trial to trial."
    ),
    "disparity": _Slider(
        "Disparity", 0, 2, 0.7, "How much the voice and the face conflict. High is a weak stimulus."
    ),
}
FIELDS = FieldNames({name: slider.label for name, slider in _SLIDERS.items()})


def view() -> Tag:
    controls = tags.div(
        tags.h2("A person and a stimulus"),
        *(_slider(name, slider) for name, slider in _SLIDERS.items()),
        tags.div(class_="problems"),
        tags.div(
            _fitted_menu("person", "Start from a fitted person", "Nobody"),
            _fitted_menu("item", "and a fitted stimulus", "None"),
            class_="if-fitted",
        ),
        ui.output_ui("why_unfitted", container=tags.p, class_="hint unless-fitted"),
        class_="panel",
    )
    figures = tags.div(
        ui.output_ui("chance"),
        ui.output_ui("pictures"),
        tags.div(
            tags.p(
                tags.b("One stimulus, many trials. "),
                "The disparity that the person perceives varies around the true one. The shaded trials fall "
                "below the dashed threshold, and are fused.",
            ),
            tags.p(
                tags.b("Every stimulus. "),
                "The threshold slides the curve, and noise flattens it. The orange point is this stimulus.",
            ),
            class_="captions hint",
        ),
        ui.output_ui("about_person"),
        class_="panel",
    )
    return tags.div(
        ui.head_content(
            tags.link(rel="stylesheet", href="www/explore.css"), tags.script(src="www/explore.js", defer=True)
        ),
        tags.div(controls, figures, class_="split reversed"),
        id=VIEW,
        class_="view",
    )


def _slider(name: str, slider: _Slider) -> Tag:
    """The browser's own controls, since Shiny's report nothing until the hand stops."""
    return field(
        name,
        tags.label(slider.label, for_=f"value_{name}", class_="control-label"),
        tags.input(
            type="number",
            id=f"value_{name}",
            step=_STEP,
            value=f"{slider.start:.2f}",
            class_="form-control",
            data_shiny_no_bind_input=True,
        ),
        tags.input(
            type="range",
            id=f"slider_{name}",
            min=slider.least,
            max=slider.most,
            step=_STEP,
            value=slider.start,
            aria_label=f"Slider for {slider.label.lower()}",
        ),
        hint=slider.hint,
        class_="slider",
    )


def _fitted_menu(name: str, label: str, nothing: str) -> Tag:
    whole = menu(name, label, {"": nothing})
    whole.append(ui.output_ui(f"{name}_way_back", class_="hint"))
    return whole


class _Origin:
    """The fitted person, or stimulus, that a menu has put on some sliders.

    `fitted` gives an id's values as text, or none if the fit lacks it. `id` stays when the sliders move on.
    """

    def __init__(
        self, session: Session, name: str, sliders: list[str], fitted: Callable[[str], dict[str, str]]
    ) -> None:
        self.id = reactive.Value("")
        self._input = input = session.input
        self._fitted = fitted

        @reactive.effect
        async def go_there() -> None:
            if (chosen := input[name]()) != _MOVED:
                self.id.set(chosen)
                await session.send_custom_message("sliders", dict(fitted(chosen).items()))

        @reactive.effect
        @reactive.event(*(input[f"value_{slider}"] for slider in sliders), ignore_none=False)
        def leave() -> None:
            if fitted(self.id()) and not self.is_on_sliders():
                ui.update_select(name, selected=_MOVED)

        @reactive.effect
        @reactive.event(input[f"{name}_back"])
        def go_back() -> None:
            ui.update_select(name, selected=self.id())

        def way_back() -> TagChild:
            if input[name]() != _MOVED or not fitted(self.id()):
                return None
            return button(f"{name}_back", f"Back to {short(self.id())}", class_="btn-link")

        output(f"{name}_way_back", way_back)

    def is_on_sliders(self) -> bool:
        values = self._fitted(self.id())
        return bool(values) and all(
            self._input[f"value_{slider}"]() == float(value) for slider, value in values.items()
        )


def server(session: Session, analysis: Job) -> None:
    input = session.input
    menus = Menus(session)

    @reactive.calc
    def fit() -> Fit | None:
        return analysis.result() and analysis.result().fit

    @reactive.effect
    def offer() -> None:
        if (fitted := fit()) is not None:
            moved = {_MOVED: "Your own values"}
            menus.offer("person", {"": "Nobody"} | moved | named(fitted.data.participant_ids[:_MOST_PEOPLE]))
            menus.offer("item", {"": "None"} | moved | named(fitted.data.stimulus_ids))

    def place_of(participant: str) -> tuple[Fit, int] | None:
        if (fitted := fit()) is None or participant not in fitted.data.participant_ids:
            return None
        return fitted, fitted.data.participant_ids.index(participant)

    def of_person(participant: str) -> dict[str, str]:
        if (place := place_of(participant)) is None:
            return {}
        fitted, row = place
        return _written(fitted, threshold=fitted.threshold[row], noise=fitted.noise[row])

    def of_stimulus(name: str) -> dict[str, str]:
        if (fitted := fit()) is None or name not in fitted.disparities:
            return {}
        return _written(fitted, disparity=fitted.disparities[name])

    person = _Origin(session, "person", ["threshold", "noise"], of_person)
    stimulus = _Origin(session, "item", ["disparity"], of_stimulus)

    @reactive.calc
    def values() -> dict[str, Any]:
        return {name: typed(input, f"value_{name}") for name in _SLIDERS}

    @reactive.calc
    def problem() -> Any:
        return attempt(_require_possible, values())

    def wanted() -> tuple[Any, ...] | None:
        if input.view() != VIEW or problem():
            return None
        return *values().values(), place_of(person.id())

    drawn = following(wanted, _draw)

    def pictures() -> TagChild:
        png = req(drawn()[1])
        return str(png) if isinstance(png, McGurkError) else picture(png, "The encoding and the fusion curve")

    def chance() -> TagChild:
        req(not problem(), cancel_output=True)
        who = f"By the model, participant {short(person.id())}" if person.is_on_sliders() else "This person"
        what = f"stimulus {short(stimulus.id())}" if stimulus.is_on_sliders() else "this stimulus"
        return _chance(who, what, **values())

    def about_person() -> TagChild:
        place = place_of(person.id())
        return place and _about(*place, has_left=input.person() == _MOVED, stale=analysis.stale())

    output("pictures", pictures)
    output("chance", chance)
    output("about_person", about_person)
    output("why_unfitted", lambda: _why_unfitted(analysis.result()))
    shown(VIEW, "fitted", lambda: fit() is not None)
    shown(VIEW, "refused", lambda: problem() is not None)
    problems(VIEW, problem)


def _written(fit: Fit, **values: float) -> dict[str, str]:
    """To a hundredth of the fit's least noise, so that rounding moves nobody's rate by a percentage point."""
    decimals = max(ceil(-log10(fit.noise.min() / 100)), 2)
    return {name: f"{value:.{decimals}f}" for name, value in values.items()}


def _require_possible(values: dict[str, Any]) -> None:
    with speaking_of(FIELDS):
        for name, value in values.items():
            require_between(name, value, 0 if name == "noise" else -_MOST_TYPED, _MOST_TYPED)


def _draw(values: tuple[Any, ...]) -> bytes:
    from mcgurk.app.figures import model_pictures

    return model_pictures(*values)


def _chance(who: str, what: str, threshold: Any, noise: Any, disparity: Any) -> TagList:
    share = float(fusion_probability(threshold, noise, disparity))
    subtracted = f"({disparity})" if disparity < 0 else disparity
    return TagList(
        tags.p(f"{who} fuses {what} on ", tags.b(f"{share:.0%}"), " of trials.", class_="answer"),
        tags.p(
            f"Φ(({threshold} − {subtracted}) / {noise}), where Φ is the normal distribution function.",
            class_="hint",
        ),
    )


def _about(fit: Fit, row: int, *, has_left: bool, stale: bool) -> Tag:
    participant = fit.data.participant_ids[row]
    if has_left:
        sentences = [
            f"The blue curve is of your own values. The dots and the grey curve show where you started: the rates of "
            f"participant {participant}, and their {fit.method} fit."
        ]
    else:
        sentences = [
            f"Dots are the rates of participant {participant}. The sliders hold their {fit.method} fit, rounded."
        ]
    measured = {"threshold": fit.threshold_measured[row], "noise": fit.noise_measured[row]}
    sentences += [f"The data do not measure their {name}." for name, known in measured.items() if not known]
    if stale:
        sentences.append("The fit is from before your last change under Analyse.")
    return tags.p(" ".join(sentences), class_="note")


def _why_unfitted(analysed: Any) -> str:
    if analysed is None:
        return "Run an analysis, and you can start from any person in it."
    if len(analysed.data.stimulus_ids) == 1:
        cause = "one stimulus cannot tell a person's threshold from their noise"
    else:
        cause = "its people are not all on one scale (the report says why)"
    return (
        f"Your last analysis has no fitted people to start from: {cause}. Move the sliders to see that many "
        "different values give the same rate of fusion."
    )
