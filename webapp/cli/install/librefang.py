"""`install librefang`."""

import click

from webapp.cli.installing import finish
from webapp.cli.session import Session, with_session
from webapp.install import librefang


@click.command()
@with_session
def command(session: Session) -> None:
    """Write the context-decay plugin into LIBREFANG_HOME, or upgrade it."""
    settings = session.workspace.settings()
    home = settings.librefang_home
    instruction = f"To enable it, put this under [context_engine] in {home / 'config.toml'}, and restart:"
    finish(session, librefang.install(home, settings.owners), instruction)
