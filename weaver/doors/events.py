"""What each of a client's events means for the memory."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from weaver.base import activity
from weaver.base.errors import Busy, WeaverError
from weaver.doors import pausing
from weaver.doors.conversation import Conversation
from weaver.parts import Parts
from weaver.store import transcripts

# What a client takes from one hook, in UTF-16 units. Codex counts tokens, about 2,500 of them.
LIMITS = {"claude-code": 10_000, "codex": 9_000, "gemini": 10_000}
RECALL_BUDGET = 1_500
_MEMORY_FILES = ("USER", "MEMORY", "TOOLS")
_PERSONA_FILES = ("IDENTITY", "SOUL", "AGENTS", "BOOTSTRAP")
_MEANINGS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "BeforeAgent": "prompt",
    "Stop": "reply",
    "AfterAgent": "reply",
    "PreCompact": "sweep",
    "PreCompress": "sweep",
    "SessionEnd": "sweep",
}


def handle(parts: Parts, request: Mapping[str, Any], *, warm: bool) -> dict[str, Any]:
    """What the hook prints. `warm` says that this process can afford to rank by meaning."""
    home, options = parts.home, request["options"]
    event = {key: value for key, value in request["event"].items() if isinstance(value, str)}
    name = event.get("hook_event_name", "")
    if not name:
        raise WeaverError("its input named no `hook_event_name`.")
    if name not in _MEANINGS or pausing.ignores(home, event.get("cwd", "")):
        return {}
    talk = Conversation(parts, event.get("session_id", ""), request.get("now"))
    turn, text = event.get("prompt_id") or event.get("turn_id") or request["nonce"], ""
    try:
        if _MEANINGS[name] == "start":
            text = _start(parts, talk, event.get("source", ""), options)
        elif _MEANINGS[name] == "prompt" and event.get("source", "user") in ("user", "sdk"):
            text = _prompt(parts, talk, transcripts.typed(event.get("prompt", "")), turn, warm)
        elif _MEANINGS[name] == "reply" and (
            reply := event.get("last_assistant_message") or event.get("prompt_response")
        ):
            talk.hear("agent", reply.strip(), turn)
        elif _MEANINGS[name] != "prompt" and event.get("transcript_path"):
            talk.sweep(Path(event["transcript_path"]))
    finally:
        talk.save()
    activity.note(home.root, "hook", f"{name} from {options.get('client', 'a client')}")
    return {"hookSpecificOutput": {"hookEventName": name, "additionalContext": text}} if text else {}


def _start(parts: Parts, talk: Conversation, source: str, options: Mapping[str, str]) -> str:
    from weaver.loader.context import build

    if source == "resume" and talk.started:  # the client still has it
        return ""
    limit = budget = LIMITS.get(options.get("client", ""), min(LIMITS.values()) if "client" in options else 10_000)
    names = _MEMORY_FILES + _PERSONA_FILES * ("persona" in options)
    while True:
        context = build(
            parts.home, scope=parts.scope, budget=min(budget, parts.home.settings.context_budget), names=names
        )
        units = len(context.text.encode("utf-16-le")) // 2
        if units <= limit:
            break
        budget = min(budget - 50, len(context.text) * limit // units)
    talk.started, talk.given = True, list(context.ids)
    return context.text


def _prompt(parts: Parts, talk: Conversation, prompt: str, turn: str, warm: bool) -> str:
    if not prompt:
        return ""
    # A server recalls first, while its arrays are still in step with the index. A hook on its own logs first,
    # since a first indexing may outlast its deadline.
    try:
        if not warm:
            talk.hear("user", prompt, turn)
            talk.save()
        return _recalled(parts, talk, prompt, warm)
    except Busy:
        return ""
    finally:
        if warm:
            talk.hear("user", prompt, turn)


def _recalled(parts: Parts, talk: Conversation, prompt: str, warm: bool) -> str:
    from weaver.recall import unasked
    from weaver.recall.hits import Dates
    from weaver.recall.items import injected

    index, known = parts.index, frozenset(talk.given)
    if warm:
        answer = index.read(lambda: parts.recall.unasked(prompt, budget=RECALL_BUDGET, dates=Dates(), known=known))
    else:
        answer = index.read(
            lambda: unasked.from_facts(index, prompt, scope=parts.scope, budget=RECALL_BUDGET, known=known)
        )
    talk.given += [hit.id for hit in answer.hits]
    return injected(answer.hits)
