"""The agent tools, which both the MCP server and `mnemon-gc tool` offer."""
