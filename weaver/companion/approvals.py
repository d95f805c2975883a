"""The owner's answers to what unattended jobs asked for."""

from weaver.api import Workspace, parts_of
from weaver.base.errors import Changed, NotFound
from weaver.companion import records, toolbox
from weaver.companion.gate import Gate, Request, Verdict
from weaver.workspace.home import Home
from weaver.workspace.scope import Scope


def _home(workspace: Workspace) -> Home:
    parts_of(workspace).only_in_private()
    return parts_of(workspace).home


def pending(workspace: Workspace) -> list[Request]:
    """Oldest first. Show a request's `exactly` before asking about it."""
    return [Request(**each) for each in records.read(_home(workspace), "approvals")]


def decisions(workspace: Workspace) -> list[records.Record]:
    """Every decision of the gate, oldest first."""
    return records.read(_home(workspace), "decisions")


def approve(workspace: Workspace, request_id: str) -> str:
    """Carry out a request, at most once, and only if it would still do what was shown. Returns the tool's result."""
    request = _find(workspace, request_id)
    with Workspace(workspace.path, group=request.group or None) as own, toolbox.opened(own, only=request.tool) as tools:
        if request.tool not in tools:
            raise NotFound(f"The tool {request.tool} is not available now. Set it up again, or deny the request.")
        action = tools[request.tool].plan(request.arguments)
        if records.clean(action.exactly) != request.exactly:
            raise Changed(f"Request {request.id} would no longer do what it shows, so nothing was done. Deny it.")
        _settle(workspace, request, "approved")
        return records.clean(action.run())


def deny(workspace: Workspace, request_id: str) -> None:
    _settle(workspace, _find(workspace, request_id), "denied")


def _find(workspace: Workspace, request_id: str) -> Request:
    if found := [each for each in pending(workspace) if each.id == request_id]:
        return found[0]
    raise NotFound(f"No request has the id {request_id!r}. `weaver approvals` lists those that wait.")


def _settle(workspace: Workspace, request: Request, verdict: Verdict) -> None:
    home = _home(workspace)
    if not records.change(home, "approvals", lambda each: each["id"] == request.id):
        raise NotFound(f"Request {request.id} was just decided elsewhere. `weaver approvals log` shows how.")
    gate = Gate(home, Scope(request.group), request.origin, None)
    gate.record(request.tool, request.summary, verdict, request.id, request.exactly)
