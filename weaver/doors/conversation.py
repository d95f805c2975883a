"""One conversation in a client: what was heard of it and given to it, so that neither happens twice."""

import json
import time
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from weaver.base import activity, files
from weaver.base.errors import Busy, WeaverError
from weaver.base.syntax import digest
from weaver.doors import pausing
from weaver.parts import Parts
from weaver.store import journal, transcripts
from weaver.store.gaps import Gaps, mark_of, nth_time
from weaver.store.journal import Message
from weaver.workspace import clock
from weaver.workspace.home import Home

LOCK_PATIENCE = 0.5
KEPT_DAYS = 60


class Conversation:
    def __init__(self, parts: Parts, session: str, now: str | None) -> None:
        self._parts, self._home, self._session = parts, parts.home, session
        self._now = clock.local(now, parts.home.zone) if now else parts.home.now()
        self._path = parts.home.root / ".weaver/conversations" / digest(parts.scope.group, session, length=12)
        stored = _stored(self._path)
        self.started: bool = stored.get("started", False)
        self.given: list[str] = stored.get("given", [])
        self._heard: list[list[str]] = stored.get("heard", [])  # each message's mark and turn; never its text

    def save(self) -> None:
        with suppress(OSError, WeaverError):  # it only spares repeats
            if not self._path.exists():
                self._home.state("conversations").mkdir(exist_ok=True)
                _tidy(self._path.parent)
            self._path.write_text(json.dumps({"started": self.started, "given": self.given, "heard": self._heard}))

    def hear(self, role: str, text: str, turn: str) -> None:
        """Log a message as it is said. While listening is paused it is only marked, so that no sweep finds it new."""
        mark = mark_of(role, text)
        if not text or [mark, turn] in self._heard:
            return
        times = sum(each[0] == mark for each in self._heard) + 1
        if not pausing.is_paused(self._home):
            self.given += self._log([nth_time(role, text, self._now, self._session, times)])
        self._heard.append([mark, turn])

    def sweep(self, transcript: Path) -> int:
        """Log whatever the transcript has that the memory lacks, and return how many messages that was."""
        if not transcript.is_file():
            return 0
        heard, missed = Counter(each[0] for each in self._heard), []
        gaps = Gaps(
            self._home.zone, partial(journal.logged_on, self._home, self._parts.scope), pausing.spells(self._home)
        )
        for turn in transcripts.read(transcript):
            try:
                at = clock.local(turn.at, self._home.zone) if turn.at else self._now
            except WeaverError:
                at = self._now
            message, mark = gaps.missing(turn, at, self._session), mark_of(turn.role, turn.text)
            # What was heard and is not in the logs was dropped on purpose.
            if message and not gaps.muted and gaps.times[mark] > heard[mark] and journal.fits(message.text):
                missed.append(message)
        written = 0 if pausing.is_paused(self._home) else len(self._log(journal.not_forgotten(self._home, missed)))
        self._heard += [[mark, ""] for mark in (gaps.times - heard).elements()]
        return written

    def _log(self, messages: list[Message]) -> list[str]:
        try:
            logged = journal.say(self._home, messages, scope=self._parts.scope, wait=LOCK_PATIENCE)
        except Busy:
            journal.put_off(self._home, messages, scope=self._parts.scope)
            activity.note(
                self._home.root, "fault", "A hook found the logs locked. Its message waits, and the next write logs it."
            )
            return []
        return [each.entry.id for each in logged if each.new]


def _stored(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(files.read_bytes(path) or b"{}"))
    except (ValueError, TypeError):
        return {}


def _tidy(folder: Path) -> None:
    for path in folder.iterdir():
        if time.time() - path.stat().st_mtime > KEPT_DAYS * 86_400:
            path.unlink(missing_ok=True)


def just_heard(home: Home, role: str, text: str) -> bool:
    """Whether a hook heard these words in the last turns of a conversation that is still going."""
    live = [path for path in home.state("conversations").glob("*") if time.time() - path.stat().st_mtime < 3_600]
    return any(each[0] == mark_of(role, text) for path in live for each in _stored(path).get("heard", [])[-6:])
