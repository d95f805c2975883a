"""How a chat looks: Markdown as it streams, a line for each tool, and the question before an external action."""

import re
import sys
from dataclasses import dataclass

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.padding import Padding
from rich.panel import Panel
from rich.spinner import Spinner
from rich.text import Text

from weaver.companion.conversation import Audience, Outcome
from weaver.companion.gate import Consent
from weaver.companion.records import harmless
from weaver.companion.tool import Action

_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])
_MARKS = {
    "done": ("✓", "", "dim"),
    "failed": ("✗", "", "yellow"),
    "denied": ("✗", " (declined)", "dim"),
    "queued": ("…", " (waits in `weaver approvals`)", "yellow"),
}


class PlainScreen:
    """For a pipe: the reply on stdout once it is whole, and all else on stderr."""

    def __init__(self) -> None:
        self._text = ""

    @property
    def audience(self) -> Audience:
        return Audience(self.text, self.used, self.notice)

    def text(self, text: str) -> None:
        self._text = text

    def used(self, summary: str, outcome: Outcome) -> None:
        mark, remark, style = _MARKS[outcome]
        self.notice(f"{mark} {summary}{remark}", style)

    def notice(self, text: str, style: str = "dim") -> None:
        self.rest()
        print(harmless(text), file=sys.stderr, flush=True)

    def work(self) -> None:
        """A turn begins."""

    def rest(self) -> None:
        """Finish what is being shown."""
        if self._text:
            print(self._text, flush=True)
        self._text = ""


class Screen(PlainScreen):
    def __init__(self) -> None:
        super().__init__()
        self.console = Console(highlight=False)
        self._live: Live | None = None
        self._printed = 0  # how much of the text is on the screen for good
        self._spinner = Spinner("dots", style="dim")

    def work(self) -> None:
        self._live = Live(console=self.console, transient=True, refresh_per_second=12, get_renderable=self._tail)
        self._live.start()

    def _tail(self) -> RenderableType:
        tail = self._text[self._printed :]
        return _Block(tail) if tail.strip() else Padding(self._spinner, (0, 2))

    def text(self, text: str) -> None:
        # Only the last block is redrawn, since what has scrolled off the top cannot be.
        start = self._printed if text.startswith(self._text[: self._printed]) else 0
        end = start + _finished(text[start:])
        self._text, self._printed = text, end
        if end > start:
            self.console.print(_Block(text[start:end]))
            self.console.print()

    def rest(self) -> None:
        tail, self._text, self._printed = self._text[self._printed :], "", 0
        if self._live:
            self._live.stop()
            self._live = None
        if tail.strip():
            self.console.print(_Block(tail))

    def notice(self, text: str, style: str = "dim") -> None:
        working = bool(self._live)
        self.rest()
        self.console.print(Padding(Text(harmless(text), style), (0, 2), expand=False))
        if working:
            self.work()

    def message(self, text: str) -> None:
        """From the heartbeat or a job."""
        self.console.print(Panel(_Block(text), border_style="cyan", padding=0))

    def ask(self, action: Action) -> Consent:
        self.rest()
        colours = {"+": "green", "-": "red"}
        lines = [Text(line, colours.get(line[:1], "")) for line in harmless(action.exactly).split("\n")]
        body = Text("\n", overflow="fold").join(lines)
        self.console.print(Panel(body, title="May I?", title_align="left", border_style="yellow", expand=False))
        always = f", [a]lways allow {harmless(action.permission)}" if action.permission else ""
        _drop_typed_ahead()
        try:
            answer = input(f"  [y]es, [N]o{always}: ").strip().lower()
        except EOFError:
            answer = ""
        self.work()
        return "yes" if answer in ("y", "yes") else "always" if always and answer in ("a", "always") else "no"


@dataclass(frozen=True)
class _Block:
    """Some Markdown, without the empty lines that Rich puts around code, lists and tables."""

    text: str

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # A link shows its address, and a tag its brackets: nothing in a reply is hidden.
        markdown = Markdown("", hyperlinks=False, code_theme="ansi_dark")
        markdown.parsed = _PARSER.parse(harmless(self.text))
        lines = console.render_lines(Padding(markdown, (0, 2)), options.reset_height(), new_lines=True)
        filled = [row for row, line in enumerate(lines) if any(segment.text.strip() for segment in line)]
        for line in lines[filled[0] : filled[-1] + 1] if filled else ():
            yield from line


def _finished(text: str) -> int:
    """Where the last block begins: after a blank line, outside any code fence or list."""
    for gap in reversed(list(re.finditer(r"\n\n(?=[^\s\d*+-]|\*\*)", text))):
        if len(re.findall(r"(?m)^\s*(?:```|~~~)", text[: gap.start()])) % 2 == 0:
            return gap.end()
    return 0


def _drop_typed_ahead() -> None:
    """What was typed or pasted before the question was shown is no answer to it."""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
