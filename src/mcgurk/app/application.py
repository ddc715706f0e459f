"""The page with its four views, and what each browser tab owns."""

from functools import partial
from pathlib import Path

from htmltools import HTMLDependency
from shiny import App, Inputs, Outputs, Session, ui
from shiny.ui import Tag, tags
from starlette.applications import Starlette
from starlette.routing import Mount, Route

from mcgurk.app import analyse, build, explore, plan
from mcgurk.app.build_form import STORE
from mcgurk.app.clip_uploads import ClipUploads
from mcgurk.app.processes import Worker
from mcgurk.app.shelf import Shelf
from mcgurk.app.uploads import Uploads, receive

_VIEWS = {"Analyse": analyse, "Explore": explore, "Plan": plan, "Experiment": build}
# Shiny loads these with every page, some by inline scripts, which guard.py forbids. An empty, later version wins.
_UNUSED = ("bootstrap-datepicker", "ionrangeslider", "selectize", "shiny-busy-indicators", "strftime")


def application(root: Path, first_worker: Worker) -> Starlette:
    """`root` takes a folder for each tab. The first tab gets the worker that is already running."""
    tabs: dict[str, Uploads] = {}
    shelf = Shelf()
    waiting = [first_worker]

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        uploads = tabs[session.id] = Uploads(root)
        analysis = analyse.server(session, uploads, shelf, waiting.pop() if waiting else None)
        explore.server(session, analysis)
        plan.server(session, uploads.folder, analysis)
        clips = tabs[STORE + session.id] = ClipUploads(root)
        build.server(session, clips, analysis)
        session.on_ended(lambda: tabs.pop(session.id).close())
        session.on_ended(lambda: tabs.pop(STORE + session.id).close())

    shiny = App(_page(), server, static_assets={"/www": Path(__file__).with_name("www")})
    upload = Route("/upload/{tab}/{slot}", partial(receive, tabs=tabs), methods=["POST"])
    return Starlette(routes=[upload, shelf.route, Mount("/", shiny)])


def _page() -> Tag:
    return ui.page_fluid(
        ui.head_content(
            tags.link(rel="stylesheet", href="www/app.css"),
            tags.link(rel="icon", href="www/icon.svg"),
            tags.script(src="www/app.js", defer=True),
        ),
        *(HTMLDependency(name, "9999") for name in _UNUSED),
        tags.div(tags.img(src="www/icon.svg", alt=""), "mcgurk", class_="brand"),
        ui.navset_underline(
            *(ui.nav_panel(title, each.view(), value=each.VIEW) for title, each in _VIEWS.items()), id="view"
        ),
        tags.div("The app has stopped. Start it again with ", tags.code("mcgurk app"), ".", id="stopped"),
        tags.div(id="notice", role="status"),
        title="mcgurk",
        lang="en",
    )
