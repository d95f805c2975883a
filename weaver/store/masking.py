"""A file as it may leave the workspace: with any secret masked, and every other byte kept."""

import re
from pathlib import Path

from weaver.base import files
from weaver.base.redact import redact
from weaver.base.syntax import escape, unescape
from weaver.store import tree

RECORD = re.compile(r"(- \d\d:\d\d (?:user|agent|web|note)(?:/\w{1,16})?: )(.*)( \^[a-z0-9]{8})")
# Where the words of a fact or an interest end, and its tags, links and id begin.
TRAILER = re.compile(
    r"(?:~~)?(?: #[^\W\d][\w/-]{0,60}){0,20}"
    r"(?: \((?:\[(?:said )?\d{4}-\d\d-\d\d|\[by hand\]|asked \d+ times|retired \d{4}|replaced \[)| \^[a-z0-9]{8}$)"
)


def masked(path: str, data: bytes) -> bytes:
    if tree.kind_of(path) == "ledger":
        return data
    document = files.decode(Path(path), data)
    own = [_own_line(line) for line in document.lines]
    # The other lines are looked at together, since a private key takes many.
    others = redact("\n".join(line if mine is None else "" for line, mine in zip(document.lines, own, strict=True)))
    lines = [other if mine is None else mine for mine, other in zip(own, others.split("\n"), strict=False)]
    changed = {row: [line] for row, line in enumerate(lines) if line != document.lines[row]}
    return files.splice(document, changed) if changed else data


def first_secret(path: str, document: files.Document) -> int:
    """The number of the first line that seems to hold a secret, or 0."""
    if redact(document.text) == document.text:
        return 0
    safe = files.decode(document.path, masked(path, document.raw or b"")).lines
    return next(
        (number for number, two in enumerate(zip(document.lines, safe, strict=False), 1) if two[0] != two[1]), 0
    )


def _own_line(line: str) -> str | None:
    """Weaver's own lines are masked part by part: the id after "I forgot my password" is no password."""
    if record := RECORD.fullmatch(line):
        said = unescape(record[2])
        safe = redact(said)
        return line if safe == said else record[1] + escape(safe) + record[3]
    if line.startswith("- ") and (trailer := TRAILER.search(line)):
        words, rest = line[: trailer.start()], line[trailer.start() :]
        return _masked_words(words) + '"'.join(map(_masked_words, rest.split('"')))
    return None


def _masked_words(written: str) -> str:
    said = unescape(written)
    return written if redact(said) == said else redact(written)
