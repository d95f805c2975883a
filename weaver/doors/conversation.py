"""One conversation in a client: what was heard of it and given to it, so that neither happens twice."""

import json
import time
from collections import Counter
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from weaver.base import activity, files
from weaver.base.errors import Busy, WeaverError
from weaver.base.redact import redact
from weaver.base.syntax import digest, squeeze
from weaver.doors import pausing
from weaver.parts import Parts
from weaver.store import journal, logs, transcripts
from weaver.store.journal import Message
from weaver.store.logs import Entry
from weaver.workspace import clock
from weaver.workspace.home import Home

LOCK_PATIENCE = 0.5
SAME_MOMENT = timedelta(minutes=3)
KEPT_DAYS = 60


def mark_of(role: str, text: str) -> str:
    return digest(role, squeeze(redact(text)), length=10)


class Conversation:
    def __init__(self, parts: Parts, session: str, now: str | None) -> None:
        self._parts, self._home, self._session = parts, parts.home, session
        self._now = clock.local(now, parts.home.zone) if now else parts.home.now()
        self._path = parts.home.state("conversations") / digest(parts.scope.group, session, length=12)
        stored = _stored(self._path)
        self.started: bool = stored.get("started", False)
        self.given: list[str] = stored.get("given", [])
        self._heard: list[list[str]] = stored.get("heard", [])  # each message's mark and turn; never its text

    def save(self) -> None:
        with suppress(OSError):  # it only spares repeats
            if not self._path.exists():
                self._path.parent.mkdir(exist_ok=True)
                _tidy(self._path.parent)
            self._path.write_text(json.dumps({"started": self.started, "given": self.given, "heard": self._heard}))

    def hear(self, role: str, text: str, turn: str) -> None:
        """Log a message as it is said. While listening is paused it is only marked, so that no sweep finds it new."""
        mark = mark_of(role, text)
        if not text or [mark, turn] in self._heard:
            return
        times = sum(each[0] == mark for each in self._heard) + 1
        if not pausing.is_paused(self._home):
            self.given += self._log([Message(text, role, self._now, self._session, f"#{times}")])
        self._heard.append([mark, turn])

    def sweep(self, transcript: Path) -> int:
        """Log whatever the transcript has that the memory lacks, and return how many messages that was."""
        if not transcript.is_file():
            return 0
        heard, times, paused = Counter(each[0] for each in self._heard), Counter[str](), pausing.spells(self._home)
        logged, missed, muted = cache(self._logged_on), [], False
        for turn in transcripts.read(transcript):
            try:
                at = clock.local(turn.at, self._home.zone) if turn.at else self._now
            except WeaverError:
                at = self._now
            # A reply to what was said in a pause would give it away.
            muted = any(start <= at.timestamp() <= end for start, end in paused) or (muted and turn.role == "agent")
            mark = mark_of(turn.role, turn.text)
            times[mark] += 1
            near = [logged(str((at + timedelta(shift)).date())).get(mark, []) for shift in (0, -1, 1)]
            if self._claim(near, at) or times[mark] <= heard[mark] or muted:
                continue
            missed.append(Message(turn.text, turn.role, at, self._session, f"#{times[mark]}"))
        if pausing.is_paused(self._home):
            missed = []
        written = len(
            self._log(journal.not_forgotten(self._home, [each for each in missed if journal.fits(each.text)]))
        )
        self._heard += [[mark, ""] for mark in (times - heard).elements()]
        return written

    def _logged_on(self, day: str) -> dict[str, list[Entry]]:
        found: dict[str, list[Entry]] = {}
        for path in journal.paths_of(day, self._parts.scope):
            for entry in logs.parse(path, self._home.read(path).lines, self._home.zone):
                found.setdefault(mark_of(entry.role, entry.text), []).append(entry)
        return found

    def _claim(self, near: list[list[Entry]], at: datetime) -> bool:
        """Each entry accounts for one message: of this conversation, or of the one that it was forked from."""
        mine = journal.conversation_of(self._session)
        for entries in near:
            for entry in entries:
                if entry.conversation == mine or abs(clock.local(entry.at, self._home.zone) - at) <= SAME_MOMENT:
                    entries.remove(entry)
                    return True
        return False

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
