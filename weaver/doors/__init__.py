"""The ways in for other agents: hooks, MCP, HTTP and the page."""
