"""Writing to the daily logs."""

import json
import os
import time
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple, dataclass, replace
from datetime import date, datetime, timedelta

from weaver.base import files
from weaver.base.errors import WeaverError
from weaver.base.redact import redact
from weaver.base.syntax import digest
from weaver.store import ledger, logs
from weaver.store.logs import ROLES, Entry
from weaver.workspace import clock
from weaver.workspace.home import SHARED, SPOOL, Home, ignored_folder
from weaver.workspace.scope import Scope

MOST_BYTES = 1_000_000
RETRY_DAYS = 31


@dataclass(frozen=True)
class Message:
    text: str
    role: str = "user"
    at: str | datetime | None = None
    session: str | None = None
    id: str | None = None


@dataclass(frozen=True)
class Logged:
    entry: Entry
    new: bool  # False for a retry of a message that is already there
    withheld: bool  # whether a secret was taken out


def message_from(record: object, scope: Scope) -> Message:
    """A message from decoded JSON."""
    if not isinstance(record, Mapping) or not isinstance(record.get("text"), str):
        raise WeaverError('A message is an object with a "text", like {"role": "user", "text": "Hello"}.')
    if (group := record.get("group")) and group != scope.group:  # as in an export, where it must not pass for private
        raise WeaverError(f"That message was said in the group {group!r}. Log it as that group, or leave it out.")
    given = {key: record[key] for key in ("role", "at", "session", "id") if record.get(key) is not None}
    for key, value in given.items():
        if not isinstance(value, str) and not (key in ("session", "id") and isinstance(value, int)):
            raise WeaverError(f'A message\'s "{key}" must be a string.')
    return Message(record["text"], **{key: str(value) for key, value in given.items()})


def check(home: Home, message: Message) -> tuple[str, datetime]:
    """A valid message's role and local time."""
    role = "agent" if message.role == "assistant" else message.role
    if role not in ROLES:
        raise WeaverError(f"Unknown role {message.role!r}. Use one of: {', '.join(ROLES)}.")
    if not message.text.strip():
        raise WeaverError("The message is empty. Give some text.")
    if not fits(message.text):
        raise WeaverError("The message is over 1 MB. Split it, or save it as a Markdown note in the workspace.")
    return role, clock.local(message.at, home.zone) if message.at else home.now()


def entry_for(home: Home, message: Message, folder: str = "memory") -> Entry:
    """Check and redact a message."""
    role, at = check(home, message)
    text, session = redact(message.text), message.session or ""
    # The text is part of a given id, so that a client that reuses its ids loses nothing.
    entry_id = digest(session, message.id, role, text) if message.id else digest(os.urandom(8).hex())
    day = at.date().isoformat()
    return Entry(entry_id, day, f"{at:%H:%M}", role, conversation_of(session), text, f"{folder}/{day}.md", 0)


def conversation_of(session: str) -> str:
    return session and digest(session, length=4)


def fits(text: str) -> bool:
    return len(text.encode("utf-8", "surrogatepass")) <= MOST_BYTES


def paths_of(day: str, scope: Scope) -> list[str]:
    """Where Weaver writes a day's entries."""
    return [f"{_folder(scope)}/{day}.md", f"{_folder(scope)}/{day}-utf8.md", *[f"{SPOOL}/{day}.md"] * scope.private]


def logged_on(home: Home, scope: Scope, day: str) -> list[Entry]:
    return [entry for path in paths_of(day, scope) for entry in logs.parse(path, home.read(path).lines, home.zone)]


def _folder(scope: Scope) -> str:
    return "memory" if scope.private else f"{SHARED}/{scope.group}"


def _entries(home: Home, messages: Sequence[Message], scope: Scope) -> list[Entry]:
    folder, spooled = _folder(scope), scope.private and home.settings.capture == "personal"
    entries = [entry_for(home, each, SPOOL if spooled and each.role != "web" else folder) for each in messages]
    if spooled:
        ignored_folder(home.root / SPOOL)
    if not scope.private and (home.root / folder).is_symlink():
        raise WeaverError(f"{home.root / folder} is a link, which could mix a group's words with yours. Remove it.")
    return entries


def say(home: Home, messages: Sequence[Message], *, scope: Scope, wait: float = 60) -> list[Logged]:
    """Log messages. None is logged unless all are valid."""
    entries = _entries(home, messages, scope)
    with home.lock("logs", wait=wait):
        _catch_up(home)
        # A retry that gives no time may come on a later day than its first try.
        earlier = _recent_ids(home, scope) if any(each.id and not each.at for each in messages) else set()
        written = _append(home, [entry for entry in entries if entry.id not in earlier])
    return [
        Logged(written.get(entry.id, entry), written.pop(entry.id, None) is not None, entry.text != message.text)
        for entry, message in zip(entries, messages, strict=True)
    ]


def not_forgotten(home: Home, messages: Sequence[Message]) -> list[Message]:
    """For whatever offers old messages again. Each needs an `id`, or it cannot be known again."""
    erased = ledger.forgotten(home) if messages else set()
    return [each for each in messages if not erased or erased.isdisjoint(ledger.marks(entry_for(home, each)))]


def put_off(home: Home, messages: Sequence[Message], *, scope: Scope) -> None:
    """Keep messages that cannot wait for the lock. The next write logs them."""
    data = json.dumps([astuple(entry) for entry in _entries(home, messages, scope)]).encode()
    files.replace(ignored_folder(home.root / SPOOL) / f"late/{time.time_ns()}-{os.getpid()}.json", data, expected=None)


def _catch_up(home: Home) -> None:
    folder = home.root / SPOOL / "late"
    for path in sorted(folder.glob("[0-9]*.json")) if folder.is_dir() else ():
        with suppress(ValueError, TypeError):
            _append(home, [Entry(*row) for row in json.loads(path.read_bytes())])
            path.unlink()


def append(home: Home, entries: Sequence[Entry]) -> dict[str, Entry]:
    """Write entries that their logs do not hold yet. Returns those, by id, with their final path and line."""
    with home.lock("logs"):
        _catch_up(home)
        return _append(home, entries)


def _append(home: Home, entries: Sequence[Entry]) -> dict[str, Entry]:
    by_path: dict[str, dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        by_path[entry.path].setdefault(entry.id, entry)
    written = {}
    for path, group in by_path.items():
        document = home.read(path)
        while document.encoding != "utf-8":
            # A legacy file cannot hold every script, and converting it would rewrite someone's bytes.
            path = path.removesuffix(".md") + "-utf8.md"
            document = home.read(path)
        there = _ids(document)
        fresh = [entry for entry in group.values() if entry.id not in there]
        if fresh:
            title = [] if document.lines else [f"# {fresh[0].day}", ""]
            files.append(document, title + [logs.record(entry) for entry in fresh])
            for line, entry in enumerate(fresh, len(document.lines) + len(title) + 1):
                written[entry.id] = replace(entry, path=path, line=line)
    return written


def _recent_ids(home: Home, scope: Scope) -> set[str]:
    days = [str(date.fromisoformat(home.today()) - timedelta(back)) for back in range(RETRY_DAYS)]
    return set().union(*(_ids(home.read(path)) for day in days for path in paths_of(day, scope)))


def _ids(document: files.Document) -> set[str]:
    return {line[-8:] for line in document.lines if line[-10:-8] == " ^"}
