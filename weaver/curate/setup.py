"""`weaver init`: the files, the repository and its first commit."""

import os

from weaver.base.notices import warn
from weaver.store import git
from weaver.workspace.create import create
from weaver.workspace.home import CONTRACT_FILES, Home


def initialise(path: str | os.PathLike[str] | None) -> tuple[Home, list[str]]:
    """The workspace, and the files that were added to it."""
    home, added = create(path)
    with home.lock("facts"):
        is_new = not (home.root / ".git").exists()
        try:
            git.create(home)
        except git.GitFailed as error:
            warn(f"The workspace has no history: git could not create a repository ({error}).")
        if added or is_new:
            git.commit(home, "Start the memory\n", [home.locate(name) for name in CONTRACT_FILES])
    return home, added
