"""Log entries into proposed facts. Nothing here writes a file."""
