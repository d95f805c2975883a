"""Distilling with a language model, in four roles. It only proposes: code checks, and `Draft` applies."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from weaver.base.shipped import shipped
from weaver.base.syntax import shorten, squeeze
from weaver.base.words import gist
from weaver.distil import changes, labels, listening, placing, statements, verify
from weaver.distil.draft import Draft, Proposal
from weaver.distil.echoes import Echoes
from weaver.distil.listening import ANSWER_MARK, Heard
from weaver.index.meaning import Meaning
from weaver.index.names import STRUCTURAL
from weaver.models.language import BadReply, LanguageModel, TimedOut
from weaver.store.facts import CATEGORIES, Fact, Relation, slug
from weaver.store.sources import Evidence

# A request stays under about 2,500 tokens, inside even the smallest context that servers default to.
BATCH_MESSAGES = 6
BATCH_CHARACTERS = 3_000
RELATED_PER_MESSAGE = 3
GATE_THRESHOLD = 0.3  # lenient, since the reader and the judge follow
JUDGE_THRESHOLD = 0.5

_FIELDS: dict[str, Any] = {
    "message": {"type": "integer"},
    "quote": {"type": "string"},
    "fact": {"type": "string"},
    "category": {"type": "string", "enum": list(CATEGORIES)},
    "op": {"type": "string", "enum": ["add", "merge", "supersede"]},
    "target": {"type": "string"},
    "about": {"type": "string"},
    "link": {"type": "string", "enum": ["", *STRUCTURAL]},
    "link_to": {"type": "string"},
}
_OPERATION = {"type": "object", "properties": _FIELDS, "required": list(_FIELDS), "additionalProperties": False}
_SCHEMA = {
    "type": "object",
    "properties": {"operations": {"type": "array", "items": _OPERATION}},
    "required": ["operations"],
    "additionalProperties": False,
}


@dataclass(frozen=True)
class Passage:
    """One message as the model sees it, or a part of a long one."""

    heard: Heard
    text: str
    question: str = ""
    rewritten: str = ""


@dataclass
class Reader:
    model: LanguageModel
    meaning: Meaning
    echoes: Echoes
    rejected: Counter[str] = field(default_factory=Counter)
    most_messages: int = BATCH_MESSAGES  # fewer, once the model has proved too slow for so many
    # A batch that is split is read again, and what was asked about each message need not be.
    _gated: dict[Passage, Passage | None] = field(default_factory=dict)

    def passages(self, heard: Heard) -> list[Passage]:
        """Pasted text and echoes of the prompt never reach the model."""
        own = statements.own_words(heard.entry.text)
        said = [each.text for each in statements.sentences(own) if each.text not in self.echoes]
        parts = [""]
        for sentence in [] if heard.playing else said:
            if parts[-1] and len(parts[-1]) + len(sentence) > BATCH_CHARACTERS // 2:
                parts.append("")
            parts[-1] += " " + shorten(squeeze(sentence), BATCH_CHARACTERS // 2)
        return [Passage(heard, part.strip(), listening.question_in(heard.agent)) for part in parts if part]

    def gate(self, passage: Passage) -> bool:
        if passage.text.startswith(ANSWER_MARK):
            return True
        return self.model.likelihood("gate", _prompt("gate"), _exchange(passage)) >= GATE_THRESHOLD

    def read(self, passages: Sequence[Passage], draft: Draft) -> list[Proposal]:
        """Raises if any reply is unusable, so that a batch is read whole or not at all."""
        for each in passages:
            if each not in self._gated:
                self._gated[each] = self._standing_alone(each) if self.gate(each) else None
        kept = [passed for each in passages if (passed := self._gated[each])]
        if not kept:
            return []
        near = [
            found.fact
            for each in kept
            for found in placing.neighbours(each.rewritten or each.text, draft, self.meaning)[:RELATED_PER_MESSAGE]
        ]
        known = {f"F{number}": fact for number, fact in enumerate({each.id: each for each in near}.values(), 1)}
        request = {
            "known": [{"id": key, "said": fact.day, "fact": shorten(fact.text, 200)} for key, fact in known.items()],
            "messages": [_shown(number, each) for number, each in enumerate(kept, 1)],
        }
        try:
            reply = self.model.json("read", _prompt("read"), json.dumps(request, ensure_ascii=False, indent=1), _SCHEMA)
        except TimedOut as error:
            # The gate was answered, so the model is slow or rambling, not gone: other messages may go better.
            self.most_messages = max(len(kept) // 2, 1)
            raise BadReply("it took too long; raise `timeout` under [model] in weaver.toml") from error
        operations = reply.get("operations")
        if not isinstance(operations, list) or not all(map(_well_formed, operations)):
            raise BadReply("the reply was not a list of operations")
        self.rejected["too many from one batch"] += max(len(operations) - 8 * len(kept), 0)
        found = (self._checked(each, kept, known) for each in operations[: 8 * len(kept)])
        return list({(each.entry.id, gist(each.text)): each for each in found if each}.values())

    def _standing_alone(self, passage: Passage) -> Passage:
        if not passage.question or statements.length_of(passage.text) > listening.LONGEST_ANSWER:
            return passage
        rewritten = squeeze(self.model.text("rewrite", _prompt("rewrite"), _exchange(passage)))
        if verify.fault(rewritten, passage.text, passage.heard.entry.text, _context(passage)):
            self.rejected["a rewrite that strays from its source"] += 1
            return passage
        return replace(passage, rewritten=rewritten)

    def _checked(self, operation: dict[str, Any], passages: list[Passage], known: dict[str, Fact]) -> Proposal | None:
        text, numbered = operation["fact"].strip(), passages[operation["message"] - 1 : operation["message"]]
        # Small models miscount, so a quote is also sought in the batch's other messages.
        located = ((each, verify.locate(operation["quote"], each.heard.entry.text)) for each in [*numbered, *passages])
        passage, quote = next((pair for pair in located if pair[1]), (passages[0], ""))
        entry, agent = passage.heard.entry, passage.heard.agent
        evidence = [Evidence(entry, quote)]
        fault = verify.fault(text, quote, entry.text) if quote else "a quote that is not the owner's words"
        if fault and quote and agent and (context := _context(passage)):
            fault = verify.fault(text, quote, entry.text, context)
            evidence += [Evidence(agent, each) for each in context.split("\n")]
        if (
            not fault
            and self.model.likelihood("judge", _prompt("judge"), f"{_exchange(passage)}\nQuote: {quote}\nFact: {text}")
            < JUDGE_THRESHOLD
        ):
            fault = "the judge found that the quote does not say it"
        if fault:
            self.rejected[fault] += 1
            return None
        category = operation.get("category") if operation.get("category") in CATEGORIES else "fact"
        ends = [
            name
            for key in ("about", "link_to")
            if isinstance(name := operation.get(key), str) and 1 < len(name) <= 40 and name in text
        ]
        linked = len(set(ends)) == 2 and operation.get("link") in STRUCTURAL
        proposal = Proposal(
            text,
            tuple(evidence),
            str(category),
            labels.tags(text, category=str(category)),
            labels.about_day(quote, entry.day),
            names={name: "thing" for name in ends if linked or name[0].isupper()},
            relations=(Relation(slug(ends[0]), operation["link"], slug(ends[1])),) if linked else (),
        )
        return self._aimed(proposal, operation["op"], known.get(str(operation.get("target"))))

    def _aimed(self, proposal: Proposal, op: str, target: Fact | None) -> Proposal:
        """A doubtful merge or supersede becomes an add: keeping both loses nothing."""
        if op == "add":
            return proposal
        if target:
            old, new = changes.shape(target.text), changes.shape(proposal.text)
            if (
                op == "merge"
                and not target.by_agent
                and not verify.fault(target.text, proposal.evidence[0].quote, proposal.entry.text)
                and (target.category != "event" or target.day == proposal.entry.day)
            ):
                return replace(proposal, repeats=target)
            if op == "supersede" and target.category != "event" and not changes.about_another(old, new):
                question = f"Earlier: {target.text}\nLater: {proposal.text}"
                if self.model.likelihood("judge", _prompt("judge-change"), question) >= JUDGE_THRESHOLD:
                    return placing.inheriting(proposal, (target,))
        self.rejected[f"an unfounded {op}, kept as a new fact"] += 1
        return proposal


def _well_formed(operation: object) -> bool:
    kinds = {"message": int, "quote": str, "fact": str, "op": str}
    if not isinstance(operation, dict) or not all(isinstance(operation.get(key), kind) for key, kind in kinds.items()):
        return False
    return operation["op"] in _FIELDS["op"]["enum"]


def _prompt(role: str) -> str:
    return shipped(f"templates/prompts/{role}.md")


def _context(passage: Passage) -> str:
    """What of the agent's may complete a short answer: its question, and the option picked. A line each."""
    answer = next((each for each in listening.candidates(passage.heard) if each.question), None)
    return "\n".join(filter(None, (answer.question, answer.choice))) if answer else ""


def _exchange(passage: Passage) -> str:
    asked = " ".join(reversed(_context(passage).split("\n"))) or passage.question
    return (f"Assistant: {asked}\n" if asked else "") + f"Owner: {passage.text}"


def _shown(number: int, passage: Passage) -> dict[str, Any]:
    shown = {"message": number, "day": passage.heard.entry.day, "assistant_asked": passage.question}
    return {
        key: value for key, value in (shown | {"owner": passage.text, "meaning": passage.rewritten}).items() if value
    }
