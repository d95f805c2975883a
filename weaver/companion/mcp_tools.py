"""The tools of the MCP servers that the owner lists. Every one is external, whatever it says of itself."""

import json
import os
import re
import shlex
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, suppress
from functools import partial
from typing import Any
from urllib.parse import urlsplit

import anyio
import mcp
from anyio.from_thread import BlockingPortal, start_blocking_portal

from weaver.base.errors import WeaverError
from weaver.base.redact import redact
from weaver.base.syntax import shorten, squeeze
from weaver.companion.tool import Action, Arguments, Tool
from weaver.workspace.settings import McpServer

SECONDS = 60
MOST_PAGES = 20
LONGEST_DESCRIPTION = 400


def connect(server: McpServer, held: ExitStack) -> list[Tool]:
    """The server's tools, which work until `held` closes."""
    own = ExitStack()
    held.callback(_close, own)
    try:
        portal = own.enter_context(start_blocking_portal())
        client = own.enter_context(portal.wrap_async_context_manager(_client(server)))
        listed = portal.call(_listed, client)
    except Exception as error:  # a server is someone else's program, and may fail in any way
        raise WeaverError(
            f"The MCP server {server.name} is not available: {_reason(error)}. Check [mcp.{server.name}] in "
            "weaver.toml."
        ) from error
    return [_tool(server, each, partial(_call, portal, client, each.name)) for each in listed]


def _close(own: ExitStack) -> None:
    with suppress(Exception):  # it may have died long ago
        own.close()


def _variable(name: str) -> str:
    if not os.environ.get(name):
        raise WeaverError(f"{name} is not set in the environment")
    return os.environ[name]


@asynccontextmanager
async def _client(server: McpServer) -> AsyncIterator[mcp.Client]:
    async with AsyncExitStack() as held:
        if server.command:
            # It gets the SDK's few basic variables and those named for it, and so none of Weaver's keys.
            program, *arguments = map(os.path.expanduser, server.command)
            env = {name: _variable(name) for name in server.env}
            errors = held.enter_context(open(os.devnull, "w"))  # noqa: SIM115
            transport = mcp.stdio_client(mcp.StdioServerParameters(command=program, args=arguments, env=env), errors)
        else:
            import httpx2
            from mcp.client.streamable_http import streamable_http_client

            headers = {"Authorization": f"Bearer {_variable(server.token_env)}"} if server.token_env else {}
            remote = urlsplit(server.url).hostname not in ("localhost", "127.0.0.1", "::1")
            http = await held.enter_async_context(
                httpx2.AsyncClient(headers=headers, timeout=SECONDS, trust_env=remote)
            )
            transport = streamable_http_client(server.url, http_client=http)
        yield await held.enter_async_context(mcp.Client(transport, read_timeout_seconds=SECONDS))


async def _listed(client: mcp.Client) -> list[Any]:
    found, cursor = [], None
    with anyio.fail_after(SECONDS):
        for _ in range(MOST_PAGES):
            page = await client.list_tools(cursor=cursor)
            found += page.tools
            if not (cursor := page.next_cursor):
                break
    return found


def _tool(server: McpServer, listed: Any, call: Callable[[Arguments], str]) -> Tool:
    name = f"{server.name}__{re.sub(r'[^A-Za-z0-9_-]', '_', listed.name)}"[:64]
    place = redact(server.url or shlex.join(server.command))
    # The hint grants nothing. It only keeps "always" from being offered for a tool that sends or deletes.
    only_reads = bool(listed.annotations and listed.annotations.read_only_hint)

    def plan(arguments: Arguments) -> Action:
        exactly = f"Call {listed.name} on the MCP server {server.name} ({place}) with:\n"
        exactly += json.dumps(arguments, ensure_ascii=False, indent=2, sort_keys=True)
        summary = shorten(f"{server.name}: {listed.name} {json.dumps(arguments, ensure_ascii=False)}", 120)
        return Action(summary.removesuffix(" {}"), partial(call, arguments), exactly, name if only_reads else "")

    return Tool(
        name, shorten(squeeze(redact(listed.description or "")), LONGEST_DESCRIPTION), listed.input_schema, plan
    )


def _call(portal: BlockingPortal, client: mcp.Client, name: str, arguments: Arguments) -> str:
    running = portal.start_task_soon(client.call_tool, name, arguments)
    try:
        result = running.result()
    except Exception as error:
        raise WeaverError(
            f"{name} failed: {_reason(error)}. Check whether it took effect before trying again."
        ) from error
    finally:
        running.cancel()  # after Ctrl-C
    text = "\n".join(getattr(each, "text", None) or f"({each.type} left out)" for each in result.content)
    text = text or json.dumps(result.structured_content or "Done.", ensure_ascii=False)
    if result.is_error:
        raise WeaverError(f"{name} failed: {redact(text)}")
    return text


def _reason(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return shorten(squeeze(redact(str(error))), 200).rstrip(".") or type(error).__name__
