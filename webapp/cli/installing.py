"""How every `install` command answers."""

from typing import NoReturn

from webapp.cli.session import Session
from webapp.install.writing import Installed


def finish(session: Session, installed: Installed, instruction: str = "To enable it:") -> NoReturn:
    def show() -> None:
        session.out.say(f"Installed in {installed.path}")
        if installed.enable:
            session.out.say(f"\n{instruction}\n")
            session.out.say(installed.enable, "bold")
        for warning in installed.warnings:
            session.out.say(f"\nWarning: {warning}", "yellow")

    document = {"path": installed.path, "enable": installed.enable, "warnings": list(installed.warnings)}
    session.finish(document, show)
