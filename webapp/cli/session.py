"""What the commands share: common options, output as text or JSON, and the exit status."""

import codecs
import functools
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NoReturn, TypeVar

import click

from webapp import display, files
from webapp.cli.refusals import Refusals, Subject
from webapp.cli.terminal import Terminal
from webapp.domain import Refusal
from webapp.errors import Problem
from webapp.governance.actions.outcome import Outcome
from webapp.governance.recovery import reconcile
from webapp.governance.store_state import StoredMemory
from webapp.governance.workspace import Workspace
from webapp.settings.typed import unquote

Found = TypeVar("Found")
Command = Callable[..., None]


@dataclass
class Session:
    workspace: Workspace
    as_json: bool
    err: Terminal = field(default_factory=lambda: Terminal(stderr=True))

    def __post_init__(self) -> None:
        # With --json, stdout holds one document, and what a person must read goes to stderr.
        self.out = self.err if self.as_json else Terminal()
        self.refusals = Refusals(self.err)

    def finish(
        self,
        document: dict[str, Any],
        show: Callable[[], None],
        problems: Sequence[str] = (),
        status: int = 0,
        refused: Sequence[Refusal] = (),
    ) -> NoReturn:
        if self.as_json:
            print_json(document)
        else:
            show()
        for problem in problems:
            self.err.say(problem, "red")
        self.refusals.tell(refused)
        sys.exit(1 if problems or refused else status)

    def finish_action(
        self,
        key: str,
        outcome: Outcome,
        message: str,
        /,
        errors: Sequence[str] = (),
        notes: Sequence[str] = (),
        **more: object,
    ) -> NoReturn:
        """`message` has a `{}` for the number of memories. `notes` have been shown already."""
        notes = [*notes, *outcome.notes]
        errors = [*errors, *["Interrupted. The rest was left as it is."] * outcome.is_interrupted]
        refused = [asdict(refusal) for refusal in outcome.refused]

        def show() -> None:
            said = message.replace("{}", display.count(len(outcome.done), "memory"))
            self.out.say("Nothing was changed." if "{}" in message and not outcome.done else said)
            for note in outcome.notes:
                self.out.say(note, "yellow")

        self.finish(
            {**more, key: outcome.done, "refused": refused, "errors": errors, "notes": notes},
            show,
            errors,
            refused=outcome.refused,
        )

    def memories(
        self, ids: Sequence[str], find: Callable[[str], StoredMemory]
    ) -> tuple[list[StoredMemory], Outcome]:
        """`each_found` for live memories, which any refusal can then name."""
        found, unknown = each_found(ids, find)
        self.refusals.may_concern(map(Subject.of, found))
        return found, unknown

    def confirm(self, question: str) -> bool:
        """With no terminal there is nobody to ask, and piped input is not a person's answer."""
        if not (sys.stdin and sys.stdin.isatty()):
            return False
        try:
            return click.confirm(question, err=True)
        except click.Abort:
            return False

    @contextmanager
    def steps(self, label: str, total: int) -> Iterator[Callable[[], None]]:
        with self.err.progress() as show:
            done = iter(range(1, total + 1))
            yield lambda: show(label, next(done) / total)


def each_found(ids: Sequence[str], find: Callable[[str], Found]) -> tuple[list[Found], Outcome]:
    """What the ids name, and a refusal for each that names nothing."""
    found, unknown = [], Outcome()
    for typed in dict.fromkeys(ids):
        with unknown.attempt(typed):
            found.append(find(typed))
    return found, unknown


def print_json(document: object) -> None:
    """Other scripts stay readable in UTF-8. In a legacy code page they are escaped, so that none is lost."""
    is_utf8 = codecs.lookup(sys.stdout.encoding or "ascii").name == "utf-8"
    encode = display.to_json if is_utf8 else json.dumps
    click.echo(encode(document, indent=2, default=_json_value))


def _json_value(value: Any) -> str:
    return str(value.isoformat(timespec="seconds") if hasattr(value, "isoformat") else value)


def folder(_context: click.Context, _option: click.Parameter, typed: str | None) -> Path | None:
    if typed is not None and not unquote(typed):
        # An unset shell variable must not quietly send a purge to the default data dir.
        raise click.BadParameter("it is empty.")
    return files.user_path(unquote(typed)) if typed else None


data_dir_option = click.option("--data-dir", metavar="DIR", callback=folder, help="Mnemon's data dir.")
store_option = click.option("--store", metavar="KEY", help="Only this store, such as mnemon:default or work.")

yes_option = click.option("--yes", "-y", is_flag=True, help="Confirm without being asked.")
reveal_option = click.option(
    "--reveal", is_flag=True, help="Show passwords and keys, which are otherwise masked."
)


def with_session(command: Command) -> Command:
    """Adds --json, passes a Session first, and reports a Problem without a traceback."""

    @click.option("--json", "as_json", is_flag=True, help="Print one JSON document.")
    @functools.wraps(command)
    def run(as_json: bool, data_dir: Path | None = None, store: str | None = None, **arguments: Any) -> None:
        session = Session(Workspace("command line", data_dir=data_dir, store_key=store), as_json)
        try:
            reconcile(session.workspace)
            for notice in session.workspace.notices():
                session.err.say(notice, "yellow")
            command(session, **arguments)
        except Problem as problem:
            session.finish({"error": str(problem)}, lambda: None, [f"Error: {problem}"])

    return run


def on_stores(command: Command) -> Command:
    return data_dir_option(store_option(with_session(command)))
