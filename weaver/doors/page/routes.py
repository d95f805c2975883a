"""The routes that the page calls. Every write goes through the function that its command calls."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from weaver.api import parts_of
from weaver.base.errors import WeaverError
from weaver.companion import approvals
from weaver.companion.records import harmless
from weaver.curate import review
from weaver.doors.page import asking, contracts, days, erasing, overview, runs, topics
from weaver.doors.page.passes import API, Passes
from weaver.index.index import Index
from weaver.loader import context
from weaver.recall import reading
from weaver.workspace.scope import Scope, scope_of

if TYPE_CHECKING:
    from weaver.doors.http import Call, Handler

T = TypeVar("T")


def _read(call: Call, work: Callable[..., T], *args: object, **options: object) -> T:
    return parts_of(call.workspace).read(lambda index: work(index, *args, **options))


def _index(call: Call) -> Index:
    return parts_of(call.workspace).private_index


def _viewed(call: Call) -> Scope:
    """The owner may look as a group would. This only ever narrows what is shown."""
    return scope_of(call.get("group", str, "") or None)


def _ids(call: Call) -> list[str]:
    ids = call.get("ids", list)
    if not ids or not all(isinstance(each, str) for each in ids):
        raise WeaverError('Give "ids" as a list of one or more ids.')
    return ids


def _prompt(call: Call) -> object:
    home = parts_of(call.workspace).home
    prompt = context.build(home, scope=_viewed(call))
    return {**vars(prompt), "groups": _read(call, days.groups), "files": contracts.listed(home)}


def _pulse(call: Call) -> object:
    proposals = review.waiting(parts_of(call.workspace).home)
    return {"review": len(proposals), "approvals": len(approvals.pending(call.workspace))}


def _requests(call: Call) -> object:
    return [
        {"id": each.id, "origin": each.origin, "group": each.group, "at": each.at, "exactly": harmless(each.exactly)}
        for each in approvals.pending(call.workspace)
    ]


def _update(call: Call) -> object:
    fact = call.workspace.why(call.get("id", str)).fact
    asking.check_unchanged(fact.text, call.get("seen", str))
    return call.workspace.update(fact.id, call.get("text", str), category=call.get("category", str, None))


def _decide(call: Call) -> object:
    seen = call.get("seen", dict)
    if not seen:
        raise WeaverError('Give "seen" as an object of ids and the wording that each had.')
    for each in review.waiting(parts_of(call.workspace).home):
        asking.check_unchanged(each.fact.text, seen.get(each.fact.id, each.fact.text))
    return review.decide(
        _index(call), list(seen), accept=call.get("accept", bool), text=call.get("text", str, None)
    ).summary


def _undo(call: Call) -> object:
    done = call.workspace.undo(call.get("run", str))
    return {"removed": len(done.removed), "restored": len(done.restored), "kept": len(done.kept)}


def _consolidate(call: Call) -> object:
    outcome = call.workspace.consolidate()
    if outcome.problems:
        raise WeaverError(outcome.trouble)
    return {"read": outcome.read, "summary": outcome.changes.summary, "waiting": outcome.waiting}


READS: dict[str, Handler] = {
    "GET pulse": _pulse,
    "GET approvals": _requests,
    "GET home": lambda c: overview.overview(parts_of(c.workspace)),
    "GET activity": lambda c: _read(c, days.activity, c.get("first", str), c.get("last", str), scope=_viewed(c)),
    "POST ask": lambda c: asking.answers(c.workspace, c.get("question", str), c.get("budget", int, 2000)),
    "GET facts/{id}": lambda c: _read(c, asking.explained, c.get("id", str)),
    "GET passage": lambda c: _read(c, asking.passage, c.get("path", str), c.get("line", int)),
    "GET topics": lambda c: _read(c, reading.topics),
    "GET topics/{name}": lambda c: _read(c, topics.topic, c.get("name", str)),
    "GET graph": lambda c: _read(c, topics.graph),
    "GET day": lambda c: _read(c, days.log, c.get("day", str, ""), scope=_viewed(c)),
    "GET runs": lambda c: _read(c, runs.listed, c.get("skip", int, 0)),
    "GET runs/{run}": lambda c: runs.diff(parts_of(c.workspace), c.get("run", str)),
    "GET review": lambda c: _read(c, runs.queue),
    "GET prompt": _prompt,
    "GET files/{name}": lambda c: contracts.opened(parts_of(c.workspace).home, c.get("name", str)),
    "POST forget/preview": lambda c: erasing.preview(c.workspace.path, _ids(c)),
}
WRITES: dict[str, Handler] = {
    "POST facts": lambda c: c.workspace.remember(c.get("text", str), category=c.get("category", str, None)),
    "PUT facts/{id}": _update,
    "POST facts/{id}/pin": lambda c: c.workspace.pin(c.get("id", str), pinned=c.get("pinned", bool)),
    "POST facts/{id}/retire": lambda c: c.workspace.retire(c.get("id", str)),
    "POST forget": lambda c: erasing.erase(c.workspace.path, _ids(c), history=c.get("history", bool, False)),
    "POST review": _decide,
    "POST approvals/{id}/approve": lambda c: approvals.approve(c.workspace, c.get("id", str)),
    "POST approvals/{id}/deny": lambda c: approvals.deny(c.workspace, c.get("id", str)),
    "POST runs/{run}/undo": _undo,
    "POST consolidate": _consolidate,
    "POST doctor": lambda c: overview.examined(c.workspace, fix=c.get("fix", bool, False)),
    "PUT files/{name}": lambda c: contracts.write(
        _index(c), c.get("name", str), c.get("text", str), c.get("version", str)
    ),
}


class _Warnings(logging.Handler):
    """What this thread would have printed on a terminal, such as "Saved, but not committed"."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.thread, self.said = threading.get_ident(), list[str]()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self.thread:
            self.said.append(record.getMessage())


def _writing(handler: Handler) -> Handler:
    def handle(call: Call) -> object:
        logger, warnings = logging.getLogger("weaver"), _Warnings()
        logger.addHandler(warnings)
        try:
            return {"result": handler(call), "warnings": list(dict.fromkeys(warnings.said))}
        finally:
            logger.removeHandler(warnings)
            call.service.written()

    return handle


def handlers(passes: Passes) -> dict[str, Handler]:
    """By method and path. The guard lets only the owner through to these."""
    signing_in: dict[str, Handler] = {
        "POST ticket": lambda c: {"ticket": passes.ticket(c.service.secret)},
        "POST sign-in": lambda c: {"key": passes.key(c.service.secret)},
    }
    every = signing_in | READS | {name: _writing(handler) for name, handler in WRITES.items()}
    return {name.replace(" ", f" {API}"): handler for name, handler in every.items()}
