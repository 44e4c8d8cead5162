"""`settings`."""

import click

from webapp.cli.session import Session, with_session
from webapp.governance import settings as configure
from webapp.settings import FIELDS, defaults
from webapp.settings.file import field_name


@click.command()
@click.argument("assignments", nargs=-1, metavar="[NAME=VALUE]...")
@with_session
def settings(session: Session, assignments: tuple[str, ...]) -> None:
    """Show the settings, or change some: intervalMs=6h limit=200.

    An empty value puts the default back. Secrets are shown masked.
    """
    if not all("=" in assignment for assignment in assignments):
        raise click.UsageError("Write each change as NAME=VALUE, such as intervalMs=6h.")
    file = session.workspace.settings_file
    typed = dict(assignment.split("=", 1) for assignment in assignments)
    current = configure.save(session.workspace, typed) if typed else file.load()
    values, shipped, unknown = current.shown(), defaults().shown(), file.unknown_keys()

    def show() -> None:
        now, usual = current.in_words(), defaults().in_words()
        names = [name for name in FIELDS if not typed or name in map(field_name, typed)]
        rows = [(name, now[name], usual[name], FIELDS[name].help) for name in names]
        session.out.table(("Setting", "Value", "Default", "Effect"), rows)
        session.out.say(f"{'Saved' if typed else 'Kept'} in {file.path}")
        if unknown:
            session.out.say(f"Not settings, and ignored: {', '.join(unknown)}", "yellow")

    session.finish({"settings": values, "defaults": shipped, "path": file.path, "unknown": unknown}, show)
