"""The `mnemon-gc` command."""

from importlib import import_module

import click

from webapp import __version__

_MODULES = {
    "serve": "serve",
    "link": "serve",
    "stores": "browse",
    "list": "browse",
    "inspect": "inspect",
    "reports": "inspect",
    "mark": "decide",
    "unmark": "decide",
    "dismiss": "decide",
    "protect": "decide",
    "unprotect": "decide",
    "purge-superseded": "purge",
    "restore": "trash",
    "trash": "trash",
    "erase": "trash",
    "log": "browse",
    "settings": "settings",
    "models": "models",
    "install": "install",
}


class _Commands(click.Group):
    """Imports a command only when it is asked for, so that `list` does not wait for Flask or NumPy."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        members = vars(import_module(f"{__name__}.{_MODULES[cmd_name]}")).values()
        return next(
            member for member in members if isinstance(member, click.Command) and member.name == cmd_name
        )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="mnemon-gc")
def main() -> None:
    """Find the memories that an agent has outgrown, and delete only what you confirm.

    Exit status: 0 done, 1 something was refused or failed (the rest is done), 2 wrong usage.
    """
