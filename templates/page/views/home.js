// Home: what was learned lately, what waits, and how things stand.

import { get } from "../api.js";
import { h, icon, link } from "../dom.js";
import { count, longDay, shortMonth } from "../format.js";
import { empty, heading, section, write } from "../widgets.js";
import { approvals } from "./approvals.js";
import { yearCalendar } from "./calendar.js";
import { openFact } from "./fact.js";
import { health } from "./health.js";
import { reviewQueue } from "./review.js";
import { rows } from "./rows.js";
import { reword } from "./wording.js";

const PROPOSALS_SHOWN = 2;

const addFact = () => reword({
  title: "Add a fact",
  note: "It is logged as a note of yours, and every agent can recall it at once.",
  category: "fact",
  verb: "Remember",
  save: (text, category) =>
    write("POST", "facts", { text, category: category === "fact" ? null : category }).then(() => "Remembered."),
});

const plan = ({ on, fact }) => h("li", h("button.row.plan", { onclick: () => openFact(fact.id), "data-key": on },
  h("span.date", { title: longDay(on) }, h("b", String(Number(on.slice(8)))), shortMonth(on)),
  h("span.words", { dir: "auto" }, fact.text)));

function waiting(proposals, requests) {
  if (!proposals.length && !requests.length) return null;
  const rest = proposals.length > PROPOSALS_SHOWN;
  return section("Waiting for you",
    approvals(requests),
    reviewQueue(proposals.slice(0, PROPOSALS_SHOWN)),
    rest && h("p.after", h("a", { href: link("history") }, `Review all ${count(proposals.length, "proposal")}`)));
}

export async function home() {
  const [found, proposals, requests] = await Promise.all([get("home"), get("review"), get("approvals")]);
  const { status, today } = found;
  const size = `${count(status.facts, "fact")} on ${count(found.topics, "topic")}, from ${count(found.days, "day")}`;
  const nothing = found.days
    ? empty("No facts yet", "They appear once Weaver has read the logs, and found something worth keeping.")
    : empty("Nothing remembered yet", "Let an agent listen with `weaver connect claude-code`, or add a fact.");
  return [
    heading(
      found.owner ? `${found.owner}’s memory` : "Your memory",
      status.facts ? `${size} of conversation.` : longDay(today),
      h("button", { onclick: addFact }, icon("plus"), "Add a fact")),
    await yearCalendar(today),
    h(".columns",
      h("div", waiting(proposals, requests),
        section("Learned lately", found.lately.length ? rows(found.lately) : nothing)),
      h("aside",
        found.coming.length && section("Coming up", h("ul.rows", found.coming.map(plan))),
        health(status, proposals.length + requests.length))),
  ];
}
