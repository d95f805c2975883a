"""The one write path: append, or replace atomically. Lines that are not touched keep their bytes."""

import codecs
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from weaver.base.errors import Changed, WeaverError

_MARKS = ((codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"))
_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_BINARY = getattr(os, "O_BINARY", 0)


@dataclass(frozen=True)
class Document:
    """A text file as it was read. `raw` is None when there is no such file."""

    path: Path
    raw: bytes | None
    lines: Sequence[str] = ()
    raw_lines: Sequence[bytes] = ()
    mark: bytes = b""
    encoding: str = "utf-8"
    newline: str = "\n"

    @property
    def text(self) -> str:
        return "\n".join(self.lines)

    def encode(self, lines: Sequence[str]) -> bytes:
        # What a legacy encoding lacks becomes a character reference, which Markdown shows as that character.
        return "".join(line + self.newline for line in lines).encode(self.encoding, "xmlcharrefreplace")


def read_bytes(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return None


def read(path: Path) -> Document:
    return decode(path, read_bytes(path))


def decode(path: Path, raw: bytes | None) -> Document:
    if not raw:
        return Document(path, raw)
    mark, encoding = next(((m, e) for m, e in _MARKS if raw.startswith(m)), (b"", _unmarked(raw)))
    body = raw[len(mark) :]
    if encoding == "utf-8":
        raw_lines = body.splitlines(keepends=True)
        try:
            lines = [line.decode() for line in raw_lines]
        except UnicodeDecodeError:
            lines, encoding = [_legacy(line) for line in raw_lines], "cp1252"
    else:
        even = len(body) // 2 * 2
        raw_lines = [
            line.encode(encoding, "surrogatepass")
            for line in _LINE.findall(body[:even].decode(encoding, "surrogatepass"))
        ] + ([body[even:]] if body[even:] else [])
        lines = [line.decode(encoding, "replace") for line in raw_lines]
    newline = "\r\n" if lines and lines[0].endswith("\r\n") else "\n"
    return Document(path, raw, [line.rstrip("\r\n") for line in lines], raw_lines, mark, encoding, newline)


def _unmarked(raw: bytes) -> str:
    """UTF-16 with no byte order mark shows as a zero in every other byte."""
    even, odd = raw[:200:2].count(0), raw[1:200:2].count(0)
    if abs(even - odd) * 5 < len(raw[:200]):
        return "utf-8"
    return "utf-16-le" if odd > even else "utf-16-be"


def _legacy(line: bytes) -> str:
    # Line by line, since other programs append UTF-8 to files that are not.
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", "replace")


def splice(document: Document, rows: Mapping[int, Sequence[str]], add: Sequence[str] = ()) -> bytes:
    """The file's bytes with the given rows replaced, each by any number of lines, and `add` at the end."""
    parts = [document.encode(rows[row]) if row in rows else raw for row, raw in enumerate(document.raw_lines)]
    body = b"".join(parts)
    if add and body and not body.endswith(tuple(end.encode(document.encoding) for end in "\r\n")):
        body += document.encode([""])
    return document.mark + body + document.encode(add)


def replace(path: Path, data: bytes, *, expected: bytes | None) -> None:
    """Swap in new content, unless the file is no longer `expected` (None: absent)."""
    if data == expected:
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.weaver-tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC | _BINARY, 0o600), "wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        _expect(target, expected)
        if expected is not None:
            shutil.copymode(target, draft)
        os.replace(draft, target)
        _sync_folder(target.parent)
    except OSError as error:
        raise unwritable(path, error) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def remove(path: Path, *, expected: bytes | None) -> None:
    _expect(path, expected)
    path.unlink(missing_ok=True)


def append(document: Document, lines: Sequence[str]) -> None:
    """Add whole lines, durably, or leave the file as it was."""
    data = splice(document, {}, lines)[len(document.raw or b"") :]
    try:
        document.path.parent.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(document.path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | _BINARY, 0o600)
        try:
            size = os.fstat(descriptor).st_size
            if size != len(document.raw or b""):
                data = document.encode([""]) + data  # someone else just wrote, perhaps half a line
            try:
                while data:
                    data = data[os.write(descriptor, data) :]
                os.fsync(descriptor)
            except OSError:
                os.ftruncate(descriptor, size)
                raise
        finally:
            os.close(descriptor)
        if document.raw is None:
            _sync_folder(document.path.parent)
    except OSError as error:
        raise unwritable(document.path, error) from error


def unwritable(path: Path, error: OSError) -> WeaverError:
    return WeaverError(f"Cannot write {path}: {error.strerror}. Free some space or check its permissions, then retry.")


def _expect(path: Path, expected: bytes | None) -> None:
    if read_bytes(path) != expected:
        raise Changed(f"{path} changed while saving, and was left as it is. Run the command again.")


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows and some network file systems cannot
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
