"""The safety gate. Consent comes from the keyboard or from weaver.toml, and from no text that a model has read."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Literal

from weaver.base.syntax import digest
from weaver.companion import permissions, records
from weaver.companion.tool import Action, Arguments
from weaver.workspace.home import Home
from weaver.workspace.scope import Scope

Consent = Literal["yes", "no", "always"]
Verdict = Literal["internal", "permitted", "approved", "denied", "queued", "refused"]
RUNS = ("internal", "permitted", "approved")


@dataclass(frozen=True)
class Request:
    """An external action that waits for its owner."""

    id: str
    at: str
    origin: str  # chat, heartbeat, or cron and the job's id
    group: str
    tool: str
    arguments: Arguments
    summary: str
    exactly: str


@dataclass(frozen=True)
class Gate:
    home: Home
    scope: Scope
    origin: str
    ask: Callable[[Action], Consent] | None  # None when nobody is there

    def decide(self, tool: str, arguments: Arguments, action: Action) -> Verdict:
        """The decision is on record before anything runs."""
        verdict, reason = self._verdict(tool, arguments, action)
        self.record(tool, action.summary, verdict, reason, action.exactly)
        return verdict

    def record(self, tool: str, summary: str, verdict: Verdict, reason: str = "", exactly: str = "") -> None:
        what = {"tool": tool, "summary": summary, "verdict": verdict, "reason": reason, "exactly": exactly}
        where = {"at": records.stamp(self.home), "origin": self.origin, "group": self.scope.group}
        records.add(self.home, "decisions", where | what)

    def _verdict(self, tool: str, arguments: Arguments, action: Action) -> tuple[Verdict, str]:
        if not action.exactly:
            return "internal", ""
        if not action.always_ask and (permission := permissions.covering(self.home, tool, arguments)):
            return "permitted", permission
        if not self.ask:
            return self._queue(tool, action.later or arguments, action)
        consent = self.ask(action)
        if consent == "always" and action.permission:
            permissions.grant(self.home, action.permission)
            return "approved", f"and from now on: {action.permission}"
        return ("approved" if consent == "yes" else "denied"), ""

    def _queue(self, tool: str, arguments: Arguments, action: Action) -> tuple[Verdict, str]:
        key = digest(self.scope.group, tool, action.exactly, length=6)  # so that asking again adds nothing
        today = self.home.today()
        if any(
            each["reason"] == key and each["verdict"] == "denied" and each["at"].startswith(today)
            for each in records.read(self.home, "decisions")
        ):
            return "refused", "already denied today"
        at, group = records.stamp(self.home), self.scope.group
        request = Request(key, at, self.origin, group, tool, arguments, action.summary, action.exactly)
        records.change(self.home, "approvals", lambda each: each["id"] == key, asdict(request))
        return "queued", key
