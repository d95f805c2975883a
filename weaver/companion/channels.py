"""Delivering a message. It is kept before it is sent, and stays until a channel has taken it."""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from weaver.base import files
from weaver.base.errors import Busy, NotFound, WeaverError
from weaver.base.syntax import digest
from weaver.companion import quiet, records
from weaver.store import tree
from weaver.workspace.home import Home
from weaver.workspace.scope import Scope, scope_of
from weaver.workspace.settings import Channel

TERMINAL = Channel("terminal")
SECONDS = 30
LONGEST_WAIT = 60  # minutes between two tries

Terminal = Callable[[str], object] | None  # None when no terminal is there to print on


@dataclass(frozen=True)
class Letter:
    id: str
    at: str
    origin: str
    channel: str
    group: str  # the scope that it was written in
    text: str
    tries: int = 0
    tried: str = ""


def named(home: Home, name: str) -> Channel:
    known = {each.name: each for each in (TERMINAL, *home.settings.channels)}
    if name and name not in known:
        raise NotFound(
            f'No channel is called "{name}". Use {", ".join(known)}, or add [channels.{name}] to weaver.toml.'
        )
    return known[name or TERMINAL.name]


def scope_for(channel: Channel) -> Scope:
    return scope_of(channel.group or None)


def post(home: Home, channel: Channel, origin: str, text: str) -> None:
    at, group = records.stamp(home), scope_for(channel).group
    records.add(home, "outbox", asdict(Letter(digest(os.urandom(8).hex()), at, origin, channel.name, group, text)))


def waiting(home: Home) -> list[Letter]:
    return [Letter(**each) for each in records.read(home, "outbox")]


def for_terminal(home: Home) -> bool:
    return any(_channel_for(home, letter) is TERMINAL for letter in waiting(home))


def deliver(home: Home, terminal: Terminal, *, patient: bool = False, only_terminal: bool = False) -> list[str]:
    """Send what waits, and return the problems. `patient` leaves longer and longer between tries."""
    problems: dict[str, str] = {}
    if not waiting(home):
        return []
    with suppress(Busy), home.lock("outbox", wait=0 if patient or only_terminal else SECONDS):
        for letter in sorted(waiting(home), key=lambda each: datetime.fromisoformat(each.at)):
            channel = _channel_for(home, letter)
            held = not terminal if channel is TERMINAL else only_terminal or _must_wait(home, letter, patient)
            if held or channel.name in problems:
                continue
            try:
                _send(home, channel, letter, terminal)
                again = []
            except WeaverError as error:
                problems[channel.name] = (
                    f"Could not deliver to {channel.name}: {error} The message is kept for a retry."
                )
                again = [asdict(replace(letter, tries=letter.tries + 1, tried=records.stamp(home)))]
            if letter in waiting(home):  # or else it was forgotten meanwhile
                records.change(home, "outbox", lambda each: each["id"] == letter.id, *again)  # noqa: B023
    return list(problems.values())


def _channel_for(home: Home, letter: Letter) -> Channel:
    """If its channel has gone, or has other readers by now, only the owner gets it."""
    found = [each for each in home.settings.channels if each.name == letter.channel]
    return found[0] if found and scope_for(found[0]).group in ("", letter.group) else TERMINAL


def _must_wait(home: Home, letter: Letter, patient: bool) -> bool:
    if not letter.tried:
        return False
    rest = timedelta(minutes=min(2 ** (letter.tries - 1), LONGEST_WAIT))
    too_soon = patient and abs(records.instant(home) - datetime.fromisoformat(letter.tried)) < rest
    return too_soon or (letter.origin == "heartbeat" and quiet.is_night(home))


def _send(home: Home, channel: Channel, letter: Letter, terminal: Terminal) -> None:
    written = letter.at[:16].replace("T", " ")
    if channel.file:
        _append(home, channel.file, [f"## {written}, {letter.origin}", "", *letter.text.splitlines(), ""])
    elif channel.command:
        _pipe(home, channel.command, letter.text)
    elif channel.webhook or channel.webhook_env:
        _call(channel, letter)
    elif terminal:
        late = records.instant(home) - datetime.fromisoformat(letter.at) > timedelta(minutes=5)
        terminal(f"({written}) {letter.text}" if late else letter.text)


def _append(home: Home, name: str, lines: list[str]) -> None:
    path = (home.root / Path(name).expanduser()).resolve()
    if path.is_relative_to(home.root) and tree.kind_of(path.relative_to(home.root).as_posix()):
        raise WeaverError(f"{name} would be read back as a memory. Name a .txt file, or one outside the workspace.")
    try:
        files.append(files.read(path), lines)
    except OSError as error:
        raise files.unwritable(path, error) from error


def _pipe(home: Home, command: tuple[str, ...], text: str) -> None:
    """On stdin and with no shell, so that nothing in a message can become an option or a command."""
    try:
        status = subprocess.run(
            [os.path.expanduser(command[0]), *command[1:]],
            input=f"{text}\n".encode(),
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=home.root,
            env=os.environ | {"WEAVER_HOOKS": "off"},
            timeout=SECONDS,
        ).returncode
    except subprocess.TimeoutExpired as error:
        raise WeaverError(f"{command[0]} did not finish in {SECONDS} seconds.") from error
    except OSError as error:
        raise WeaverError(f"{command[0]} cannot be run ({error.strerror}).") from error
    if status:
        raise WeaverError(f"{command[0]} exited with status {status}.")


def _call(channel: Channel, letter: Letter) -> None:
    """No error names the address, which is often the secret."""
    from urllib.parse import urlsplit

    import requests

    url = channel.webhook or os.environ.get(channel.webhook_env, "")
    if not url.startswith(("http://", "https://")):
        raise WeaverError(f"{channel.webhook_env or '`webhook`'} must hold an address that starts with https://.")
    # Slack reads `text`, and Discord `content`.
    body = {"id": letter.id, "at": letter.at, "origin": letter.origin, "text": letter.text, "content": letter.text}
    try:
        with requests.Session() as session:
            session.trust_env = urlsplit(url).hostname not in ("localhost", "127.0.0.1", "::1")
            status = session.post(url, json=body, timeout=SECONDS, allow_redirects=False).status_code
    except (requests.RequestException, ValueError) as error:
        raise WeaverError("the webhook cannot be reached.") from error
    if not 200 <= status < 300:
        raise WeaverError(f"the webhook answered {status}.")
