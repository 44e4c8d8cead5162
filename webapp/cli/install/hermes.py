"""`install hermes`."""

import click

from webapp.cli.installing import finish
from webapp.cli.session import Session, with_session


@click.command()
@with_session
def command(session: Session) -> None:
    """Install the memory provider in Hermes Agent, under HERMES_HOME."""
    from webapp.agents.hermes import install  # It brings NumPy, which other commands should not wait for.

    finish(session, install(session.workspace.settings()), "To enable it, run this and restart Hermes:")
