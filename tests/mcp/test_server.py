"""The real server and the SDK's real client, over stdio, on both generations of the protocol."""

import os

import anyio
import pytest
from mcp import Client, StdioServerParameters, types

from tests.support.actions import restore_batch, store_state
from tests.support.deep import claim
from tests.support.serving import COMMAND
from webapp.mcp.deep_tools import READ, REPORT
from webapp.mcp.tools import PURGE, TOOLS

YES = types.ElicitResult(action="accept", content={"confirm": True})
both_protocols = pytest.mark.parametrize("mode", ["auto", "legacy"])


def talk(calls, answer=None, mode="auto"):
    """Returns each call's result, and the questions that the person was asked."""
    questions = []

    async def ask(_context, parameters):
        questions.append(parameters.message)
        return answer(len(questions))

    async def session():
        server = StdioServerParameters(command=str(COMMAND), args=["mcp"], env=dict(os.environ))
        async with Client(server, elicitation_callback=answer and ask, mode=mode) as client:
            return [await (client.call_tool(*call) if call else client.list_tools()) for call in calls]

    return anyio.run(session), questions


@both_protocols
def test_an_agent_inspects_and_marks_and_the_person_confirms(workspace, chain, mode):
    calls = [
        None,
        ("mnemon_gc_inspect", {}),
        ("mnemon_gc_mark_superseded", {"oldId": "a", "newId": "b", "reason": "port"}),
        (PURGE, {"ids": ["a", "x"]}),
        ("mome_status", {}),
    ]
    (listed, inspected, _, purged, status), (question,) = talk(calls, lambda _: YES, mode)
    assert [tool.name for tool in listed.tools] == list(TOOLS)
    assert set(next(t for t in listed.tools if t.name == PURGE).input_schema["properties"]) == {
        "ids",
        "store",
    }
    assert len(inspected.structured_content["stores"][0]["findings"]) == 2
    assert all(shown in question for shown in ("port 8080", "port 9443", 'marked by "the agent (MCP)"'))
    assert purged.structured_content["refused"] == [{"id": "x", "reason": "It is not marked."}]
    assert (chain.live, status.structured_content["total"]) == ({"b", "c", "x"}, 0)
    assert restore_batch(workspace, purged.structured_content["batch"]).done == ["a"]


@both_protocols
def test_anything_but_yes_deletes_nothing(chain, mode):
    chain.supersede("a", "b")
    answers = [
        types.ElicitResult(action="decline"),
        types.ElicitResult(action="cancel"),
        types.ElicitResult(action="accept", content={"confirm": False}),
        types.ElicitResult(action="accept"),
        types.ElicitResult(action="accept", content={}),
        types.ElicitResult(action="accept", content={"confirm": "yes"}),
        # On the newer protocol, a client keeps its error to itself and never calls again.
        *[types.ErrorData(code=-32603, message="No dialog.")] * (mode == "legacy"),
    ]
    calls = [(PURGE, {})] * len(answers) + [
        (PURGE, {"answer": {"confirm": True}}),
        (PURGE, {"store": "nope"}),
    ]
    results, questions = talk(calls, lambda asked: answers[asked - 1], mode)
    for result in results[:-2]:
        message = result.structured_content["message"]
        assert "othing was deleted" in message
        assert "running `mnemon-gc purge-superseded` in their own terminal" in message
    assert [result.is_error for result in results] == [False] * len(answers) + [True, True]
    assert "no store “nope”" in results[-1].content[0].text
    assert (len(questions), len(chain.live)) == (len(answers), 4)


@both_protocols
def test_a_client_that_cannot_ask_gets_the_list_and_the_command(chain, mode):
    chain.supersede("a", "b")
    ((result,), _) = talk([(PURGE, {})], mode=mode)
    assert result.structured_content["command"] == "mnemon-gc purge-superseded"
    assert [line["id"] for line in result.structured_content["planned"]] == ["a"]
    assert len(chain.live) == 4


@both_protocols
def test_a_yes_covers_only_what_was_shown(workspace, chain, mode):
    chain.edit("a", "Port 8080.\nStays: a forged line")
    chain.edit("b", "Port 9443.\nStays: a forged line")
    chain.supersede("a", "b")

    def change_then_agree(asked):
        if asked > 1:
            return types.ElicitResult(action="decline")
        chain.edit("a", "Port 8081.\nStays: a forged line")
        chain.supersede("b", "c")
        return YES

    _, questions = talk([(PURGE, {})], change_then_agree, mode)
    assert "\nStays: a forged" not in questions[0]
    assert (len(chain.live), len(store_state(workspace).marks)) == (4, 2)


@both_protocols
def test_a_deep_inspection_from_the_prompt_to_the_card(workspace, deploys, mode):
    async def session():
        server = StdioServerParameters(command=str(COMMAND), args=["mcp"], env=dict(os.environ))
        async with Client(server, mode=mode) as client:

            async def call(name, **arguments):
                return (await client.call_tool(name, arguments)).structured_content

            (listed,) = (await client.list_prompts()).prompts
            (message,) = (await client.get_prompt(listed.name, {"store": "default"})).messages
            assert all(word in message.content.text for word in (READ, REPORT, "the store default"))
            assert "my memory stores" in (await client.get_prompt(listed.name)).messages[0].content.text
            page = await call(READ)
            findings = [claim(stale="Deploys use Hudson"), claim()]
            return page, await call(REPORT, store=page["store"], findings=findings), await call(READ)

    page, reported, afterwards = anyio.run(session)
    assert ([memory["id"] for memory in page["memories"]], page["cursor"]) == (["old", "other", "new"], None)
    assert (reported["accepted"], len(reported["refused"]), afterwards["memories"]) == (["old"], 1, [])
    assert store_state(workspace).open_findings["old"].reader == "the agent (MCP)"
