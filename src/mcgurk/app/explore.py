"""The Explore view: sliders that move the model's two pictures."""

from typing import Any

from shiny import Session, reactive, req, ui
from shiny.ui import Tag, TagChild, tags

from mcgurk.app.tasks import Job, following
from mcgurk.app.widgets import Menus, field, menu, named, output, picture, shown, tell
from mcgurk.model.equation import fusion_probability
from mcgurk.model.fitted import Fit
from mcgurk.support.errors import McGurkError

VIEW = "explore"
_MOST_PEOPLE = 5_000
# Label, least, most, start and meaning. The ranges are the papers' bounds.
_SLIDERS = {
    "threshold": ("Threshold", 0, 2, 0.9, "The person fuses when the disparity seems smaller than this."),
    "noise": ("Sensory noise", 0.001, 1, 0.3, "How much the perceived disparity varies from trial to trial."),
    "disparity": (
        "Disparity",
        0,
        2,
        0.7,
        "How much the voice and the face conflict. High is a weak stimulus.",
    ),
}


def view() -> Tag:
    controls = tags.div(
        tags.h2("A person and a stimulus"),
        *(_slider(name, *details) for name, details in _SLIDERS.items()),
        tags.div(
            menu("person", "Start from a fitted person", {"": "Nobody"}),
            menu("item", "and a fitted stimulus", {"": "None"}),
            class_="if-fitted",
        ),
        tags.p("Run an analysis, and you can start from any person in it.", class_="hint unless-fitted"),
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
    return tags.div(tags.div(controls, figures, class_="split reversed"), id=VIEW, class_="view")


def _slider(name: str, label: str, least: float, most: float, start: float, hint: str) -> Tag:
    """The browser's own, since Shiny's reports nothing until the hand stops."""
    return field(
        name,
        tags.label(label, tags.output(), for_=f"slider_{name}", class_="control-label"),
        tags.input(type="range", id=f"slider_{name}", min=least, max=most, step=0.001, value=start),
        hint=hint,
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
            menus.offer("person", {"": "Nobody", **named(fitted.data.participant_ids[:_MOST_PEOPLE])})
            menus.offer("item", {"": "None", **named(fitted.data.stimulus_ids)})

    @reactive.calc
    def person() -> tuple[Fit, int] | None:
        if (fitted := fit()) is None or input.person() not in fitted.data.participant_ids:
            return None
        return fitted, fitted.data.participant_ids.index(input.person())

    def fitted_person() -> dict[str, Any]:
        if (chosen := person()) is None:
            return {}
        fitted, row = chosen
        return {"threshold": float(fitted.threshold[row]), "noise": float(fitted.noise[row])}

    def fitted_stimulus() -> dict[str, Any]:
        disparities = {} if (fitted := fit()) is None else fitted.disparities
        return {"disparity": disparities[input.item()]} if input.item() in disparities else {}

    def wanted() -> tuple[Any, ...] | None:
        return (*(input[f"slider_{name}"]() for name in _SLIDERS), person()) if input.view() == VIEW else None

    drawn = following(wanted, _draw)

    def pictures() -> TagChild:
        png = req(drawn()[1])
        return str(png) if isinstance(png, McGurkError) else picture(png, "The encoding and the fusion curve")

    def chance() -> Tag:
        share = fusion_probability(*req(drawn()[0])[:3])
        return tags.p(
            "This person fuses this stimulus on ", tags.b(f"{share:.0%}"), " of trials.", class_="answer"
        )

    output("pictures", pictures)
    output("chance", chance)
    output(
        "about_person", lambda: None if (one := person()) is None else _about(*one, stale=analysis.stale())
    )
    shown(VIEW, "fitted", lambda: fit() is not None)
    tell("sliders", fitted_person)
    tell("sliders", fitted_stimulus)


def _draw(values: tuple[Any, ...]) -> bytes:
    from mcgurk.app.figures import model_pictures

    return model_pictures(*values)


def _about(fit: Fit, row: int, *, stale: bool) -> Tag:
    measured = {"threshold": fit.threshold_measured[row], "noise": fit.noise_measured[row]}
    sentences = [
        f"Dots are the rates of participant {fit.data.participant_ids[row]}.",
        f"Their {fit.method} fit stays behind in grey when you move a slider.",
        *(f"The data do not measure this person's {name}." for name, known in measured.items() if not known),
    ]
    if stale:
        sentences.append("The fit is from before your last change under Analyse.")
    return tags.p(" ".join(sentences), class_="note")
