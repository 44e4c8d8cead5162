"""Printing. Memory text is untrusted: it is never read as markup, and cannot move the cursor (rule 10).

Rich is imported where it is used, since a command that answers in JSON seldom needs it.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from webapp import display
from webapp.decay.credentials import mask, secrets_in
from webapp.text.diff import changed_spans

if TYPE_CHECKING:
    from rich.console import Console
    from rich.text import Text

_PIPED_WIDTH = 160
_GAP, _ROOM_FOR_TEXT = 3, 50
_UNBROKEN = 22  # Ids, dates and store keys must stay whole to be copied.


def plain(value: object, style: str = "") -> "Text":
    from rich.text import Text

    return Text(display.escape(value).replace("\t", " "), style)


class Terminal:
    def __init__(self, stderr: bool = False) -> None:
        stream = sys.stderr if stderr else sys.stdout
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")  # A legacy code page cannot hold every memory.
        self._is_stderr, self._is_piped = stderr, not stream.isatty()

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(
            stderr=self._is_stderr, highlight=False, width=_PIPED_WIDTH if self._is_piped else None
        )

    def say(self, message: str, style: str = "") -> None:
        self.console.print(plain(message, style), soft_wrap=True)

    def indented(self, text: object) -> None:
        """A line with no spaces, such as a path, stays whole to be copied."""
        width = max(self.console.width - 2, 1)
        for whole in plain(text).split():
            for line in whole.wrap(self.console, width, overflow="fold") if " " in whole else [whole]:
                line.rstrip()
                self.console.print(plain("  ") + line, soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """If the last column is a long text with little room beside the others, it goes under them."""
        cells = [[plain("" if cell is None else cell) for cell in row] for row in rows]
        titles = [plain(heading, "bold") for heading in headings]
        *widths, last = (max(cell.cell_len for cell in column) for column in zip(titles, *cells, strict=True))
        room = self.console.width - sum(widths) - _GAP * len(widths)
        if last > _UNBROKEN and room < min(last, _ROOM_FOR_TEXT):
            self._stacked(titles, cells, widths)
        else:
            self._side_by_side(headings, cells)

    def _stacked(self, titles: list["Text"], cells: list[list["Text"]], widths: list[int]) -> None:
        def print_short_cells(row: list["Text"]) -> None:
            for cell, width in zip(row, widths, strict=False):
                cell.pad_right(width - cell.cell_len)
            line = plain(" " * _GAP).join(row[:-1])
            line.rstrip()
            self.console.print(line, soft_wrap=True)

        print_short_cells(titles)
        self.console.rule(style="none")
        for row in cells:
            row[0].stylize("bold")
            print_short_cells(row)
            if row[-1]:
                self.indented(row[-1].plain)

    def _side_by_side(self, headings: Sequence[str], cells: list[list["Text"]]) -> None:
        from rich import box
        from rich.table import Table

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for column, heading in enumerate(headings):
            table.add_column(
                heading, overflow="fold", no_wrap=all(len(row[column]) <= _UNBROKEN for row in cells)
            )
        for row in cells:
            table.add_row(*row)
        self.console.print(table)

    def pair(self, heading: str, old: tuple[str, str], new: tuple[str, str] | None, *notes: str) -> None:
        """A memory and its successor, each given as (id, text), with their secrets masked."""
        from rich.table import Table

        def masked(text: str) -> str:
            return mask(text, *(memory[1] for memory in (old, new) if memory))

        grid = Table.grid(padding=(0, 1))
        grid.add_column(no_wrap=True)
        grid.add_column(overflow="fold")
        grid.add_row(plain(f"  - {old[0][:8]}", "red"), plain(masked(old[1])))
        if new:
            grid.add_row(plain(f"  + {new[0][:8]}", "green"), plain(masked(new[1])))
        for note in filter(None, notes):
            grid.add_row("", plain(masked(note), "yellow"))
        self.say(heading, "bold")
        self.console.print(grid)

    def change(self, heading: str, old: str, new: str) -> None:
        """Two versions of a text, with their secrets masked and the changed words in colour."""
        known = secrets_in([old, new])
        texts = plain(mask(old, known=known)), plain(mask(new, known=known))
        self.say(heading, "bold")
        changes = changed_spans(texts[0].plain, texts[1].plain)
        for sign, colour, text, spans in zip("-+", ("red", "green"), texts, changes, strict=True):
            for span in spans:
                text.stylize(f"bold {colour}", *span)
            for line in text.split():
                self.console.print(plain(f"  {sign} ", colour) + line, soft_wrap=True)

    @contextmanager
    def progress(self) -> Iterator[Callable[[str, float], None]]:
        """A bar that shows on a terminal only."""
        if self._is_piped:
            yield lambda label, fraction: None
            return
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

        columns = (TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn())
        with Progress(*columns, console=self.console, transient=True) as bar:
            task = bar.add_task("", total=1)
            yield lambda label, fraction: bar.update(task, description=plain(label).plain, completed=fraction)
