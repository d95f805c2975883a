"""Adding Weaver to a client's settings, and taking it out again, with everything else left as it is."""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from weaver.base import files
from weaver.base.errors import WeaverError
from weaver.base.shipped import own_command

CLIENTS = ("claude-code", "codex", "gemini", "cursor", "claude-desktop")
_WORD = r"""(?:'[^']*'|"[^"]*"|[^\s'"&;|])"""
# Exactly `weaver [-w DIR] hook [options]`: an owner's own hook may well mention ~/weaver.
_OUR_HOOK = re.compile(
    rf"""(?:{_WORD}+ (?:-P )?-m |['"]?(?:[^&;"""
    rf"""|]*[/\\])?)weaver(?:\.exe)?['"]? (?:-w {_WORD}+ )?hook(?: --?[\w .@+=-]*)?"""
)
_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "SessionEnd")
_GEMINI_EVENTS = ("SessionStart", "BeforeAgent", "AfterAgent", "PreCompress", "SessionEnd")


@dataclass(frozen=True)
class Client:
    title: str
    mcp_file: Path
    hooks_file: Path | None = None
    hooks: dict[str, dict[str, int]] = field(default_factory=dict)  # each event's options
    next_step: str = "Restart it."


@dataclass(frozen=True)
class Edit:
    path: Path
    before: bytes | None
    after: bytes


def client_named(name: str) -> Client:
    home, seconds = Path.home(), {event: {"timeout": 10} for event in _EVENTS}
    if name == "claude-code":
        moved = os.environ.get("CLAUDE_CONFIG_DIR")
        settings = Path(moved or home / ".claude") / "settings.json"
        return Client(
            "Claude Code",
            Path(moved or home) / ".claude.json",
            settings,
            seconds,
            "Start a new conversation, and just talk.",
        )
    if name == "codex":
        folder = Path(os.environ.get("CODEX_HOME") or home / ".codex")
        events = seconds | {"SessionStart": {"timeout": 10, "additionalContextLimit": 0}, "SessionEnd": {"timeout": 3}}
        return Client(
            "Codex",
            folder / "config.toml",
            folder / "hooks.json",
            events,
            "Codex runs a hook only once you trust it: open /hooks there.",
        )
    if name == "gemini":
        settings = home / ".gemini/settings.json"
        return Client("Gemini CLI", settings, settings, {event: {"timeout": 10_000} for event in _GEMINI_EVENTS})
    if name == "cursor":
        return Client("Cursor", home / ".cursor/mcp.json")
    configs = {"darwin": home / "Library/Application Support", "win32": Path(os.environ.get("APPDATA", home))}
    folder = configs.get(sys.platform, Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"))
    return Client("Claude Desktop", folder / "Claude/claude_desktop_config.json")


def with_hooks(root: Path) -> list[str]:
    """The clients whose hooks name this workspace."""
    texts = {name: files.read(path).text for name in CLIENTS if (path := client_named(name).hooks_file)}
    return [name for name, text in texts.items() if f" hook --client {name}" in text and root.as_posix() in text]


def edits(name: str, root: Path | None, *, persona: bool = False, group: str | None = None) -> list[Edit]:
    """What connecting the workspace at `root` would change; with None, what disconnecting would."""
    client, command = client_named(name), [*own_command(), "-w", str(root)]
    scope = ["--group", group] if group else []
    hook = [*command, "hook", "--client", name, "--serve", *["--persona"] * persona, *scope]
    line = (
        subprocess.list2cmdline([part.replace("\\", "/") for part in hook])
        if sys.platform == "win32"
        else shlex.join(hook)
    )
    server = {"type": "stdio"} if name == "claude-code" else {}
    entry = server | {"command": command[0], "args": [*command[1:], "mcp", *scope]}

    def change(path: Path, settings: dict[str, Any]) -> None:
        if path == client.hooks_file:
            _set_hooks(
                settings,
                {event: {"type": "command", "command": line, **more} for event, more in client.hooks.items()}
                if root
                else {},
            )
        if path == client.mcp_file:
            _set_server(settings, "mcp_servers" if path.suffix == ".toml" else "mcpServers", entry if root else None)

    return [
        edit
        for path in dict.fromkeys(filter(None, (client.hooks_file, client.mcp_file)))
        if (edit := _edit(path, change))
    ]


def _edit(path: Path, change: Callable[[Path, dict[str, Any]], None]) -> Edit | None:
    import tomlkit

    document = files.read(path)
    try:
        settings: Any = (
            tomlkit.parse(document.text + "\n") if path.suffix == ".toml" else json.loads(document.text.strip() or "{}")
        )
        before = json.dumps(settings, default=str)
        change(path, settings)
    except (ValueError, TypeError, AttributeError) as error:
        raise WeaverError(
            f"{path} is not laid out as expected ({error}), so nothing was changed. Correct it, and try again."
        ) from error
    if json.dumps(settings, default=str) == before:
        return None
    indent = next((found[0] for line in document.lines if (found := re.match(r"[ \t]+", line))), "  ")
    text = (
        tomlkit.dumps(settings) if path.suffix == ".toml" else json.dumps(settings, indent=indent, ensure_ascii=False)
    )
    return Edit(path, document.raw, document.mark + document.encode(text.strip("\n").split("\n")))


def _set_hooks(settings: dict[str, Any], wanted: dict[str, dict[str, Any]]) -> None:
    hooks = settings.get("hooks", {})
    for event in dict.fromkeys([*hooks, *wanted]):
        groups = hooks.get(event)
        if isinstance(groups, list) or event in wanted:
            ours = [
                each
                for group in groups or ()
                for each in group.get("hooks", ())
                if _OUR_HOOK.fullmatch(each.get("command", ""))
            ]
            if ours != ([wanted[event]] if event in wanted else []):
                kept = [
                    group | {"hooks": [each for each in group["hooks"] if each not in ours]}
                    if "hooks" in group
                    else group
                    for group in groups or ()
                ]
                hooks[event] = [group for group in kept if group.get("hooks", True)] + [
                    {"hooks": [wanted[event]]} for _ in [event] if event in wanted
                ]
                if not hooks[event]:
                    del hooks[event]
                _put(settings, "hooks", hooks)


def _set_server(settings: dict[str, Any], key: str, entry: dict[str, Any] | None) -> None:
    servers = settings.get(key, {})
    if entry and any(servers.get("weaver", {}).get(name) != value for name, value in entry.items()):
        servers["weaver"] = {**servers.get("weaver", {}), **entry}
        settings.setdefault(key, servers)
    elif not entry and servers.pop("weaver", None) is not None and not servers:
        del settings[key]


def _put(settings: dict[str, Any], key: str, value: dict[str, Any]) -> None:
    if value:
        settings[key] = value
    else:
        settings.pop(key, None)


def apply(edit: Edit) -> Path | None:
    """Returns the backup, if there was a file to back up. No earlier backup is overwritten."""
    backup = None
    if edit.before is not None:
        names = (edit.path.with_name(f"{edit.path.name}.weaver-backup{f'-{n}' * (n > 1)}") for n in count(1))
        backup = next(each for each in names if files.read_bytes(each) in (None, edit.before))
        files.replace(backup, edit.before, expected=files.read_bytes(backup))
    files.replace(edit.path, edit.after, expected=edit.before)
    return backup
