"""The interactive chat: line editing, its history, and a few commands."""

import re
from collections.abc import Callable, Iterable
from functools import partial

from prompt_toolkit import PromptSession
from prompt_toolkit.history import History
from prompt_toolkit.key_binding import KeyBindings
from rich.text import Text

from weaver.base import files
from weaver.base.errors import WeaverError
from weaver.base.notices import count
from weaver.base.syntax import escape, unescape
from weaver.companion import channels, first_run, records
from weaver.companion.chat import Chat
from weaver.companion.screen import Screen

MOST_RECALLED = 500
HELP = """/new    start a new conversation
/tools  list the tools
/quit   leave, as Ctrl-D does
Ctrl-C stops a reply. Alt-Enter starts a new line. The arrows and Ctrl-R bring back earlier messages."""


class _History(History):
    """Kept without secrets, apart for each scope, and only of what the log may hold as well."""

    def __init__(self, chat: Chat) -> None:
        super().__init__()
        self._chat, self._name = chat, f"chat-history-{chat.scope.group}".rstrip("-")

    def load_history_strings(self) -> Iterable[str]:
        lines = files.read(self._chat.home.state(self._name)).lines
        return [unescape(line) for line in reversed(lines[-MOST_RECALLED:])]

    def store_string(self, string: str) -> None:
        if self._chat.listening() and self._chat.home.settings.capture == "verbatim":
            files.append(files.read(self._chat.home.state(self._name)), [escape(records.clean(string))])


def converse(chat: Chat, screen: Screen) -> None:
    keys = KeyBindings()
    keys.add("escape", "enter")(lambda event: event.current_buffer.insert_text("\n"))
    session: PromptSession[str] = PromptSession(history=_History(chat), key_bindings=keys)
    _welcome(chat, screen)
    if chat.conversation.first_run:
        _turn(screen, chat.greet)
    while True:
        if chat.scope.private:
            channels.deliver(chat.home, screen.message, only_terminal=True)
        try:
            text = session.prompt([("bold ansicyan", "› ")], prompt_continuation="  ").strip()
        except KeyboardInterrupt:
            if not session.default_buffer.text:
                screen.notice("Ctrl-D or /quit leaves.\n")
            continue
        except EOFError:
            return
        if text in ("/quit", "/exit"):
            return
        if re.fullmatch(r"/[a-z?]+", text):
            screen.notice(_command(chat, text) + "\n")
        elif text:
            _turn(screen, partial(chat.send, text))


def _welcome(chat: Chat, screen: Screen) -> None:
    where = "private" if chat.scope.private else f"group {chat.scope.group}"
    name = records.harmless(records.clean(first_run.name_of(chat.home, "IDENTITY"))) or "Weaver"
    screen.console.print(Text.assemble((name, "bold"), (f" · {chat.conversation.model_name} · {where} · /help", "dim")))
    if not chat.listening():
        screen.notice("Listening is paused, so nothing is logged. `weaver resume` ends that.", "yellow")
    if chat.scope.private and (waiting := records.read(chat.home, "approvals")):
        screen.notice(f"Waiting in `weaver approvals`: {count(len(waiting), 'request')}.", "yellow")


def _command(chat: Chat, command: str) -> str:
    if command == "/new":
        chat.begin_again()
        return "A new conversation. The last one stays in the memory."
    return ", ".join(chat.conversation.tools) if command == "/tools" else HELP


def _turn(screen: Screen, take: Callable[[], None]) -> None:
    screen.console.print()
    try:
        try:
            screen.work()
            take()
        finally:
            screen.rest()
    except KeyboardInterrupt:
        screen.notice("Stopped.")
    except WeaverError as error:
        screen.notice(str(error), "red")
    screen.console.print()
