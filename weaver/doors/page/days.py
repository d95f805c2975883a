"""Days: one day's log with the facts made of it, and how much was said on each day."""

from collections import defaultdict
from datetime import date

from weaver.base.errors import WeaverError
from weaver.index import catalog
from weaver.index.index import Index
from weaver.index.schema import ROW_BITS
from weaver.store.logs import Entry
from weaver.workspace.scope import Scope

# Files first, so that only their rows are read. Write `+u.part`, or SQLite builds an index of every row instead.
UNITS_BY_FILE = f"files p CROSS JOIN units u ON u.row BETWEEN p.id << {ROW_BITS} AND (p.id + 1 << {ROW_BITS}) - 1"
_LOGS = "p.kind = 'log' AND p.grp = ?"


def checked_day(text: str) -> str:
    try:
        return date.fromisoformat(text).isoformat()
    except ValueError:
        raise WeaverError(f"{text!r} is not a day. Write it like 2026-10-03.") from None


def groups(index: Index) -> list[str]:
    return [name for (name,) in index.db.execute("SELECT DISTINCT grp FROM files WHERE grp != '' ORDER BY 1")]


def activity(index: Index, first: str, last: str, *, scope: Scope) -> dict[str, object]:
    """For each day with a log: how many entries it has, and how many facts were last said on it."""
    span = (checked_day(first), checked_day(last))
    sql = f"""SELECT p.day, count(*) FROM {UNITS_BY_FILE}
        WHERE {_LOGS} AND p.day BETWEEN ? AND ? AND +u.part = 0 GROUP BY 1"""
    said = index.db.execute(sql, (scope.group, *span)).fetchall()
    sql = "SELECT day, count(*) FROM facts WHERE current IN (0, 1) AND day BETWEEN ? AND ? GROUP BY 1"
    learned = dict(index.db.execute(sql, span)) if scope.private else {}
    return {
        "days": {day: {"entries": entries, "facts": learned.get(day, 0)} for day, entries in said},
        "earliest": _nearest(index, scope, "min", ">", ""),
    }


def _nearest(index: Index, scope: Scope, pick: str, side: str, day: str) -> str | None:
    sql = f"SELECT {pick}(day) FROM files p WHERE {_LOGS} AND day {side} ?"
    found: str | None = index.db.execute(sql, (scope.group, day)).fetchone()[0]
    return found


def log(index: Index, day: str, *, scope: Scope) -> dict[str, object]:
    """With no `day`, the latest that has a log."""
    today = index.home.today()
    day = checked_day(day) if day else _nearest(index, scope, "max", "<=", today) or today
    sql = f"""SELECT u.row IN (SELECT row FROM pending), {catalog.ENTRY_COLUMNS}
        FROM {UNITS_BY_FILE}
        WHERE {_LOGS} AND p.day = ? AND +u.part = 0 ORDER BY p.path, u.row"""
    rows = [(bool(row[0]), Entry(*row[1:])) for row in index.db.execute(sql, (scope.group, day))]
    became = _facts_made(index, day) if scope.private else {}
    return {
        "day": day,
        "today": today,
        "entries": [{"entry": e, "unread": unread, "facts": became.get((e.path, e.line), [])} for unread, e in rows],
        "before": _nearest(index, scope, "max", "<", day),
        "after": _nearest(index, scope, "min", ">", day),
        "groups": groups(index),
    }


def _facts_made(index: Index, day: str) -> dict[tuple[str, int], list[object]]:
    """By the link's day and not by the entry's id, since a hand-written note's id changes when it is edited."""
    found = defaultdict[tuple[str, int], list[object]](list)
    for fact in catalog.facts_where(index, "instr(f.raw, ?)", f"[{day}]("):
        for each in catalog.evidence(index, fact):
            made = {"id": fact.id, "text": fact.text, "current": fact.current, "quote": each.quote}
            found[each.entry.path, each.entry.line].append(made)
    return found
