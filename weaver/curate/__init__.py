"""Every change to the facts: consolidation, edits, review and undo."""
