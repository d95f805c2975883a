"""One run: unread entries become proposals, then facts, then one commit."""

import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from itertools import groupby

from weaver.base.errors import WeaverError
from weaver.base.notices import count, progress
from weaver.curate import interests, reread, review, save, spool
from weaver.curate.save import Changes
from weaver.distil import listening, placing, rules
from weaver.distil.draft import Draft, Proposal
from weaver.distil.echoes import Echoes
from weaver.distil.listening import Heard
from weaver.distil.reader import BATCH_CHARACTERS, BATCH_MESSAGES, Reader
from weaver.index import catalog
from weaver.index.index import Index
from weaver.index.meaning import Meaning
from weaver.loader import curated
from weaver.models.language import BadReply, LanguageModel
from weaver.store import journal, ledger
from weaver.store.logs import Entry
from weaver.workspace import profile
from weaver.workspace.home import CONTRACT_FILES, Home

RULES_BATCH = 200
SAVE_SECONDS = 30  # a long run saves as it goes, so that a kill wastes little
FAILURES_IN_A_ROW = 6
OVERLAP_SECONDS = 10


@dataclass
class Outcome:
    run: str
    read: int = 0
    unread: int = 0
    waiting: int = 0
    changes: Changes = field(default_factory=Changes)
    commit: str = ""
    tokens: dict[str, int] = field(default_factory=dict)
    rejected: dict[str, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    @property
    def trouble(self) -> str:
        """The problems as one message; empty if there were none."""
        left = [f"Still unread: {count(self.unread, 'entry', 'entries')}."] * bool(self.unread and self.problems)
        return " ".join([*list(dict.fromkeys(self.problems))[-2:], *left])


@dataclass(frozen=True)
class Batch:
    """Entries that are read together or not at all. The agent's ride along with the owner's."""

    entries: list[Entry]
    heard: list[Heard]


def consolidate(index: Index, meaning: Meaning, model: LanguageModel | None, *, dry_run: bool, again: bool) -> Outcome:
    """Raises `Busy` while another run is under way. `again` has the model read what only rules have read."""
    home, outcome = index.home, Outcome(save.new_run())
    if again and not model:
        raise WeaverError("Rereading needs a language model. Set one under [model] in weaver.toml.")
    with home.lock("run", wait=OVERLAP_SECONDS, busy="Another consolidation is under way. It will do the work."):
        if not dry_run:
            journal.append(home, [])  # logs whatever a hook had to put off
            with save.editing(index):
                pass  # finishes an interrupted run, whose entries would otherwise look unread
        reader = Reader(model, meaning, _echoes(home)) if model else None
        let_in = spool.sift(home, meaning, reader, outcome.problems, dry_run=dry_run)
        entries = index.use(lambda: catalog.unread(index) + (reread.entries(index) if again else []))
        entries += let_in if dry_run else []
        if entries:
            _Run(index, meaning, reader, outcome, dry_run, again).read(entries)
        if reader:
            outcome.tokens, outcome.rejected = dict(reader.model.tokens), dict(+reader.rejected)
        if not dry_run and (outcome.read or not outcome.problems):
            with save.editing(index):
                outcome.changes += save.settle_edits(index, outcome.run)
                subject = f"Consolidate {count(outcome.read, 'entry', 'entries')}: {outcome.changes.summary}"
                subject = subject if outcome.read else "Keep what was edited or logged since the last run"
                outcome.commit = save.finish(index, outcome.run, subject, outcome.changes, quiet=not outcome.read)
    return outcome


@dataclass
class _Run:
    index: Index
    meaning: Meaning
    reader: Reader | None
    outcome: Outcome
    dry_run: bool
    again: bool
    proposals: list[Proposal] = field(default_factory=list)
    done: list[Entry] = field(default_factory=list)
    failures: int = 0
    asked: bool = False

    def read(self, entries: list[Entry]) -> None:
        batches = self.index.use(lambda: list(_batches(self.index, entries, small=bool(self.reader))))
        echoes = self.reader.echoes if self.reader else _echoes(self.index.home)
        draft, saved_at, self.asked = self._draft(), time.monotonic(), any(map(interests.asks, entries))
        for batch in progress(batches, "Consolidating"):
            try:
                if self.reader:
                    self._by_model(self.reader, batch, draft)
                else:
                    self.index.use(partial(self._by_rules, batch, draft, echoes))
            except WeaverError as error:
                self.outcome.problems.append(str(error))
                break
            if not self.dry_run and time.monotonic() - saved_at > SAVE_SECONDS:
                self._save(last=False)
                draft, saved_at = self._draft(), time.monotonic()
        if self.dry_run:
            self.outcome.changes, self.outcome.read = save.changes_in(draft), len(self.done)
        else:
            self._save(last=True)
        self.outcome.unread = sum(len(batch.entries) for batch in batches) - self.outcome.read

    def _draft(self) -> Draft:
        return self.index.use(lambda: Draft(self.index, self.outcome.run))

    def _by_rules(self, batch: Batch, draft: Draft, echoes: Echoes) -> None:
        for candidate, vector in rules.lasting(batch.heard, self.meaning, echoes):
            self._take(placing.place(rules.propose(candidate, vector, draft), draft, self.meaning), draft)
        self.done += batch.entries

    def _by_model(self, reader: Reader, batch: Batch, draft: Draft) -> None:
        passages = [passage for heard in batch.heard for passage in reader.passages(heard)]
        size = reader.most_messages if len(batch.heard) > 1 else min(reader.most_messages, 2)
        try:
            found = [
                each
                for at in range(0, len(passages), size)
                for each in self.index.use(partial(reader.read, passages[at : at + size], draft))
            ]
        except BadReply as error:
            if len(batch.heard) > 1:  # one hard message must not hold back the others
                for half in _halves(batch):
                    self._by_model(reader, half, draft)
                return
            self.failures += 1
            problem = (
                f"The model's reply was unusable: {error}. Run this again, or use `weaver consolidate --no-model`."
            )
            if self.failures >= FAILURES_IN_A_ROW:
                raise BadReply(problem) from error
            self.outcome.problems.append(problem)
            return
        self.failures = 0 if passages else self.failures
        for proposal in found:
            # Messages of one batch may replace each other, and the model was shown none of them as a fact.
            if not (proposal.replaces or proposal.repeats):
                proposal = placing.place(proposal, draft, self.meaning, plain_cases_only=True)
            self._take(
                replace(proposal, improves=reread.improved(self.index, proposal)) if self.again else proposal, draft
            )
        if passages or not self.outcome.problems:
            self.done += batch.entries

    def _take(self, proposal: Proposal, draft: Draft) -> None:
        draft.take(proposal)
        self.proposals.append(proposal)

    def _save(self, *, last: bool) -> None:
        if not self.done and not (last and self.outcome.read):
            return
        note_interests = interests.prepare(self.index, self.meaning) if last and self.asked else None
        with save.editing(self.index):
            self.outcome.changes += save.write(
                self.index, self.outcome.run, "consolidate", partial(self._apply, note_interests)
            )
        self.outcome.read += len(self.done)
        self.proposals, self.done = [], []

    def _apply(self, note_interests: Callable[[Draft], None] | None, draft: Draft) -> None:
        """Onto the files as they are now: an entry may have been edited, forgotten or read elsewhere meanwhile."""
        unread = catalog.unread_tokens(self.index)
        valid = [
            each
            for each in self.proposals
            if each.entry.token in unread or (self.again and reread.still_there(self.index, each.entry))
        ]
        if self.index.home.settings.review:
            self.outcome.waiting += review.hold(draft, valid)
        else:
            read_before = {record.day for record in catalog.records(self.index, "verb = 'made' GROUP BY day")}
            for proposal in valid:
                corrected = draft.unfounded_like(proposal) if proposal.entry.day in read_before else ()
                draft.take(replace(proposal, improves=proposal.improves + corrected))
        for day, entries in groupby(self.done, key=lambda entry: entry.day):
            draft.records += ledger.reading(
                draft.run, "model" if self.reader else "rules", day, [e.token for e in entries]
            )
        if note_interests:
            note_interests(draft)


def _batches(index: Index, entries: Sequence[Entry], *, small: bool) -> Iterator[Batch]:
    wanted = {entry.token: entry for entry in entries}
    # A message is heard with what came before it, which may be read already, or from before midnight.
    days = {entry.day for entry in entries}
    days |= {str(date.fromisoformat(day) - timedelta(1)) for day in days if day > "0001-01-01"}
    around = {entry.token: entry for day in sorted(days) for entry in catalog.entries_on(index, day)} | wanted
    ordered = sorted(around, key=lambda token: around[token].at)
    owner = profile.name_in(index.home.read(index.home.locate("USER")).lines)
    heard = {each.entry: each for each in listening.hear([around[token] for token in ordered], owner)}
    batch, characters = Batch([], []), 0
    for entry in (wanted[token] for token in ordered if token in wanted):
        if entry in heard:
            full = len(batch.heard) >= (BATCH_MESSAGES if small else RULES_BATCH)
            if batch.heard and (full or (small and characters + len(entry.text) > BATCH_CHARACTERS)):
                yield batch
                batch, characters = Batch([], []), 0
            batch.heard.append(heard[entry])
            characters += len(entry.text)
        batch.entries.append(entry)
    yield batch


def _halves(batch: Batch) -> tuple[Batch, Batch]:
    middle = len(batch.heard) // 2
    cut = batch.entries.index(batch.heard[middle].entry)
    return Batch(batch.entries[:cut], batch.heard[:middle]), Batch(batch.entries[cut:], batch.heard[middle:])


def _echoes(home: Home) -> Echoes:
    return Echoes(line for name in (*CONTRACT_FILES, "MEMORY") for line in curated.written_text(home, name))
