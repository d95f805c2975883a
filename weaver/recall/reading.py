"""Looking things up by id or name: facts, why one is believed, what surrounds a hit, and topics."""

import re
from dataclasses import dataclass

from weaver.base.errors import NotFound
from weaver.base.notices import count, warn
from weaver.base.redact import redact
from weaver.base.syntax import printable
from weaver.index import catalog
from weaver.index.index import Index
from weaver.index.names import Names, alias_of, names_in
from weaver.index.schema import ROW_BITS
from weaver.recall import items
from weaver.recall.items import Item
from weaver.recall.search import Filters
from weaver.store import sources
from weaver.store.facts import Fact
from weaver.store.logs import Entry
from weaver.store.pages import Topic
from weaver.workspace.scope import Scope


@dataclass(frozen=True)
class Why:
    """A fact with its source words, what it replaced (newest first), and what replaced it."""

    fact: Item
    replaced: tuple[Item, ...]
    replaced_by: Item | None
    withheld: bool  # its source words are gone


@dataclass(frozen=True)
class Page:
    """A topic, and how many current facts are about it."""

    slug: str
    name: str
    kind: str
    aliases: tuple[str, ...]
    path: str
    facts: int


@dataclass(frozen=True)
class Link:
    subject: str
    kind: str
    object: str


@dataclass(frozen=True)
class Related:
    topic: Page
    facts: tuple[Item, ...]
    links: tuple[Link, ...]


def item_of(index: Index, fact: Fact) -> Item:
    return items.of_fact(fact, catalog.evidence(index, fact))


def _standing(index: Index, found: list[Fact]) -> list[Item]:
    proven = [(fact, catalog.evidence(index, fact)) for fact in found]
    kept = [items.of_fact(fact, proof) for fact, proof in proven if sources.stands(fact, proof)]
    if lost := sum(fact.current for fact in found) - sum(item.current for item in kept):
        warn(f"Withheld: {count(lost, 'fact')} whose source words are gone. `weaver doctor` lists them.")
    return kept


def facts(index: Index, *, past: bool, filters: Filters) -> list[Item]:
    filters.check()
    found = [fact for fact in catalog.facts_where(index, "1 ORDER BY f.day, f.row") if past or fact.current]
    return [item for item in _standing(index, found) if filters.admits(item)]


def why(index: Index, fact_id: str) -> Why:
    fact = catalog.fact(index, fact_id.strip().lstrip("^"))
    if not fact:
        raise NotFound(f"No fact has the id {fact_id!r}. `weaver list` and `weaver search` show ids.")
    chain = [fact]
    for later in chain:
        older = catalog.facts_where(index, "f.successor = ? AND f.successor != ''", later.id)
        chain += [each for each in older if each not in chain]
    successor = catalog.fact(index, fact.successor) if fact.successor else None
    earlier = tuple(item_of(index, each) for each in chain[1:])
    return Why(
        item_of(index, fact),
        earlier,
        item_of(index, successor) if successor else None,
        not catalog.standing(index, [fact]),
    )


def proposed(index: Index, fact: Fact, replaces: list[str]) -> Why:
    """The same for a fact that waits for review."""
    old = tuple(item_of(index, each) for each in catalog.facts_by_id(index, replaces) if each.current)
    return Why(item_of(index, fact), old, None, not catalog.standing(index, [fact]))


def around(index: Index, target: str, *, scope: Scope, count: int) -> list[Item]:
    """What stands around an id or a `path:line`; a whole file for a bare path. A fact leads to its source."""
    target = printable(target).strip().lstrip("^")
    path, line = re.fullmatch(r"(?s)(.*?)(?::(\d{1,9}))?", target).groups()  # type: ignore[union-attr]
    seen = "(p.grp = ?1 OR ?1 = '')"
    fact = catalog.fact(index, target) if scope.private else None
    proof = catalog.evidence(index, fact) if fact else []
    if proof:
        path, line = proof[0].entry.path, str(proof[0].entry.line)
    sql = f"SELECT p.id, p.path, u.line FROM {catalog.UNITS} WHERE u.id = ?2 AND {seen}"
    found = None if proof else index.db.execute(sql, (scope.group, target)).fetchone()
    found = (
        found
        or index.db.execute(
            f"SELECT id, path, ?3 FROM files p WHERE path = ?2 AND {seen}", (scope.group, path, int(line or 0))
        ).fetchone()
    )
    if not found:
        raise NotFound(f"Nothing has the id or path {redact(target)!r}. `weaver ask` and `weaver search` show both.")
    sql = (
        f"SELECT u.kind, {catalog.ENTRY_COLUMNS} FROM {catalog.UNITS} WHERE u.row BETWEEN ? AND ? AND u.part = "
        "0 ORDER BY u.line"
    )
    units = [
        (row[0], Entry(*row[1:]))
        for row in index.db.execute(sql, (found[0] << ROW_BITS, (found[0] + 1 << ROW_BITS) - 1))
    ]
    middle = max((place for place, (_, entry) in enumerate(units) if entry.line <= found[2]), default=0)
    near = units[max(middle - count, 0) : middle + count + 1] if found[2] else units
    listed = [
        each
        for kind, entry in near
        for each in (
            _standing(index, catalog.facts_by_id(index, [entry.id]))
            if kind == "fact"
            else [items.of_entry(entry, kind)]
        )
    ]
    return ([item_of(index, fact)] if fact and proof else []) + listed


def _page(topic: Topic, names: Names, facts: int) -> Page:
    ties = [alias_of(relation) for relation in names.relations if relation.subject == topic.slug]
    return Page(
        topic.slug,
        topic.name,
        topic.kind,
        tuple(dict.fromkeys(filter(None, [*topic.aliases, *ties]))),
        topic.page,
        facts,
    )


def topics(index: Index) -> list[Page]:
    sql = "SELECT topic, count(*) FROM mentions m JOIN facts f ON f.row = m.row WHERE f.current GROUP BY topic"
    counts, names = dict(index.db.execute(sql)), names_in(index)
    return sorted(
        (_page(t, names, counts.get(t.slug, 0)) for t in names.topics.values()), key=lambda p: (-p.facts, p.slug)
    )


def links(index: Index) -> list[Link]:
    """Typed links, and `mentions` from a page to those that its current facts link to."""
    typed = [Link(each.subject, each.kind, each.object) for each in catalog.relations(index)]
    joined = {frozenset((each.subject, each.object)) for each in typed}
    sql = f"""SELECT DISTINCT t.slug, m.topic FROM mentions m JOIN facts f ON f.row = m.row
        JOIN topics t ON t.file = m.row >> {ROW_BITS} WHERE f.current AND t.slug != m.topic"""
    return typed + [Link(a, "mentions", b) for a, b in index.db.execute(sql) if frozenset((a, b)) not in joined]


def related(index: Index, name: str) -> Related:
    names = names_in(index)
    topic = names.named(name)
    found = sorted(_standing(index, catalog.facts_about(index, topic.slug)), key=lambda item: not item.current)
    near = tuple(link for link in links(index) if topic.slug in (link.subject, link.object))
    return Related(_page(topic, names, sum(item.current for item in found)), tuple(found), near)
