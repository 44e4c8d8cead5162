"""Front ends for agents: their tools, the MCP server, and the plugins that we install in their hosts."""
