"""A client's transcript, less what its hooks have logged and what they were told not to hear."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from weaver.keeping.importing.found import NO_DATE, moment
from weaver.keeping.importing.intake import Imported, Intake
from weaver.store.gaps import Gaps
from weaver.store.transcripts import Turn
from weaver.workspace import clock
from weaver.workspace.home import Home


@dataclass(frozen=True)
class Unheard:
    """When and where the owner told Weaver not to listen. A transcript records it all the same."""

    spells: Sequence[tuple[float, float]] = ()
    ignores: Callable[[str], bool] = lambda folder: False


class Session:
    """One transcript."""

    def __init__(self, home: Home, intake: Intake, done: Imported, unheard: Unheard, folder: str) -> None:
        intake.flush()  # a fork repeats the transcript before it
        self._ignored = unheard.ignores(folder)
        self._zone, self._intake, self._done = home.zone, intake, done
        self._gaps = Gaps(home.zone, intake.logged_on, unheard.spells)
        self._at: datetime | None = None

    def hear(self, turn: Turn) -> None:
        done = self._done
        at = self._at = clock.local(given, self._zone) if (given := moment(turn.at)) else self._at
        if not at:
            done.skip(NO_DATE)
        elif not (message := self._gaps.missing(turn, at, turn.session)):
            done.known += 1
        elif self._gaps.muted or self._ignored:
            done.unheard += 1
        else:
            done.messages += self._intake.add(message)
