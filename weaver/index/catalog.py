"""Entries, facts, topics and the ledger, looked up in the index."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from weaver.base.syntax import digest
from weaver.base.words import gist, is_unspaced
from weaver.index.index import Index
from weaver.index.schema import ROW_BITS
from weaver.store import block, facts, sources
from weaver.store.facts import Cite, Fact, Relation
from weaver.store.ledger import Record
from weaver.store.logs import Entry
from weaver.store.pages import Topic
from weaver.store.sources import Evidence

ENTRY_COLUMNS = (
    "u.id, u.day, u.time, u.role, u.conversation, coalesce(u.whole, u.text), p.path, u.line, u.speaker, u.heading"
)
UNITS = f"units u JOIN files p ON p.id = u.row >> {ROW_BITS}"
_IN_FILE = f"u.row BETWEEN p.id << {ROW_BITS} AND (p.id + 1 << {ROW_BITS}) - 1"
IN_LIST = "IN (SELECT value FROM json_each(?))"


def entries(index: Index, where: str, *args: object) -> list[Entry]:
    sql = f"SELECT {ENTRY_COLUMNS} FROM {UNITS} WHERE +u.kind = 'entry' AND +u.part = 0 AND {where}"
    return [Entry(*row) for row in index.db.execute(sql, args)]


def entries_on(index: Index, day: str) -> list[Entry]:
    """The private entries of one day, in the order written."""
    sql = (
        f"SELECT {ENTRY_COLUMNS} FROM files p CROSS JOIN units u ON {_IN_FILE} WHERE p.day = ? AND p.grp = '' "
        "AND +u.part = 0"
    )
    return [Entry(*row) for row in index.db.execute(f"{sql} ORDER BY p.path, u.row", (day,))]


def unread(index: Index) -> list[Entry]:
    """Entries minus the ledger."""
    return entries(index, "u.row IN (SELECT row FROM pending)")


def unread_tokens(index: Index) -> set[str]:
    return {token for (token,) in index.db.execute("SELECT token FROM pending")}


def read_only_by_rules(index: Index) -> list[Entry]:
    return entries(
        index, "u.token != '' AND NOT EXISTS (SELECT 1 FROM reads WHERE token = u.token AND reader != 'rules')"
    )


def cited(index: Index, cite: Cite) -> list[Entry]:
    return entries(index, "u.id = ? AND p.grp = '' ORDER BY u.day != ?", cite.entry, cite.day) or entries_on(
        index, cite.day
    )


def evidence(index: Index, fact: Fact) -> list[Evidence]:
    return sources.evidence(fact, lambda cite: cited(index, cite))


def standing(index: Index, found: Iterable[Fact]) -> list[Fact]:
    """Without the facts whose source words are gone."""
    return [fact for fact in found if sources.stands(fact, evidence(index, fact))]


def facts_where(index: Index, where: str, *args: object) -> list[Fact]:
    """Facts as their owner left them: an edit in a rendered block counts before it reaches the page."""
    sql = f"SELECT f.raw, p.path, u.line FROM facts f JOIN {UNITS} WHERE u.row = f.row AND {where}"
    return as_edited(index, [facts.read(*row) for row in index.db.execute(sql, args)])


def as_edited(index: Index, found: Sequence[Fact | None]) -> list[Fact]:
    sql = "SELECT id, markup, rendered FROM edits"
    edits = index.remembered("edits", lambda: {row[0]: row[1:] for row in index.db.execute(sql)}) if found else {}
    return list({f.id: _edited(f, *edits[f.id]) if f.id in edits else f for f in found if f}.values())


def _edited(fact: Fact, markup: str | None, rendered: str) -> Fact:
    if markup is None:
        return replace(fact, struck=True)
    return facts.reworded(fact, markup) if block.mark_of(block.display(fact)) == rendered else fact


def facts_by_id(index: Index, ids: Iterable[str]) -> list[Fact]:
    return facts_where(index, f"f.id {IN_LIST}", json.dumps(list(ids)))


def fact(index: Index, fact_id: str) -> Fact | None:
    return next(iter(facts_where(index, "f.id = ?", fact_id)), None)


def facts_citing(index: Index, entry_id: str) -> list[Fact]:
    return facts_where(index, "f.row IN (SELECT row FROM cites WHERE entry = ?)", entry_id)


def facts_saying(index: Index, text: str) -> list[Fact]:
    return facts_where(index, "f.gist = ?", digest(gist(text)))


def facts_about(index: Index, topic: str, most: int = -1) -> list[Fact]:
    """Newest first, from its page and from facts that link to it."""
    where = "f.row IN (SELECT row FROM mentions WHERE topic = ?) ORDER BY f.day DESC, f.row DESC LIMIT ?"
    return facts_where(index, where, topic, most)


def match_any(terms: Sequence[str]) -> str:
    """An FTS5 query for any of the terms. A lone unspaced character stands for every pair that it starts."""
    return " OR ".join(f'"{term}"' + "*" * (len(term) == 1 and is_unspaced(term)) for term in terms)


def facts_matching(index: Index, terms: Sequence[str], most: int) -> list[Fact]:
    """Current facts with any of the terms, best first. Very common terms are passed over, to bound the cost."""
    telling = [term for term in terms if fact_frequency(index, term, 300) < 300] or terms[:1]
    if not telling:
        return []
    sql = """SELECT id FROM (SELECT rowid, rank FROM fact_words WHERE terms MATCH ? ORDER BY rowid DESC LIMIT 3000) w
        JOIN units u ON u.row = w.rowid WHERE NOT EXISTS (SELECT 1 FROM facts f WHERE f.row = u.row AND NOT f.current)
        ORDER BY w.rank LIMIT ?"""
    ids = [row[0] for row in index.db.execute(sql, (match_any(telling), most))]
    found = {each.id: each for each in facts_by_id(index, ids) if each.current}
    return [found[each] for each in dict.fromkeys(ids) if each in found]


def fact_frequency(index: Index, term: str, most: int = -1) -> int:
    sql = "SELECT count(*) FROM (SELECT 1 FROM fact_words WHERE terms MATCH ? LIMIT ?)"
    return int(index.db.execute(sql, (match_any([term]), most)).fetchone()[0])


def current_count(index: Index) -> int:
    return int(index.db.execute("SELECT count(*) FROM facts WHERE current = 1").fetchone()[0])


def topics(index: Index) -> dict[str, Topic]:
    sql = "SELECT slug, name, t.kind, aliases, path FROM topics t JOIN files ON id = file ORDER BY path DESC"
    return {row[0]: Topic(row[0], row[1], row[2], tuple(json.loads(row[3])), row[4]) for row in index.db.execute(sql)}


def relations(index: Index) -> list[Relation]:
    sql = (
        "SELECT DISTINCT subject, kind, object FROM relations WHERE fact NOT IN (SELECT id FROM edits WHERE "
        "markup IS NULL)"
    )
    return [Relation(*row) for row in index.db.execute(sql)]


def records(index: Index, where: str, *args: Any) -> list[Record]:
    sql = f"SELECT day, run, verb, args FROM ledger WHERE {where}"
    return [Record(day, run, verb, tuple(rest.split())) for day, run, verb, rest in index.db.execute(sql, args)]
