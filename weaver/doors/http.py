"""The HTTP routes. docs/api.md documents them."""

import json
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import asdict, dataclass
from typing import Any, TypeVar

import anyio
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from starlette.types import ASGIApp

from weaver import __version__
from weaver.api import Workspace, parts_of
from weaver.base import activity
from weaver.base.errors import Busy, Changed, Forbidden, NotFound, WeaverError
from weaver.doors import events, reme
from weaver.doors.guard import Guard
from weaver.doors.mcp_http import McpDoor
from weaver.doors.page import assets
from weaver.doors.page import routes as page
from weaver.doors.page.passes import Passes
from weaver.doors.service import Service
from weaver.workspace.scope import scope_of

T = TypeVar("T")
_STATUS = {Forbidden: 403, NotFound: 404, Changed: 409, Busy: 503}
_KINDS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list", dict: "an object"}


@dataclass(frozen=True)
class Call:
    """A request: the caller's workspace, and the values in its body, query and path."""

    service: Service
    workspace: Workspace
    values: dict[str, Any]

    def get(self, name: str, kind: type[T], default: Any = ...) -> T:
        value = self.values.get(name)
        if value is None and default is not ...:
            return default  # type: ignore[no-any-return]
        if isinstance(value, str) and kind is not str:  # from a query
            value = (
                int(value)
                if kind is int and value.isdecimal() and len(value) < 10
                else [value]
                if kind is list
                else {"true": True, "false": False}.get(value, value)
            )
        if type(value) is not kind:
            raise WeaverError(f'Give "{name}" as {_KINDS[kind]}.')
        return value

    def labels(self) -> dict[str, Any]:
        return {"category": self.get("category", str, None), "tags": [str(tag) for tag in self.get("tags", list, [])]}

    def dates(self) -> dict[str, Any]:
        return {name: self.get(name, str, None) for name in ("since", "until", "as_of")}


def _context(call: Call) -> object:
    context = call.workspace.context(budget=call.get("budget", int, None))
    return {"text": context.text, "left_out": context.left_out}


def _say(call: Call) -> object:
    entries = call.workspace.say_all(call.get("messages", list))
    call.service.written()
    return {"entries": entries}


def _ask(call: Call) -> object:
    budget, unasked = call.get("budget", int, 2000), call.get("unasked", bool, False)
    return call.workspace.ask(call.get("question", str), budget=budget, unasked=unasked, **call.dates())


def _search(call: Call) -> object:
    words = call.get("words", str, "") or call.get("query", str, "")
    return call.workspace.search(
        words, role=call.get("role", str, None), limit=call.get("limit", int, 20), **call.labels(), **call.dates()
    )


def _hook(call: Call) -> object:
    parts_of(call.workspace).only_in_private()
    event, options = call.get("event", dict), call.get("options", dict)
    workspace = call.service.workspace(scope_of(options.get("group")))
    try:
        return events.handle(parts_of(workspace), call.values, warm=True)
    finally:
        call.service.written()
        if event.get("hook_event_name") == "SessionEnd":
            call.service.watcher.nudge(2)


def _stop(call: Call) -> object:
    parts_of(call.workspace).only_in_private()
    call.service.stopping.set()
    return {"stopping": True}


Handler = Callable[[Call], object]
ROUTES: dict[str, Handler] = {
    "GET /v1/context": _context,
    "POST /v1/say": _say,
    "POST /v1/ask": _ask,
    "POST /v1/search": _search,
    "POST /v1/get": lambda c: {"hits": c.workspace.get(c.get("target", str), around=c.get("around", int, 3))},
    "GET /v1/facts": lambda c: {"facts": c.workspace.facts(past=c.get("all", bool, False), **c.labels())},
    "POST /v1/facts": lambda c: c.workspace.remember(
        c.get("text", str), by_agent=c.get("by_agent", bool, False), **c.labels()
    ),
    "GET /v1/facts/{id}": lambda c: c.workspace.why(c.get("id", str)),
    "PUT /v1/facts/{id}": lambda c: c.workspace.update(
        c.get("id", str), c.get("text", str), by_agent=c.get("by_agent", bool, False), **c.labels()
    ),
    "DELETE /v1/facts/{id}": lambda c: c.workspace.retire(c.get("id", str)),
    "POST /v1/facts/{id}/pin": lambda c: c.workspace.pin(c.get("id", str), pinned=c.get("pinned", bool, True)),
    "POST /v1/hook": _hook,
    "POST /v1/stop": _stop,
}


def json_reply(value: object, status: int = 200) -> Response:
    text = json.dumps(value, default=lambda each: each.to_json() if hasattr(each, "to_json") else asdict(each))
    return Response(
        text, status, {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff"}, "application/json"
    )


def route(service: Service, name: str, handler: Handler) -> Route:
    """`name` is a method and a path. The handler runs in a worker thread, and returns JSON or a `Response`."""

    def answer(request: Request, body: bytes) -> Response:
        try:
            values = json.loads(body) if body.strip() else {}
            tags = {"tags": request.query_params.getlist("tags")}
            values = {**request.query_params, **tags, **values, **request.path_params}
        except (ValueError, TypeError, RecursionError):
            return json_reply({"error": "The body must be a JSON object."}, 400)
        try:
            result = handler(Call(service, service.workspace(request.scope["weaver.scope"]), values))
            return result if isinstance(result, Response) else json_reply(result)
        except WeaverError as error:
            return json_reply({"error": str(error)}, _STATUS.get(type(error), 400))
        except Exception as error:
            activity.note(service.home.root, "fault", f"The server failed on {name}: {type(error).__name__}")
            return json_reply({"error": f"Weaver hit a fault of its own ({type(error).__name__})."}, 500)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(answer, request, await request.body())

    method, path = name.split()
    return Route(path, endpoint, methods=[method])


def application(service: Service) -> ASGIApp:
    mcp, passes = McpDoor(service), Passes()

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        async with anyio.create_task_group() as mcp.tasks:
            yield
            mcp.tasks.cancel_scope.cancel()

    async def health(_: Request) -> Response:
        return json_reply({"status": "ok", "version": __version__})

    async def no_route(_: Request, error: Exception) -> Response:
        status = error.status_code if isinstance(error, HTTPException) else 500
        return json_reply({"error": "There is no such route and method. docs/api.md lists them."}, status)

    handlers = ROUTES | page.handlers(passes)
    for action in reme.ACTIONS if service.reme else ():
        handlers[f"POST /{action}"] = lambda call, action=action: reme.answer(call.workspace, action, call.values)  # type: ignore[misc]
    routes = [Route("/health", health), Route("/mcp", mcp), *(route(service, *each) for each in handlers.items())]
    failures: dict[Any, Callable[[Request, Exception], Awaitable[Response]]] = {HTTPException: no_route}
    return Guard(
        Starlette(routes=[*routes, assets.ROUTE], lifespan=lifespan, exception_handlers=failures), service, passes
    )
