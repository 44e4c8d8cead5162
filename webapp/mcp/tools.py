"""The agent tools, as both the MCP server and `mnemon-gc tool` offer them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

from webapp.errors import Problem, Refused
from webapp.experts import tools as mome
from webapp.governance.actions import decide
from webapp.governance.all_stores import read_stores
from webapp.governance.inspection.claims import MOST_AT_ONCE, READER_FLAGS, VERDICTS
from webapp.governance.queries import experts, review
from webapp.governance.workspace import Workspace
from webapp.mcp import deep_tools, inspect_tool, purge_tool

Arguments = Mapping[str, Any]
Reply = dict[str, Any]
PURGE = "mnemon_gc_purge_superseded"
_STORE = {"type": "string", "description": "A store's key, such as mnemon:default. Leave it out for all."}
_REASON = {"type": "string", "description": "One short sentence that a person can check."}
_CORRECTION = {"type": "string", "description": "The whole old text, with only the outdated words mended."}
_EXACTLY = "Copy it exactly. Only the verdict compatible needs none."


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: dict[str, Any]
    run: Callable[[Workspace, Arguments], Reply]
    is_read_only: bool = False
    checks_items: bool = False
    """Whether it refuses a faulty item of a list by itself, so that the others are not lost with it."""


def _object(*required: str, **properties: object) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(required),
        "additionalProperties": False,
    }


def _text(description: str, longest: int = 200) -> dict[str, Any]:
    return {"type": "string", "description": description, "maxLength": longest}


def _list_of(*required: str, **properties: object) -> dict[str, Any]:
    return {"type": "array", "items": _object(*required, **properties), "maxItems": MOST_AT_ONCE}


def _mark(workspace: Workspace, arguments: Arguments) -> Reply:
    pair = review.find_pair(
        read_stores(workspace), arguments["oldId"], arguments["newId"], arguments.get("reason", "")
    )
    outcome = decide.mark_as_agent(workspace, pair)
    if outcome.refused:
        raise Refused(outcome.refused[0].reason)
    return {
        "marked": outcome.done,
        "refused": [],
        "store": pair.state.store.key,
        "notes": outcome.notes,
        "message": "Marked, as your decision. Nothing is deleted until the person confirms a purge.",
    }


def _mome(name: str) -> Callable[[Workspace, Arguments], Reply]:
    return lambda workspace, arguments: mome.call(experts.engine(workspace), name, dict(arguments))


_GOVERNING = (
    Tool(
        "mnemon_gc_inspect",
        "Find memories that a newer memory has superseded. Changes no store. Returns each store's tiers, the "
        "surest findings with both texts, doubtful pairs for you to judge, and flags on memories that may be "
        "stale with no successor.",
        _object(store=_STORE),
        lambda workspace, arguments: inspect_tool.inspect(workspace),
        is_read_only=True,
    ),
    Tool(
        "mnemon_gc_mark_superseded",
        "Record that one memory is superseded by a newer one in the same store. Deletes nothing. The person "
        "sees it as your mark, with your reason.",
        _object(
            "oldId",
            "newId",
            oldId=_text("The id of the memory that is no longer true."),
            newId=_text("The id of the memory that replaces it."),
            reason=_text("What changed, in a few words that a person can check.", 2000),
            store=_STORE,
        ),
        _mark,
    ),
    Tool(
        PURGE,
        "Ask the person to confirm a purge of marked memories, which they can undo. You cannot confirm for "
        "them. Where they cannot be asked from here, it deletes nothing and says where they can confirm.",
        _object(
            ids={
                "type": "array",
                "items": _text("A marked memory's id."),
                "maxItems": 1000,
                "description": "Leave it out for all marked memories.",
            },
            store=_STORE,
        ),
        lambda workspace, arguments: purge_tool.unconfirmed(
            purge_tool.propose(workspace, arguments.get("ids"))
        ),
    ),
    Tool(
        deep_tools.READ,
        "Start or continue a deep inspection, in which you read a store yourself to find what is outdated. "
        "Returns instructions, a page of memories and the next cursor. Changes no store.",
        _object(
            store=_text("A store's key. Leave it out for the first store that has unread memories."),
            cursor=_text("From the previous page. Leave it out to start."),
            reread={"type": "boolean", "description": "Start over, with memories that were read before too."},
        ),
        deep_tools.read_store,
        is_read_only=True,
    ),
    Tool(
        deep_tools.REPORT,
        f"Report what you found in the pages of {deep_tools.READ}, even if that is nothing. Each claim is "
        "checked against the texts, and then shown to the person. Marks and deletes nothing.",
        _object(
            store=_text("The key of the store that you read."),
            findings=_list_of(
                "oldId",
                "newId",
                "verdict",
                "reason",
                oldId=_text("The id of the outdated memory."),
                newId=_text("The id of the memory that shows it."),
                verdict={"type": "string", "enum": list(map(str, VERDICTS))},
                stale={"type": "string", "description": f"The outdated phrase of the old text. {_EXACTLY}"},
                evidence={
                    "type": "string",
                    "description": f"The phrase of the new text that shows it. {_EXACTLY}",
                },
                reason=_REASON,
                correction=_CORRECTION,
            ),
            flags=_list_of(
                "id",
                "kind",
                "reason",
                id=_text("The id of a memory that is stale with no successor."),
                kind={"type": "string", "enum": list(READER_FLAGS)},
                reason=_REASON,
                correction=_CORRECTION,
            ),
            model=_text("The name of your model, which is shown with your claims.", 60),
        ),
        deep_tools.report_findings,
        checks_items=True,
    ),
)
TOOLS = {tool.name: tool for tool in _GOVERNING} | {
    schema["name"]: Tool(**schema, run=_mome(schema["name"]), is_read_only=schema["name"] == "mome_status")
    for schema in mome.SCHEMAS
}


def checked(name: str, arguments: Arguments) -> Arguments:
    """Models send null for an argument that they mean to leave out."""
    given = {key: value for key, value in arguments.items() if value is not None}
    errors = Draft202012Validator(TOOLS[name].parameters).iter_errors(given)
    if error := best_match(e for e in errors if len(e.path) < 2 or not TOOLS[name].checks_items):
        is_too_many = error.validator == "maxItems"  # Its own message starts with the whole list.
        cause = f"give at most {error.validator_value} at a time." if is_too_many else error.message[:300]
        raise Refused(f"{'.'.join(map(str, error.path)) or name}: {cause}")
    return given


def call(workspace: Workspace, name: str, arguments: Arguments) -> Reply:
    """A failure is a reply with `error`."""
    try:
        if name not in TOOLS:
            raise Refused(f"Unknown tool: {name}. The tools are {', '.join(TOOLS)}.")
        if TOOLS[name] in _GOVERNING:  # MoME's tools check their own arguments, as the original does.
            arguments = checked(name, arguments)
            workspace = workspace.narrowed(arguments.get("store"))
        return TOOLS[name].run(workspace, arguments)
    except Problem as problem:
        return {"error": str(problem)}
