"""ReMe's actions, so that its clients work unchanged. Each gives an answer and its metadata."""

import json
import os
import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from weaver import __version__
from weaver.api import Workspace, parts_of
from weaver.base import files, markdown
from weaver.base.errors import WeaverError
from weaver.base.redact import redact
from weaver.doors import pausing
from weaver.doors.conversation import Conversation
from weaver.recall import reading
from weaver.recall.items import described
from weaver.store import facts, journal, masking, transcripts
from weaver.store.gaps import Gaps
from weaver.store.transcripts import Turn

Values = Mapping[str, Any]
Reply = tuple[str, dict[str, Any]]


def version(workspace: Workspace, values: Values) -> Reply:
    return __version__, {"version": __version__}


def health_check(workspace: Workspace, values: Values) -> Reply:
    healthy = os.access(workspace.path, os.R_OK | os.W_OK)
    health = {"version": __version__, "healthy": healthy, "components": {"workspace": {"healthy": healthy}}}
    return f"Weaver {__version__} is {'healthy' if healthy else 'unable to use its workspace'}", {"health": health}


def search(workspace: Workspace, values: Values) -> Reply:
    query, limit = values.get("query"), min(max(int(values.get("limit") or 5), 1), 100)
    if not isinstance(query, str) or not query.strip():
        raise WeaverError("The query is empty.")
    found = workspace.ask(
        query, budget=max(limit * 400, 2000), since=values.get("start_date"), until=values.get("end_date")
    )
    # Weaver's scores order hits and have no scale, so a hit's rank stands for its score.
    scored = [(hit, 1 / (1 + rank / 4)) for rank, hit in enumerate(found.hits[:limit])]
    results = [
        {
            "id": hit.id,
            "text": described(hit),
            "path": hit.path,
            "start_line": hit.line,
            "end_line": hit.line,
            "scores": {"score": score},
            "metadata": {"kind": hit.kind, "date": hit.date, "current": hit.current},
        }
        for hit, score in scored
        if score >= float(values.get("min_score") or 0)
    ]
    header = "========== {0.path}:{0.line}-{0.line} [score={1:.4f}] ==========\n"
    lines = [header.format(hit, score) + described(hit) for hit, score in scored[: len(results)]]
    hybrid = bool(parts_of(workspace).meaning.vectors)
    counts = {"vector": len(results) * hybrid, "keyword": len(results), "returned": len(results), "hybrid": hybrid}
    return "\n".join(lines), {"results": results, "counts": counts, "link_expansion": {}}


def auto_memory(workspace: Workspace, values: Values) -> Reply:
    session, given, home = values.get("session_id"), values.get("messages") or [], parts_of(workspace).home
    if not session or not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        raise WeaverError("Give a session_id, and messages as a list of objects.")
    day, messages = values.get("date") or home.today(), []
    for each in given if not pausing.is_paused(home) else ():
        text = transcripts.text_in(each.get("content"))
        text = transcripts.typed(text) if each.get("role") == "user" else text.strip()
        if text and each.get("role") in ("user", "assistant"):
            # A time makes a message known again, when a client sends the whole conversation each time.
            said = each.get("created_at") or None
            at = said or (day if day != home.today() else None)
            messages.append({"role": each["role"], "text": text, "session": str(session), "at": at, "id": said})
    if len(messages) > 2:  # a client that sends more than the last exchange may be sending it all again
        gaps = Gaps(home.zone, partial(journal.logged_on, home, parts_of(workspace).scope), ())
        turns = [Turn("user" if each["role"] == "user" else "agent", each["text"], None) for each in messages]
        messages = [
            m
            for m, turn in zip(messages, turns, strict=True)
            if m["id"] or gaps.missing(turn, home.now(), str(session))
        ]
    existed = (workspace.path / f"memory/{day}.md").exists()
    logged = workspace.say_all(messages)
    path = logged[-1].path if logged else f"memory/{day}.md"
    done = {
        "date": day,
        "path": path,
        "created": bool(logged) and not existed,
        "modified": bool(logged),
        "n_messages": len(given),
    }
    return f"Logged {len(logged)} of {len(given)} messages.", done


ACTIONS = {each.__name__: each for each in (version, health_check, search, auto_memory)}


def answer(workspace: Workspace, action: str, values: Values) -> dict[str, Any]:
    """ReMe reports a failed action under HTTP 200."""
    try:
        text, metadata = ACTIONS[action](workspace, values)
    except (WeaverError, ValueError, TypeError) as error:
        return {"answer": redact(str(error)), "success": False, "metadata": {}}
    return {"answer": text, "success": True, "metadata": metadata}


def auto_memory_cc(workspace: Workspace, values: Values) -> Reply:
    session, parts = values["session_id"], parts_of(workspace)
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    path = next(projects.glob(f"*/{session}.jsonl"), None) if re.fullmatch(r"[\w-]{1,80}", session) else None
    if not path:
        raise WeaverError("Claude Code has no transcript with that session_id on this machine.")
    with path.open("rb") as lines:
        folder = next((each["cwd"] for each in transcripts.records(lines) if isinstance(each.get("cwd"), str)), "")
    talk = Conversation(parts, session, None)
    logged = 0 if pausing.ignores(parts.home, folder) else talk.sweep(path)
    talk.save()
    return f"Logged {logged} new messages.", {}


def _lines(workspace: Workspace, path: str) -> list[str]:
    """Only a file that the index knows, and with any secret masked."""
    parts, names = parts_of(workspace), (path, f"{path}.md")
    found = parts.read(
        lambda index: index.db.execute(
            "SELECT path FROM files WHERE path IN (?, ?) AND kind != 'ledger'", names
        ).fetchone()
    )
    if not found:
        raise WeaverError(f"The memory has no file {path!r}. `search` shows paths.")
    document = parts.home.read(found[0])
    return list(files.decode(document.path, masking.masked(found[0], document.raw or b"")).lines)


def read(workspace: Workspace, values: Values) -> Reply:
    return "\n".join(
        _lines(workspace, values["path"])[max((values["start_line"] or 1) - 1, 0) : values["end_line"]]
    ), {}


def frontmatter_read(workspace: Workspace, values: Values) -> Reply:
    return json.dumps(markdown.front_matter(_lines(workspace, values["path"])), ensure_ascii=False), {}


def daily_list(workspace: Workspace, values: Values) -> Reply:
    parts = parts_of(workspace)
    day = values["date"] or parts.home.today()
    found = parts.read(
        lambda index: index.db.execute("SELECT path FROM files WHERE day = ? AND grp = ''", (day,)).fetchall()
    )
    return "\n".join(f"- path: {path}" for (path,) in found) or f"Nothing was logged on {day}.", {}


def traverse(workspace: Workspace, values: Values) -> Reply:
    links, paths = parts_of(workspace).read(reading.links), {page.slug: page.path for page in workspace.topics()}
    ends = {"forward": ("subject",), "backward": ("object",)}.get(values["direction"], ("subject", "object"))
    starts = [values["path"]] if isinstance(values["path"], str) else values["path"]
    reached, met = set(map(facts.slug, starts)), []
    for _ in range(min(values["depth"], 5)):
        met = [link for link in links if any(getattr(link, end) in reached for end in ends)]
        reached |= {key for link in met for key in (link.subject, link.object)}
    lines = [
        f"{paths.get(link.subject, link.subject)} -{link.kind}-> {paths.get(link.object, link.object)}" for link in met
    ]
    return "\n".join(lines) or "Nothing is linked with that page.", {}
