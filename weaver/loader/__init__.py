"""Files into a system prompt."""
