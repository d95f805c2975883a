"""A disposable SQLite copy of the files, for finding things without reading them all."""
