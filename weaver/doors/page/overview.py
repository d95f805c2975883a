"""Home: what was learned lately, what waits, and how things stand. Only `examined` is slow or calls a model."""

from collections.abc import Sequence

from weaver.api import Workspace, parts_of
from weaver.base.redact import redact
from weaver.doors.connect import with_hooks
from weaver.doors.status import status
from weaver.index import catalog
from weaver.index.index import Index
from weaver.parts import Parts
from weaver.recall.items import Item
from weaver.recall.reading import item_of
from weaver.store.facts import Fact
from weaver.workspace import profile

LATELY = 8
COMING_UP = 5


def standing(index: Index, facts: Sequence[Fact]) -> list[Item]:
    return [item_of(index, fact) for fact in catalog.standing(index, facts) if fact.current]


def overview(parts: Parts) -> dict[str, object]:
    home = parts.home

    def read(index: Index) -> dict[str, object]:
        lately = catalog.facts_where(index, "f.current = 1 ORDER BY f.day DESC, f.row DESC LIMIT ?", 4 * LATELY)
        coming = catalog.facts_where(
            index, "f.current = 1 AND f.about >= ? ORDER BY f.about LIMIT ?", home.today(), COMING_UP
        )
        about = {fact.id: fact.on for fact in coming}
        sql = "SELECT count(DISTINCT day) FROM files WHERE kind = 'log' AND grp = ''"
        return {
            "lately": standing(index, lately)[:LATELY],
            "coming": [{"on": about[item.id], "fact": item} for item in standing(index, coming)],
            "days": index.db.execute(sql).fetchone()[0],
            "topics": index.db.execute("SELECT count(*) FROM topics").fetchone()[0],
        }

    owner = profile.name_in(redact(home.read(home.locate("USER")).text).split("\n"))
    return parts.read(read) | {"owner": owner, "today": home.today(), "status": status(parts)}


def examined(workspace: Workspace, *, fix: bool) -> dict[str, object]:
    """What `weaver doctor` finds."""
    from weaver.keeping.doctor import examine

    # With an index of its own, so that the other views need not wait for it.
    with Workspace(workspace.path) as own:
        found = examine(parts_of(own), with_hooks(own.path))
        if mends := [each.mend for each in found if each.mend and fix]:
            for mend in mends:
                mend()
            found = examine(parts_of(own), with_hooks(own.path))
    return {"findings": found}
