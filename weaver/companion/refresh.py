"""Looking up the interests that keep coming back. What is found is logged as the web's, never as the owner's."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import timedelta

from weaver.api import Workspace, parts_of
from weaver.base import files
from weaver.base.syntax import digest
from weaver.base.words import keywords
from weaver.companion import edits, queries, records, web
from weaver.curate import interests
from weaver.curate.interests import Interest
from weaver.curate.save import new_run
from weaver.index import catalog
from weaver.models.language import LanguageModel, language_model
from weaver.store import journal, ledger
from weaver.workspace.home import Home
from weaver.workspace.scope import PRIVATE

STALE_AFTER = timedelta(days=30)
RAISED_WITHIN = timedelta(days=92)
BETWEEN_SWEEPS = timedelta(hours=1)
MOST_KEPT = 3  # pages for one topic


@dataclass(frozen=True)
class LookUp:
    topic: str
    query: str
    skipped: str = ""  # why nothing was sent, or nothing came of it
    kept: tuple[web.Page, ...] = ()


def due(workspace: Workspace) -> list[Interest]:
    parts = parts_of(workspace)
    today = parts.home.now().date()
    since = str(today - STALE_AFTER)
    done = parts.read(lambda index: catalog.records(index, "verb = 'refreshed' AND day > ?", since))
    fresh = {record.args[0] for record in done}
    return [
        interest
        for interest in interests.listed(parts.home).values()
        if interest.times > 1 and interest.last >= str(today - RAISED_WITHIN) and interest.id not in fresh
    ]


def sweep(workspace: Workspace, *, dry_run: bool = False) -> Iterator[LookUp]:
    """Each due topic as it is done. After a failure the rest stay due."""
    home, run, changed = parts_of(workspace).home, new_run(), False
    if not dry_run:
        web.require(home)
    with home.lock("refresh", wait=0, busy="Another refresh is under way. Wait for it to finish."):
        topics = due(workspace)
        model = language_model(home) if topics else None
        try:
            for interest in topics:
                look_up = _planned(workspace, model, interest)
                if not (dry_run or look_up.skipped):
                    look_up = _carried_out(workspace, look_up)
                    ledger.append(home, [str(ledger.Record(home.today(), run, "refreshed", (interest.id,)))])
                    changed = True
                yield look_up
        finally:
            if changed:
                edits.commit(home, "Refresh interests from the web")


def on_timer(workspace: Workspace) -> None:
    home = parts_of(workspace).home
    if not web.is_ready(home):
        return
    last, now = records.times(home).get("refresh"), records.instant(home)
    if not last or abs(now - last) >= BETWEEN_SWEEPS:
        records.set_times(home, {"refresh": now})
        list(sweep(workspace))


def _planned(workspace: Workspace, model: LanguageModel | None, interest: Interest) -> LookUp:
    topic = records.clean(interest.text)
    if queries.holds_secret(topic):
        return LookUp(topic, "", "it holds a secret")
    query = _models_query(parts_of(workspace).home, model, topic) if model else queries.by_rule(topic)
    if not query:
        return LookUp(topic, "", "the outside world does not change it")
    query = query[: web.LONGEST_QUERY]
    objection = queries.objection(workspace, query)
    return LookUp(topic, "" if objection else query, objection)


def _models_query(home: Home, model: LanguageModel, topic: str) -> str:
    """Asked once for a topic, so that an idle sweep is free, and a dry run shows the very query that will go."""
    document, key = files.read(home.state("web-queries.json")), digest(topic, model.model_for("query"))
    try:
        known = dict(json.loads(document.text))
    except (ValueError, TypeError):
        known = {}
    if key not in known:
        known[key] = records.clean(queries.by_model(model, topic))
        files.replace(document.path, json.dumps(known, ensure_ascii=False).encode(), expected=document.raw)
    return str(known[key])


def _carried_out(workspace: Workspace, look_up: LookUp) -> LookUp:
    home = parts_of(workspace).home
    try:
        found = web.search(home, look_up.query, time_range="month")
    except web.BadQuery:
        return replace(look_up, skipped="the search service refused it")
    best_first = {page.url: page for page in sorted(found, key=lambda page: -page.score)}.values()
    kept = [page for page in best_first if _matters(workspace, look_up.query, page)][:MOST_KEPT]
    about = f'Found on {home.today()} for "{look_up.query}"'
    if kept:
        journal.say(home, [journal.Message(f"{about}: {page}", "web") for page in kept], scope=PRIVATE)
    return replace(look_up, kept=tuple(kept))


def _matters(workspace: Workspace, query: str, page: web.Page) -> bool:
    """On the topic, and not known already."""
    shares_words = set(keywords(query.removesuffix("latest news"))) & set(keywords(f"{page.title} {page.excerpt}"))
    if page.score < (0.2 if shares_words else 0.5):
        return False
    excerpt, some_words = records.clean(page.excerpt), " ".join(page.excerpt.split()[:12])
    return not keywords(some_words) or not any(
        excerpt in hit.text for hit in workspace.search(some_words, role="web").hits
    )
