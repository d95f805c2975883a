"""Writing what was found to the logs, in batches: redacted, each thing once, and nothing that was forgotten."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from weaver.base.errors import WeaverError
from weaver.keeping.importing.found import NO_DATE
from weaver.store import journal, ledger, logs, tree
from weaver.store.journal import Message
from weaver.store.logs import Entry
from weaver.workspace.home import SPOOL, Home, ignored_folder

BATCH_CHARACTERS = 3_000_000
FULL_LOG_BYTES = 4_000_000  # a day that brings more goes on in another file, as logs are read whole
_ENTRY_OVERHEAD = 200


@dataclass
class Imported:
    formats: list[str] = field(default_factory=list)
    messages: int = 0
    summaries: int = 0
    facts: int = 0
    known: int = 0
    forgotten: int = 0
    unheard: int = 0
    withheld: int = 0
    skipped: dict[str, int] = field(default_factory=dict)  # bad records, by reason
    first: str = ""
    last: str = ""
    problems: list[str] = field(default_factory=list)

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1

    def cover(self, day: str) -> None:
        self.first, self.last = min(self.first or day, day), max(self.last, day)


class Intake:
    def __init__(self, home: Home, done: Imported) -> None:
        self._home, self._done = home, done
        self._folder = SPOOL if home.settings.capture == "personal" else "memory"
        self._erased = ledger.forgotten(home)
        self._batch, self._size = list[Entry](), 0
        self._logs_of: dict[str, set[str]] = defaultdict(set)
        # Every id, whatever its day: a change of time zone must not bring a second copy.
        self._ids: set[bytes] = set()
        spooled = [f"{SPOOL}/{path.name}" for path in (home.root / SPOOL).glob("[0-9]*.md")]
        own = [path for path, _ in tree.walk(home.root) if tree.kind_of(path) == "log" and not tree.group_of(path)]
        for path in own + spooled:
            self._logs_of[logs.day_of(path.rpartition("/")[2])].add(path)
            with (home.root / path).open("rb") as lines:
                self._ids.update(end[-8:] for line in lines if (end := line[-16:].rstrip())[-10:-8] == b" ^")

    def entry_for(self, message: Message, folder: str) -> Entry | None:
        """None, and counted, if it cannot be logged or was forgotten."""
        if not journal.fits(message.text):
            self._done.skip("longer than 1 MB")
            return None
        try:
            entry = journal.entry_for(self._home, message, folder)
        except WeaverError:
            self._done.skip(NO_DATE)
            return None
        if self._erased and not self._erased.isdisjoint(ledger.marks(entry)):
            self._done.forgotten += 1
            return None
        return entry

    def add(self, message: Message) -> bool:
        """Whether it is new."""
        entry = self.entry_for(message, self._folder)
        if not entry:
            return False
        if entry.id.encode() in self._ids:
            self._done.known += 1
            return False
        self._ids.add(entry.id.encode())
        self._done.withheld += entry.text != message.text
        self._done.cover(entry.day)
        self._batch.append(entry)
        self._size += len(entry.text) + _ENTRY_OVERHEAD
        if self._size > BATCH_CHARACTERS:
            self.flush()
        return True

    def flush(self) -> None:
        """Conversations stay whole, in the order in which they began."""
        began: dict[tuple[str, str], str] = {}
        for entry in self._batch:
            began.setdefault((entry.day, entry.conversation), entry.at)
        self._batch.sort(key=lambda entry: (began[entry.day, entry.conversation], entry.conversation))
        if self._batch:
            if self._folder == SPOOL:
                ignored_folder(self._home.root / SPOOL)
            for path in {entry.path for entry in self._batch}:
                # A day at a time, so that hooks never wait long for the lock.
                day, roomy = [entry for entry in self._batch if entry.path == path], self._with_room(path)
                written = journal.append(self._home, [replace(entry, path=roomy) for entry in day])
                self._logs_of[day[0].day] |= {entry.path for entry in written.values()}
        self._batch, self._size = [], 0

    def logged_on(self, day: str) -> Iterator[Entry]:
        for path in self._logs_of.get(day, ()):
            yield from logs.parse(path, self._home.read(path).lines, self._home.zone)

    def _with_room(self, path: str) -> str:
        stem, part = path.removesuffix(".md"), 1
        while (file := self._home.root / path).exists() and file.stat().st_size > FULL_LOG_BYTES:
            part += 1
            path = f"{stem}-part{part}.md"
        return path
