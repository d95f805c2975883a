"""Finding by words. Whatever is typed is only ever words to find, never query syntax."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice

from weaver.base.errors import WeaverError
from weaver.base.syntax import printable
from weaver.base.words import STOP_TERMS, fold, is_unspaced, stem, terms, words
from weaver.index import catalog
from weaver.index.index import Index
from weaver.recall import hits, spelling
from weaver.recall.hits import Dates
from weaver.recall.items import Answer, Item
from weaver.store.facts import CATEGORIES
from weaver.store.logs import ROLES
from weaver.workspace.scope import Scope

MOST_WORDS = 40


@dataclass(frozen=True)
class Filters:
    category: str | None = None
    tags: tuple[str, ...] = ()
    role: str | None = None
    dates: Dates = Dates()  # noqa: RUF009 - frozen

    def check(self) -> None:
        if self.category and self.category not in CATEGORIES:
            raise WeaverError(f"Unknown category {self.category!r}. Use one of: {', '.join(CATEGORIES)}.")
        if self.role and self.role not in ROLES:
            raise WeaverError(f"Unknown role {self.role!r}. Use one of: {', '.join(ROLES)}.")

    def admits(self, item: Item) -> bool:
        tagged = {fold(tag) for tag in item.tags} | {
            w.rstrip(".,;:!?)")[1:] for w in fold(item.text).split() if w[0] == "#"
        }
        return (
            self.category in (None, item.category)
            and tagged.issuperset(fold(tag).lstrip("#") for tag in self.tags)
            and (not self.role or any(source.role == self.role for source in item.sources))
        )


def search(index: Index, text: str, *, scope: Scope, filters: Filters, limit: int) -> Answer:
    """Everything with all the words. Failing that, with typos mended; failing that, with any of them."""
    filters.check()
    text = printable(text).strip()[:2000]
    if not text and filters == Filters():
        raise WeaverError("Give some words to search for, or a filter.")
    wanted = frozenset(terms(text, query=True)) - STOP_TERMS
    for rows in _tries(index, text, scope, filters, max(200, limit * 5)):
        found = filter(filters.admits, hits.from_rows(index, rows, wanted, filters.dates, successors=False))
        if kept := list(islice(found, limit + 1)):
            ordered = sorted(kept[:limit], key=lambda item: not item.current)
            return Answer(tuple(ordered), max(len(rows) - limit, 1) if kept[limit:] else 0)
    return Answer()


def _tries(index: Index, text: str, scope: Scope, filters: Filters, most: int) -> Iterator[list[int]]:
    where, args = _where(scope, filters)
    phrases = [phrase for chunk in text.split()[:MOST_WORDS] for phrase in _phrases(chunk)]
    if not phrases:  # punctuation or emoji alone
        sql = (
            f"SELECT u.row FROM {catalog.UNITS} WHERE instr(u.text, ?) AND {where} ORDER BY u.day DESC, u.row "
            "DESC LIMIT ?"
        )
        yield [row for (row,) in index.db.execute(sql, (text, *args, most))]
        return

    def matching(query: str) -> list[int]:
        sql = (
            f"SELECT u.row, u.text FROM words CROSS JOIN {catalog.UNITS} WHERE terms MATCH ? AND u.row = "
            f"words.rowid AND {where} ORDER BY rank, u.day DESC LIMIT ?"
        )
        found = index.db.execute(sql, (query, *args, most)).fetchall()
        # The index drops punctuation, so what has it exactly as typed comes first: "50%" before "50".
        literal = [fold(text), *fold(text).split()[:MOST_WORDS]]
        return [row for row, said in sorted(found, key=lambda each: -sum(map(fold(each[1]).__contains__, literal)))]

    yield matching(" AND ".join(map(_quoted, phrases)))
    mended = [_mended(index, phrase) for phrase in phrases]
    yield matching(" AND ".join(mended))
    telling = [
        each for each, phrase in zip(mended, phrases, strict=True) if not STOP_TERMS.issuperset(map(stem, phrase))
    ]
    if len(phrases) > 1 and telling:
        yield matching(" OR ".join(telling))


def _phrases(chunk: str) -> Iterator[list[str]]:
    """ "TP-1234" is one phrase of two words. A run of an unspaced script is a phrase of its own."""
    for unspaced, group in groupby(words(chunk), is_unspaced):
        run = list(group)
        yield from [[word] for word in run] if unspaced else [run]


def _quoted(phrase: Sequence[str]) -> str:
    return catalog.match_any([" ".join(terms(" ".join(phrase), query=True))])


def _mended(index: Index, phrase: Sequence[str]) -> str:
    exact = _quoted(phrase)
    if len(phrase) > 1 or not phrase[0].isalpha() or len(phrase[0]) < 4:
        return exact
    if is_unspaced(phrase[0]):  # a sentence's worth of characters: any two that stand together
        return f"({catalog.match_any(terms(phrase[0], query=True))})"
    known = index.db.execute("SELECT 1 FROM vocabulary WHERE term = ?", (stem(phrase[0]),)).fetchone()
    others = [] if known else spelling.corrections(index, phrase[0])
    return f'({catalog.match_any([stem(phrase[0]), *others])} OR "{phrase[0]}"*)'


def _where(scope: Scope, filters: Filters) -> tuple[str, list[str]]:
    dates = replace(filters.dates, until=filters.dates.last)
    tests = [
        ("p.grp = ?", scope.group),
        ("u.row IN (SELECT row FROM facts WHERE category = ?)", filters.category),
        ("(u.role = ? OR u.kind = 'fact')", filters.role),
        ("u.day >= ?", dates.since),
        ("u.day != '' AND u.day <= ?", dates.until),
        *(
            (
                "(u.row IN (SELECT row FROM facts WHERE instr(lower(raw), ?)) OR instr(u.text, '#'))",
                "#" + tag.lstrip("#").lower() if tag.isascii() else "#",
            )
            for tag in filters.tags
        ),
    ]
    given = [(test, value) for test, value in tests if value]
    return " AND ".join(test for test, _ in given) or "1", [value for _, value in given]
