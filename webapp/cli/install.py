"""`install librefang`, `install hermes` and `install service`."""

from typing import NoReturn

import click

from webapp.cli.session import Session, data_dir_option, with_session
from webapp.install import hermes, librefang, service
from webapp.install.writing import Installed


@click.group()
def install() -> None:
    """Install a plugin in an agent's host, or the background service."""


@install.command("hermes")
@with_session
def install_hermes(session: Session) -> None:
    """Install the memory provider in Hermes Agent's active profile."""
    _finish(session, hermes.install(session.workspace), "To enable it, run this and restart Hermes:")


@install.command("librefang")
@with_session
def install_librefang(session: Session) -> None:
    """Write the context-decay plugin into LIBREFANG_HOME, or upgrade it."""
    settings = session.workspace.settings()
    home = settings.librefang_home
    instruction = f"To enable it, put this under [context_engine] in {home / 'config.toml'}, and restart:"
    _finish(session, librefang.install(home, settings.owners), instruction)


@install.command("service")
@data_dir_option
@with_session
def install_service(session: Session) -> None:
    """Write a systemd user unit or a launchd agent that keeps the schedule running."""
    installed = service.install(session.workspace.data_dir)
    _finish(session, installed, "To start it, now and at each login (`mnemon-gc link` finds it):")


def _finish(session: Session, installed: Installed, instruction: str) -> NoReturn:
    def show() -> None:
        session.out.say(f"Installed in {installed.path}\n\n{instruction}\n")
        session.out.say(installed.enable, "bold")
        for warning in installed.warnings:
            session.out.say(f"\nWarning: {warning}", "yellow")

    session.finish({"path": installed.path, "enable": installed.enable, "warnings": installed.warnings}, show)
