"""Topics: one page with its facts and backlinks, and the links between them all."""

from collections import Counter

from weaver.doors.page.days import UNITS_BY_FILE
from weaver.index import catalog
from weaver.index.index import Index
from weaver.index.schema import ROW_BITS
from weaver.recall import items, reading
from weaver.store import facts
from weaver.store.logs import Entry


def graph(index: Index) -> dict[str, object]:
    """A link's weight is how many current facts make it. A typed link counts for more."""
    pages, weights = reading.topics(index), Counter[tuple[str, ...]]()
    sql = f"""SELECT t.slug, m.topic, count(*) FROM mentions m JOIN facts f ON f.row = m.row
        JOIN topics t ON t.file = m.row >> {ROW_BITS} WHERE f.current GROUP BY 1, 2"""
    typed = [(each.subject, each.object, 3) for each in catalog.relations(index)]
    known = {page.slug for page in pages}
    for a, b, weight in [*index.db.execute(sql), *typed]:
        if a != b and a in known and b in known:
            weights[tuple(sorted((a, b)))] += weight
    return {"topics": pages, "links": [[*ends, weight] for ends, weight in weights.most_common()]}


def topic(index: Index, name: str) -> dict[str, object]:
    found, known = reading.related(index, name), catalog.topics(index)
    page = found.topic
    sql = (
        f"SELECT {catalog.ENTRY_COLUMNS} FROM {UNITS_BY_FILE} WHERE p.kind IN "
        "('page', 'note') AND +u.kind = 'note' AND +u.part = 0 AND (p.path = ? OR instr(coalesce(u.whole, "
        "u.text), '[['))"
    )
    notes = [
        items.of_entry(entry, "note")
        for entry in (Entry(*row) for row in index.db.execute(sql, (page.path,)))
        if entry.path == page.path or page.slug in (facts.slug(link[1]) for link in facts.WIKILINK.finditer(entry.text))
    ]
    links = [link for link in found.links if link.subject in known and link.object in known]
    ends = {end for link in links for end in (link.subject, link.object)}
    tied = catalog.facts_where(index, "f.row IN (SELECT row FROM relations WHERE object = ?)", page.slug)
    tying = [reading.item_of(index, each) for each in catalog.standing(index, tied) if page.slug not in each.topics]
    paths = {item.path for item in (*found.facts, *tying, *notes)}
    return {
        "topic": page,
        "facts": found.facts,
        "tying": tying,  # facts elsewhere that point here only by a typed link
        "notes": [note for note in notes if not facts.RELATION.fullmatch(note.text)],
        "links": links,
        "others": [each for each in known.values() if each.slug in ends or each.path in paths],
    }
