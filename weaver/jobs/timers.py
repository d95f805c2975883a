"""What `weaver serve` does by the clock. Each is called several times a minute, and decides whether it is due."""

import sys
from collections.abc import Callable

from weaver.api import Workspace, parts_of
from weaver.base.errors import Busy, WeaverError
from weaver.companion.records import harmless

_reported: dict[str, list[str]] = {}


def _report(doing: str, problems: list[str]) -> None:
    """A problem that lasts, such as a mistyped line, is reported once and not on every tick."""
    before, _reported[doing] = _reported.get(doing), problems
    if problems and problems != before:
        raise WeaverError(" ".join(problems))


def _cron(workspace: Workspace) -> None:
    from weaver.companion import cron

    _report("cron", cron.run_due(parts_of(workspace).home, patient=True))


def _heartbeat(workspace: Workspace) -> None:
    from weaver.companion import heartbeat

    try:
        heartbeat.beat(parts_of(workspace).home)
    except Busy:
        pass
    except WeaverError as error:
        _report("heartbeat", [str(error)])
    else:
        _report("heartbeat", [])


def _deliver(workspace: Workspace) -> None:
    from weaver.companion import channels

    # A server in the background has no terminal: what is meant for one waits for the next chat.
    terminal = (lambda text: print(harmless(text), flush=True)) if sys.stdout and sys.stdout.isatty() else None
    _report("deliver", channels.deliver(parts_of(workspace).home, terminal, patient=True))


def _refresh(workspace: Workspace) -> None:
    from weaver.companion import refresh

    refresh.on_timer(workspace)


def _archive(workspace: Workspace) -> None:
    from weaver.keeping.vault import nightly

    nightly(parts_of(workspace).home)


JOBS: dict[str, Callable[[Workspace], object]] = {
    "run the scheduled jobs": _cron,
    "run the heartbeat": _heartbeat,
    "deliver a message": _deliver,
    "refresh from the web": _refresh,
    "archive the vault": _archive,
}
