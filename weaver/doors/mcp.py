"""The MCP tools, the same over stdio and HTTP. Scope is the caller's, and is no tool's argument."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from weaver import __version__, actions
from weaver.api import Workspace, parts_of
from weaver.base.errors import WeaverError
from weaver.base.shipped import shipped
from weaver.doors import conversation, pausing, reme
from weaver.recall.items import Answer

Category = Literal["fact", "preference", "procedure", "research", "event"]
# Text alone: given structured content too, a client shows its model that instead, at several times the tokens.
_TEXT: dict[str, Any] = {"structured_output": False}
_READS: dict[str, Any] = _TEXT | {"annotations": ToolAnnotations(read_only_hint=True, open_world_hint=False)}
_WRITES: dict[str, Any] = _TEXT | {"annotations": ToolAnnotations(destructive_hint=False, open_world_hint=False)}


@contextmanager
def _explained() -> Iterator[None]:
    """The SDK hides any other exception's text from the model."""
    try:
        yield
    except WeaverError as error:
        raise ToolError(str(error)) from error


def server(opened: Callable[[], Workspace]) -> MCPServer:
    made = MCPServer(
        "weaver", instructions=shipped("templates/prompts/mcp.md"), version=__version__, log_level="CRITICAL"
    )

    @made.tool(**_READS)
    def ask(
        question: str, budget: int = 2000, since: str | None = None, until: str | None = None, as_of: str | None = None
    ) -> str:
        """Ask the owner's memory. Gives facts and the words they stand on, best first, within `budget` characters.
        Dates may be part of the question ("last weekend"), or given as 2026-10-03."""
        with _explained():
            return str(opened().ask(question, budget=budget, since=since, until=until, as_of=as_of))

    @made.tool(**_READS)
    def get(id: str, around: int = 3) -> str:
        """Read what was said around a hit, given its id or its `path:line`."""
        with _explained():
            return str(Answer(tuple(opened().get(id, around=around))))

    @made.tool(**_WRITES)
    def say(text: str, role: Literal["user", "agent"] = "user", session: str | None = None) -> str:
        """Log a message. With the role `user`, give the owner's own words exactly, never a summary of them."""
        with _explained():
            home = parts_of(opened()).home
            if pausing.is_paused(home):
                return "Not logged: the owner has paused listening."
            if parts_of(opened()).scope.private and conversation.just_heard(home, role, text):
                return "Already heard. Hooks log this conversation, so there is no need to call `say`."
            return f"Logged as ^{opened().say(text, role=role, session=session).id}."

    @made.tool(**_WRITES)
    def memory(
        action: Literal["save", "search", "list", "update", "delete"],
        text: str = "",
        id: str = "",
        category: Category | None = None,
        tags: list[str] | None = None,
    ) -> str:
        """Work with facts. save: keep `text` as a note of your own. search: find the words in `text`. list: the
        newest facts. update: replace the fact `id` with `text`. delete: retire the fact `id`.
        `category` and `tags` label what is saved, and filter what is found."""
        with _explained():
            if action in ("save", "update") and pausing.is_paused(parts_of(opened()).home):
                return "Not saved: the owner has paused listening."
            return actions.memory(opened(), action, text=text, id=id, category=category, tags=tags or ())

    @made.resource("weaver://context", mime_type="text/markdown")
    def context() -> str:
        """The system prompt: who the agent is, what it knows of its owner, and the last few days."""
        return opened().context().text

    return made


def reme_server(opened: Callable[[], Workspace]) -> MCPServer:
    """The tools that ReMe's Claude Code plugin calls. Each returns only the answer."""
    made = MCPServer("weaver", version=__version__, log_level="CRITICAL")

    def answered(action: Callable[..., tuple[str, dict[str, Any]]], **values: object) -> str:
        with _explained():
            return action(opened(), values)[0]

    @made.tool(**_READS)
    def search(
        query: str, limit: int = 5, min_score: float = 0, start_date: str | None = None, end_date: str | None = None
    ) -> str:
        """Search the memory."""
        return answered(
            reme.search, query=query, limit=limit, min_score=min_score, start_date=start_date, end_date=end_date
        )

    @made.tool(**_READS)
    def read(path: str, start_line: int | None = None, end_line: int | None = None) -> str:
        """Read a file of the memory."""
        return answered(reme.read, path=path, start_line=start_line, end_line=end_line)

    @made.tool(**_READS)
    def traverse(path: str | list[str], depth: int = 1, direction: str = "both") -> str:
        """List the topic pages that are linked with this one."""
        return answered(reme.traverse, path=path, depth=depth, direction=direction)

    @made.tool(**_READS)
    def daily_list(date: str = "") -> str:
        """List a day's logs; by default today's."""
        return answered(reme.daily_list, date=date)

    @made.tool(**_READS)
    def frontmatter_read(path: str) -> str:
        """Read a file's front matter."""
        return answered(reme.frontmatter_read, path=path)

    @made.tool(**_WRITES)
    def auto_memory_cc(session_id: str) -> str:
        """Log what a Claude Code conversation holds that the memory lacks."""
        return answered(reme.auto_memory_cc, session_id=session_id)

    @made.tool(**_READS)
    def version() -> str:
        """The server's version."""
        return answered(reme.version)

    @made.tool(**_READS)
    def health_check() -> str:
        """Whether the server is well."""
        return answered(reme.health_check)

    return made
