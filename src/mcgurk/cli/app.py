"""The `app` command."""

from importlib.util import find_spec

import click


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), help="Port to listen on.  [default: a free one]")
@click.option("--no-browser", is_flag=True, help="Print the address, and do not open it.")
def app(port: int | None, no_browser: bool) -> None:
    """Open a page in your browser that analyses files, explores the model and plans studies."""
    if find_spec("shiny") is None:
        raise click.ClickException(
            'The app needs Shiny for Python. Install it with: pip install "shiny>=1.8"\n'
            'or, in a checkout of mcgurk, with: pip install ".[app]"'
        )
    from mcgurk.app.serving import serve

    def announce(address: str) -> None:
        click.echo(f"The app is at {address}\nKeep this window open while you use it. Ctrl-C stops it.")
        if not no_browser:
            click.launch(address)

    serve(port=port, announce=announce)
