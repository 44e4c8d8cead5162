"""The kinds that the contract and the fault tests run against."""

from tests.support.kinds import KINDS
from tests.support.markdown_kinds import ClaudeCode, MarkdownFile, OpenClaw
from tests.support.node_kinds import Dsh, McpMemory
from tests.support.rounds import rounds
from webapp import stores

OUTSIDES = KINDS | {"dsh": Dsh, "mcp-memory": McpMemory}
OUTSIDES |= {"markdown": MarkdownFile, "claude-code": ClaudeCode, "openclaw": OpenClaw}
WRITTEN = [kind for kind in OUTSIDES if not stores.KINDS[kind].why_never_written]
ONE_OF_EACH_WRITER = rounds(["mnemon", "context-decay", "hermes"], WRITTEN)
"""For slow tests of what governance does with a writer. Every other kind has a writer like one of these."""
