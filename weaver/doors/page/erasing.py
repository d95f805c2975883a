"""Forgetting from the page: first what would go, then the deed.

Each opens the workspace anew. Both read every file and erasing closes the index, which the other views are using.
"""

from collections.abc import Sequence
from pathlib import Path

from weaver.api import Workspace, parts_of
from weaver.base.redact import redact
from weaver.base.syntax import shorten, squeeze


def preview(root: Path, ids: Sequence[str]) -> dict[str, object]:
    from weaver.keeping import forget

    with Workspace(root) as own:
        found = forget.preview(parts_of(own).private_index, ids, None)
    listed = {
        "facts": [(each.path, each.text) for each in found.facts.values()],
        "entries": [(each.path, f"{each.role}: {each.text}") for each in found.entries.values()],
        "lines": [(path, line) for path, _, line in found.lines],
        "pages": [(each.page, each.name) for each in found.pages],
    }
    return {
        kind: [{"path": path, "text": shorten(squeeze(redact(text)), 240)} for path, text in rows]
        for kind, rows in listed.items()
    }


def erase(root: Path, ids: Sequence[str], *, history: bool) -> dict[str, object]:
    from weaver.keeping import forget

    with Workspace(root) as own:
        return vars(forget.forget(parts_of(own).private_index, ids, None, history=history))
