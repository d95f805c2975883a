"""Making facts of what was saved on purpose. Each stands on a line in the log of its own day, like any other."""

from collections.abc import Sequence
from dataclasses import replace

from weaver.base.notices import count
from weaver.base.syntax import printable
from weaver.curate import save
from weaver.curate.statement import LONGEST
from weaver.distil import labels, placing
from weaver.distil.draft import Draft, Proposal
from weaver.index import catalog
from weaver.index.index import Index
from weaver.index.meaning import Meaning
from weaver.keeping.importing.found import Saved
from weaver.keeping.importing.intake import Imported, Intake
from weaver.store import journal, ledger
from weaver.store.journal import Message
from weaver.store.logs import Entry
from weaver.store.sources import Evidence

ROWS_PER_RUN = 500


def save_rows(index: Index, intake: Intake, rows: Sequence[Saved], done: Imported, *, mine: bool) -> None:
    # The ledger, not the log, says what is done: an import may have been cut short between the two.
    taken = {record.args[-1] for record in index.read(lambda: catalog.records(index, "verb IN ('made', 'cited')"))}
    due: dict[str, tuple[Saved, Entry]] = {}
    for row in rows:
        message = Message(printable(row.text), "note" if mine else "agent", row.at, "memories", row.key)
        if len(row.text) > LONGEST:  # too long for a fact, but it can still be found
            done.messages += intake.add(message)
        elif entry := intake.entry_for(message, "memory"):
            if entry.id in taken or entry.id in due:
                done.known += 1
            else:
                due[entry.id] = (row, entry)
                done.withheld += entry.text != message.text
    if not due:
        return
    written = journal.append(index.home, [entry for _, entry in due.values()])
    meaning = Meaning(index.home, enabled=False)

    def change(draft: Draft) -> str:
        for row, entry in due.values():
            entry = written.get(entry.id) or next(iter(catalog.entries(index, "u.id = ?", entry.id)), entry)
            draft.records += ledger.reading(draft.run, "owner", entry.day, [entry.token])
            on = labels.about_day(entry.text, entry.day)
            proposal = Proposal(
                entry.text, (Evidence(entry, entry.text),), row.category, row.tags, on, by_agent=not mine
            )
            placed = placing.place(proposal, draft, meaning, plain_cases_only=True)
            # An old row must not replace what an agent has saved since.
            replaces = tuple(old for old in placed.replaces if not old.by_agent or old.day <= entry.day)
            draft.take(replace(proposal, replaces=replaces))
        return f"Import {count(len(due), 'saved memory', 'saved memories')}"

    added = save.transact(index, "import", change).added
    done.facts += len(added)
    done.known += len(due) - len(added)
    for fact in added:
        done.cover(fact.day)
