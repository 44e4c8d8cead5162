"""`models`."""

import click

from webapp.cli.session import Session, with_session
from webapp.models.catalog import FAMILIES
from webapp.models.folder import ModelFolder, OnFetch


def fetch_progress(session: Session, show: OnFetch) -> OnFetch:
    """Also prints what is being fetched, since the progress bar shows only on a terminal."""
    said = set()

    def on_fetch(label: str, fraction: float) -> None:
        if label not in said:
            said.add(label)
            session.err.say(f"{label}.")
        show("Fetching", fraction)

    return on_fetch


@click.command()
@click.option(
    "--fetch",
    type=click.Choice([family.name.lower() for family in FAMILIES], case_sensitive=False),
    multiple=True,
    help="Download these, or mend them if they are damaged.",
)
@with_session
def models(session: Session, fetch: tuple[str, ...]) -> None:
    """Show which base models are on this machine, or fetch them."""
    model_folder = ModelFolder.at(session.workspace.settings().model_dir)
    with session.err.progress() as show:
        for family in (family for family in FAMILIES if family.name.lower() in fetch):
            model_folder.fetch(family, fetch_progress(session, show))
    rows = [
        {
            "name": family.name.lower(),
            "megabytes": family.megabytes,
            "present": model_folder.has(family),
            "repositories": [model.repository for model in family.models],
        }
        for family in FAMILIES
    ]

    def show_table() -> None:
        cells = [
            (
                f.name.lower(),
                f"{f.megabytes:,} MB",
                "yes" if model_folder.has(f) else "no",
                "\n".join(m.repository for m in f.models),
            )
            for f in FAMILIES
        ]
        session.out.table(("Models", "Size", "Here", "From huggingface.co"), cells)
        session.out.say(f"Kept in {model_folder.root}")

    session.finish({"models": rows, "path": model_folder.root}, show_table)
