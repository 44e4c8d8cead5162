"""The MCP memory server writes, we change its file, and the same running server reads and writes on."""

import pytest

from tests.support.actions import correct, restore_batch
from tests.support.markdown import holding, purge_holding
from tests.support.node_kinds import entity
from webapp.governance.actions import add_stores

KIM = ["Lives in Porto", 'Drinks "green" tea\u2028daily 🙂', "Moved to Ghent"]


class Server:
    def __init__(self, ask, path):
        self.ask, self.path = ask, path
        client = {"name": "test", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)

    def request(self, method, **params):
        return self.ask({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})["result"]

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=tool, arguments=arguments)
        assert not result.get("isError"), result
        return result["structuredContent"]

    @property
    def observations(self):
        return [(each["name"], each["observations"]) for each in self.call("read_graph")["entities"]]


@pytest.fixture
def server(start_node, packages, tmp_path, workspace):
    path, program = tmp_path / "people.json", "node_modules/@modelcontextprotocol/server-memory/dist/index.js"
    server = Server(start_node(packages / program, MEMORY_FILE_PATH=str(path)), path)
    server.call("create_entities", entities=[entity("Kim", *KIM), entity("Bo", "Lives in Oslo")])
    server.call("create_relations", relations=[{"from": "Kim", "to": "Bo", "relationType": "knows"}])
    assert add_stores.add(workspace, [path]).done == ["mcp-memory:people"]
    return server


def test_each_change_is_what_the_server_would_write_and_its_undo_is_exact(workspace, server):
    before = server.path.read_bytes()
    batches = [
        purge_holding(workspace, "Porto", "Oslo"),
        correct(workspace, holding(workspace, "tea").id, "Drinks 咖啡\nat nine").batch,
    ]
    assert server.observations == [("Kim", ["Drinks 咖啡\nat nine", "Moved to Ghent"]), ("Bo", [])]
    ours = server.path.read_bytes()
    server.call("delete_relations", relations=[])  # Writes the whole file anew.
    assert server.path.read_bytes() == ours
    for batch in reversed(batches):
        restore_batch(workspace, batch)
    assert server.path.read_bytes() == before


def test_a_restore_finds_its_place_after_the_server_wrote_on(workspace, server):
    batch = purge_holding(workspace, "tea", "Oslo")
    server.call("add_observations", observations=[{"entityName": "Kim", "contents": ["Plays chess"]}])
    server.call("delete_entities", entityNames=["Bo"])
    server.call("create_entities", entities=[entity("Cy", "Is new")])
    assert restore_batch(workspace, batch).refused == []
    server.call("add_observations", observations=[{"entityName": "Bo", "contents": ["Is back"]}])
    assert server.observations == [
        ("Kim", [*KIM, "Plays chess"]),
        ("Bo", ["Lives in Oslo", "Is back"]),
        ("Cy", ["Is new"]),
    ]
