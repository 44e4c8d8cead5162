"""`install service`."""

import click

from webapp.cli import installing
from webapp.cli.session import Session, data_dir_option, with_session
from webapp.install import service


@click.command()
@data_dir_option
@with_session
def command(session: Session) -> None:
    """Write a systemd user unit or a launchd agent that keeps the schedule running."""
    installed = service.install(session.workspace.data_dir)
    installing.finish(session, installed, "To start it, now and at each login (`mnemon-gc link` finds it):")
