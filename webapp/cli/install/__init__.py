"""`install`: each module here holds one of its commands, named `command`."""

from importlib import import_module
from pkgutil import iter_modules

import click


@click.group()
def install() -> None:
    """Install a plugin in an agent's host, or the background service."""


for _module in iter_modules(__path__):
    install.add_command(import_module(f"{__name__}.{_module.name}").command, _module.name)
