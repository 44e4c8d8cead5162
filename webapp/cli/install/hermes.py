"""`install hermes`."""

import click

from webapp.cli.installing import finish
from webapp.cli.session import Session, with_session


@click.command()
@with_session
def command(session: Session) -> None:
    """Install the memory provider in Hermes Agent's active profile."""
    # It brings NumPy, which other commands should not wait for.
    from webapp.install.hermes import install

    finish(session, install(session.workspace), "To enable it, run this and restart Hermes:")
