"""With `capture = "personal"`, messages wait outside git, and only those that pass the gate reach the log."""

from dataclasses import replace
from datetime import timedelta

from weaver.base import files
from weaver.base.errors import WeaverError
from weaver.base.words import STOP_TERMS, stem, words
from weaver.distil import listening, rules
from weaver.distil.listening import ANSWER_MARK, Heard
from weaver.distil.reader import Reader
from weaver.index.meaning import Meaning
from weaver.store import journal, logs
from weaver.store.logs import Entry
from weaver.workspace.home import SPOOL, Home

QUESTION_WAITS = timedelta(days=1)


def paths(home: Home) -> list[str]:
    return sorted(f"{SPOOL}/{path.name}" for path in (home.root / SPOOL).glob("[0-9]*.md"))


def waiting(home: Home) -> list[Entry]:
    return [logs.masked(entry) for path in paths(home) for entry in logs.parse(path, home.read(path).lines, home.zone)]


def sift(home: Home, meaning: Meaning, reader: Reader | None, problems: list[str], *, dry_run: bool) -> list[Entry]:
    """Move what lasts into the logs, and drop the rest. Returns what was let in."""
    entries = sorted(waiting(home), key=lambda entry: entry.at)
    let_in, judged = [], set[str]()
    if entries and home.settings.capture == "verbatim":  # they waited while the settings were unreadable
        let_in = [replace(entry, path=f"memory/{entry.day}.md") for entry in entries]
        if not dry_run:
            journal.append(home, let_in)
            drop(home, {entry.id for entry in entries})
        return let_in
    try:
        for heard in listening.hear(entries):
            passes = any(map(reader.gate, reader.passages(heard))) if reader else rules.lasting([heard], meaning)
            let_in += [_for_the_log(heard)] if passes else []
            judged |= {heard.entry.id, heard.agent.id if heard.agent else ""}
    except WeaverError as error:
        problems.append(f"Messages still wait in the spool: {error}")
    else:
        # An agent's last question waits for its answer.
        oldest = f"{home.now() - QUESTION_WAITS:%Y-%m-%dT%H:%M}"
        last = {entry.conversation: entry for entry in entries}.values()
        open_questions = {e.id for e in last if e.role == "agent" and e.at > oldest and listening.question_in(e)}
        judged = {entry.id for entry in entries} - open_questions
    if entries and not dry_run:
        journal.append(home, let_in)
        drop(home, judged)
    return let_in


def _for_the_log(heard: Heard) -> Entry:
    """A short answer keeps what the question was about, but not the agent's sentence."""
    text = heard.entry.text
    if answer := next((each for each in listening.candidates(heard) if each.question), None):
        about = [word for word in words(f"{answer.question} {answer.choice}") if stem(word) not in STOP_TERMS]
        text = f"{ANSWER_MARK}{' '.join(about)}] {text}"
    return replace(heard.entry, text=text, path=f"memory/{heard.entry.day}.md")


def drop(home: Home, ids: set[str]) -> None:
    with home.lock("logs"):
        for path in paths(home):
            document = home.read(path)
            entries = logs.parse(path, document.lines, home.zone)
            if all(entry.id in ids for entry in entries):
                files.remove(document.path, expected=document.raw)
            else:
                rows = {entry.line - 1: () for entry in entries if entry.id in ids}
                files.replace(document.path, files.splice(document, rows), expected=document.raw)
