"""Laying out a new workspace, or completing one, without touching a file that is there."""

import os
from pathlib import Path

from weaver.base import files
from weaver.base.shipped import shipped
from weaver.workspace.home import CONTRACT_FILES, Home, is_flat, open_home, root_of

_GIT_FILES = {".gitattributes": "templates/git/attributes", ".gitignore": "templates/git/ignore"}


def create(path: str | os.PathLike[str] | None) -> tuple[Home, list[str]]:
    """The workspace, and the files that were added to it."""
    root = root_of(path)
    try:
        root.mkdir(parents=True, exist_ok=True)
        root.chmod(0o700)
    except OSError as error:
        raise files.unwritable(root, error) from error
    wanted = {}
    # What an owner or a first run deleted stays deleted. weaver.toml comes last, and marks the layout as done.
    if not (root / "weaver.toml").exists() and not is_flat(root):
        names = [f"agent/{name}.md" for name in CONTRACT_FILES] + ["memory/MEMORY.md", "memory/README.md"]
        wanted = {name: name for name in names}
    wanted |= _GIT_FILES | {"weaver.toml": "templates/weaver.toml"}
    added = [name for name, source in wanted.items() if _add(root / name, shipped(source))]
    return open_home(root), added


def _add(path: Path, text: str) -> bool:
    if os.path.lexists(path):
        return False
    files.replace(path, text.encode(), expected=None)
    return True
