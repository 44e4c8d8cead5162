"""`serve` and `link`."""

import webbrowser
from pathlib import Path
from threading import Thread

import click

from webapp import files
from webapp.cli.session import Session, data_dir_option, with_session
from webapp.errors import Problem
from webapp.web.access import Access
from webapp.web.server import DEFAULT_PORT, Server


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=DEFAULT_PORT,
    show_default=True,
    help="If it is taken, the next free one is used.",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@click.option("--demo", is_flag=True, help="Show invented memories and leave yours alone.")
@data_dir_option
def serve(port: int, no_browser: bool, demo: bool, data_dir: Path | None) -> None:
    """Start the dashboard and the scheduled inspections."""
    try:
        server = Server(port, demo, data_dir)
    except Problem as problem:
        raise click.ClickException(str(problem)) from problem
    for notice in server.notices:
        click.echo(notice, err=True)
    click.echo(f"Mnemon GC is at {server.access.link()}")
    click.echo("Press Ctrl+C to stop.", err=True)
    if not no_browser:
        # Some browsers do not return until they are closed.
        Thread(target=webbrowser.open, args=(server.access.single_use_link(),), daemon=True).start()
    server.run()


@click.command()
@with_session
def link(session: Session) -> None:
    """Print the dashboard's address, with its token."""
    address = Access.last_used(files.state_dir()).link()
    session.finish({"link": address}, lambda: click.echo(address))
