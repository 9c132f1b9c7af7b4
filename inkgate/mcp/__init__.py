"""The MCP server: what a coding agent may do with a book. It can ask and answer, and can decide nothing."""
