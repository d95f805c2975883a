"""A client's transcript, less what its hooks have logged and what they were told not to hear."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from weaver.base.redact import redact
from weaver.base.syntax import digest, squeeze
from weaver.keeping.importing.found import NO_DATE, moment
from weaver.keeping.importing.intake import Imported, Intake
from weaver.store import journal
from weaver.store.journal import Message
from weaver.store.transcripts import Turn
from weaver.workspace import clock
from weaver.workspace.home import Home

SAME_MOMENT = timedelta(minutes=3)


@dataclass(frozen=True)
class Unheard:
    """When and where the owner told Weaver not to listen. A transcript records it all the same."""

    spells: Sequence[tuple[float, float]] = ()
    ignores: Callable[[str], bool] = lambda folder: False


class Session:
    """One transcript. Its messages get the ids that the hooks give them, so that neither repeats the other."""

    def __init__(self, home: Home, intake: Intake, done: Imported, unheard: Unheard, folder: str) -> None:
        intake.flush()  # a fork repeats the transcript before it
        self._ignored = unheard.ignores(folder)
        self._zone, self._intake, self._done, self._spells = home.zone, intake, done, unheard.spells
        self._logged: dict[str, dict[str, list[tuple[str, str]]]] = {}  # by day and mark: conversations and times
        self._times, self._muted = Counter[str](), False
        self._at: datetime | None = None

    def hear(self, turn: Turn) -> None:
        done = self._done
        mark = _mark(turn.role, redact(turn.text))
        self._times[mark] += 1
        at = self._at = clock.local(given, self._zone) if (given := moment(turn.at)) else self._at
        if not at:
            return done.skip(NO_DATE)
        paused = any(start <= at.timestamp() <= end for start, end in self._spells)
        self._muted = paused or (self._muted and turn.role == "agent")  # a reply would give the question away
        if self._claim(mark, at, journal.conversation_of(turn.session or "")):
            done.known += 1
        elif self._muted or self._ignored:
            done.unheard += 1
        else:
            done.messages += self._intake.add(Message(turn.text, turn.role, at, turn.session, f"#{self._times[mark]}"))

    def _claim(self, mark: str, at: datetime, mine: str) -> bool:
        """Each entry accounts for one message: of this conversation, or of the one that it was forked from."""
        for day in (str((at + timedelta(shift)).date()) for shift in (0, -1, 1)):
            if day not in self._logged:
                self._logged[day] = defaultdict(list)
                for entry in self._intake.logged_on(day):
                    self._logged[day][_mark(entry.role, entry.text)].append((entry.conversation, entry.at))
            for conversation, logged_at in self._logged[day].get(mark, ()):
                if conversation == mine or abs(clock.local(logged_at, self._zone) - at) <= SAME_MOMENT:
                    self._logged[day][mark].remove((conversation, logged_at))
                    return True
        return False


def _mark(role: str, text: str) -> str:
    return digest(role, squeeze(text), length=10)
