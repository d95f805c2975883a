"""Files, text and secrets. Nothing here knows what a workspace is."""
