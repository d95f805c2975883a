"""The formats on disk: logs, facts, the rendered block, the ledger and git."""
