"""The `mnemon-gc` command."""

from importlib import import_module

import click

from webapp import __version__

# Each command's module and summary. The summaries are here so that --help need not import the commands.
_COMMANDS = {
    "serve": ("serve", "Start the dashboard and the scheduled inspections."),
    "link": ("serve", "Print the dashboard's address."),
    "stores": ("stores", "List the stores in use, and those found."),
    "add": ("stores", "Start reading another agent's memory."),
    "remove": ("stores", "Stop reading an added store."),
    "list": ("browse", "List live memories."),
    "inspect": ("inspect", "Find outdated memories. Changes no store."),
    "reports": ("inspect", "List saved reports, or show one."),
    "mark": ("decide", "Record that a memory is superseded."),
    "retire": ("decide", "Record that a memory is no longer true."),
    "unmark": ("decide", "Take a mark or a retirement back."),
    "dismiss": ("decide", "Keep both memories of a finding."),
    "keep": ("decide", "Keep flagged memories as they are."),
    "correct": ("edit", "Replace a memory's text, after asking."),
    "lift": ("edit", "Take away a store's own immunity, after asking."),
    "protect": ("decide", "Make memories immune."),
    "unprotect": ("decide", "Take a protection back."),
    "purge-superseded": ("purge", "Soft-delete marked memories, after asking."),
    "restore": ("trash", "Undo a purge, a correction or a lift."),
    "trash": ("trash", "List what can be restored."),
    "erase": ("trash", "Remove a text from our files for good."),
    "moves": ("moves", "Say whether a store has moved."),
    "log": ("browse", "Show what was done."),
    "settings": ("settings", "Show or change the settings."),
    "models": ("models", "Show or fetch the base models."),
    "tool": ("agents", "Run one agent tool."),
    "mcp": ("agents", "Serve the agent tools over MCP."),
    "install": ("install", "Install a host's plugin, or the service."),
}


class _Commands(click.Group):
    """Imports a command only when it is asked for, so that `list` does not wait for Flask."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _COMMANDS:
            return None
        members = vars(import_module(f"{__name__}.{_COMMANDS[cmd_name][0]}")).values()
        return next(
            member for member in members if isinstance(member, click.Command) and member.name == cmd_name
        )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mnemon-gc")
def main() -> None:
    """Find the memories that an agent has outgrown, and delete only what you confirm.

    Exit status: 0 done, 1 something was refused or failed (the rest is done), 2 wrong usage.
    """
