"""`tool` and `mcp`."""

import json
import sys
from dataclasses import replace
from pathlib import Path

import click

from webapp.cli.session import Session, data_dir_option, on_stores, print_json, store_option
from webapp.errors import Problem
from webapp.governance.recovery import reconcile
from webapp.governance.workspace import Workspace
from webapp.mcp import tools


def _arguments(_context: click.Context, _parameter: click.Parameter, typed: str) -> tools.Arguments:
    try:
        arguments = json.loads(sys.stdin.buffer.read() if typed == "-" else typed.strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise click.BadParameter(f"it is not valid JSON: {error}.") from error
    if not isinstance(arguments, dict):
        raise click.BadParameter('it must be an object, such as {"query": "tea"}.')
    return arguments


@click.command(epilog=f"Tools: {', '.join(tools.TOOLS)}.")
@click.argument("name")
@click.argument("arguments", metavar="[JSON]", default="{}", callback=_arguments)
@on_stores
def tool(session: Session, name: str, arguments: tools.Arguments) -> None:
    """Run one agent tool and print its reply.

    JSON holds the tool's arguments; - reads them from stdin.
    """
    reply = tools.call(replace(session.workspace, via="tool command"), name, arguments)
    print_json(reply)
    sys.exit(1 if "error" in reply or reply.get("refused") else 0)


@click.command()
@data_dir_option
@store_option
def mcp(data_dir: Path | None, store: str | None) -> None:
    """Serve the agent tools over MCP, on stdin and stdout."""
    from webapp.mcp.server import Server  # The SDK takes two seconds to import.

    workspace = Workspace("MCP", data_dir=data_dir, store_key=store)
    try:
        reconcile(workspace)
    except Problem as problem:  # Each call will say so too, where the person can see it.
        click.echo(problem, err=True)
    Server(workspace).run("stdio")
