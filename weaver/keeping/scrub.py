"""A file without what was forgotten. One function serves the workspace, its history, a sync and a restore.

What to take out is named by marks: the ids of entries, facts and interests, and hashes of other lines and of pages.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from weaver.base import files
from weaver.base.syntax import digest, squeeze
from weaver.store import facts, logs, pages, tree
from weaver.store.logs import Entry
from weaver.workspace.home import LEDGER, REVIEW, SPOOL

Matcher = Callable[[str], bool]
_ID = re.compile(r"\^([\w-]{6,40})")
_BETWEEN_ENTRIES = re.compile(r"\s*$|#{1,6} |(?:[-*_] ?){3,}$")
_STRUCTURE = ("<!-- weaver:", "---")


def line_mark(line: str) -> str:
    return digest("line", squeeze(line), length=10)


def page_mark(path: str) -> str:
    return digest("page", path, length=10)


def is_log(path: str) -> bool:
    return tree.kind_of(path) == "log" or (
        path.startswith(f"{SPOOL}/") and path.endswith(".md") and bool(logs.day_of(path))
    )


def rows_of(entries: Sequence[Entry], lines: Sequence[str]) -> list[range]:
    """Each entry's rows: up to the next entry, less the headings and blank lines that lead to that."""
    spans = []
    for entry, following in zip(entries, [*(each.line for each in entries[1:]), len(lines) + 1], strict=False):
        end = entry.line if lines[entry.line - 1].rstrip().endswith(f" ^{entry.id}") else following - 1
        while end > entry.line and _BETWEEN_ENTRIES.match(lines[end - 1]):
            end -= 1
        spans.append(range(entry.line - 1, end))
    return spans


def never(_: str) -> bool:
    return False


def scrubbed(path: str, data: bytes, marks: set[str], matches: Matcher = never) -> bytes | None:
    """None if the whole file goes. Whatever `matches` goes too, as older versions of a line have other marks."""
    is_page = tree.kind_of(path) == "page"
    if page_mark(path) in marks or (is_page and matches(facts.slug(path))):
        return None
    if path.startswith(f"{LEDGER}/") or not (path.lower().endswith((".md", ".txt")) or path.startswith(f"{SPOOL}/")):
        return data
    document = files.decode(Path(path), data)
    rows: dict[int, Sequence[str]] = {}
    if is_log(path):
        entries = logs.parse(path, document.lines, None)
        for entry, span in zip(entries, rows_of(entries, document.lines), strict=True):
            rows |= dict.fromkeys(span, ()) if entry.id in marks or matches(entry.text) else {}
    for row, line in enumerate(document.lines):
        if row in rows or not line.strip():
            continue
        if line.startswith("<!-- weaver:end"):  # or the lines that went would look deleted by hand
            rows[row] = [re.sub(r" ([\w-]+):\w{4}(?= )", lambda found: "" if found[1] in marks else found[0], line)]
        elif is_page and line.startswith("aliases:"):
            names = pages.topic_of(path, document.lines).aliases
            kept = [name for name in names if line_mark(name) not in marks and not matches(name)]
            rows |= {row: [pages.alias_line(kept)]} if len(kept) < len(names) else {}
        elif not line.startswith(_STRUCTURE):
            rows[row] = _line(path, line, marks, matches, holds_facts=is_page or path == REVIEW)
    changed = {row: new for row, new in rows.items() if list(new) != [document.lines[row]]}
    return files.splice(document, changed) if changed else data


def _line(path: str, line: str, marks: set[str], matches: Matcher, *, holds_facts: bool) -> list[str]:
    named = marks.intersection(_ID.findall(line))
    fact = facts.read(line, path, 0) if holds_facts and (named or "](" not in line or matches(line)) else None
    if not fact:
        return [] if (named and not is_log(path)) or line_mark(line) in marks or matches(line) else [line]
    cites = tuple(cite for cite in fact.cites if cite.entry not in marks and not matches(cite.quote))
    if fact.id in marks or matches(fact.markup) or (fact.cites and not cites) or any(map(matches, fact.tags)):
        return []
    gone = fact.successor in marks or matches(fact.successor_path)
    notes = tuple(note for note in fact.notes if not matches(note))
    kept = replace(fact, cites=cites, notes=notes, successor="" if gone else fact.successor)
    return [line] if kept == fact else [facts.write(kept)]
