// Days: a day's log, showing which words became facts.

import { get } from "../api.js";
import { h, icon, link, marked } from "../dom.js";
import { count, entries, longDay, shortDay } from "../format.js";
import { action, empty, heading, iconButton, longList, tabs } from "../widgets.js";
import { monthCalendar } from "./calendar.js";
import { openFact, said, span } from "./fact.js";
import { forget } from "./forget.js";

const AT_ONCE = 200;

function line({ entry, facts, unread }, isTarget) {
  const became = (fact) => h("button.became", { onclick: () => openFact(fact.id), "data-key": fact.id },
    icon("became"), h(`span.${fact.current ? "" : "past"}`, { dir: "auto" }, fact.text));
  const shown = said(entry,
    marked(entry.text, facts.map((fact) => span(entry.text, fact.quote))),
    facts.map(became),
    unread && entry.role !== "agent" && h("span.muted", "Not read yet"));
  shown.append(action("Forget…", () => forget(entry.id), "text.danger.reveal"));
  shown.tabIndex = -1;
  shown.classList.toggle("target", isTarget);
  return shown;
}

function log(found, query) {
  const isTarget = ({ entry }) => entry.line === Number(query.get("line")) && entry.path === query.get("path");
  const least = found.entries.findIndex(isTarget) + 10;
  return longList(h("ol.log.whole"), found.entries, (each) => line(each, isTarget(each)), AT_ONCE, least);
}

export async function days(given, query) {
  const group = query.get("group") ?? "";
  const found = await get("day", { day: given, group });
  const { day, before, after, groups } = found;
  const go = (to) => (location.hash = link("days", to, { group }));
  const step = (name, label, to) => {
    const button = iconButton(name, label, () => go(to), !to);
    button.dataset.key = name;
    return button;
  };
  const facts = new Set(found.entries.flatMap((each) => each.facts.map((fact) => fact.id))).size;
  const made = group ? "A group's words never become facts." : `${facts ? count(facts, "fact") : "No facts"} made.`;
  const near = [before, after].filter(Boolean).map((each) =>
    h("a.chip", { href: link("days", each, { group }) }, shortDay(each)));
  const nothing = near.length
    ? empty("Nothing was logged on this day", "The nearest days with a log:", h(".chips", near))
    : empty("No logs yet", "What you tell a connected agent lands here. Try `weaver say \"I prefer window seats.\"`");
  const jump = h("input", { type: "date", value: day, required: true, "aria-label": "Day to go to" });
  jump.addEventListener("keydown", ({ key }) => key === "Enter" && jump.reportValidity() && go(jump.value));
  return [
    heading(longDay(day), found.entries.length ? `${entries(found.entries.length)}. ${made}` : "No entries.",
      step("left", "The log before", before), step("right", "The log after", after)),
    groups.length && tabs("Whose log", ["", ...groups].map((name) =>
      [name || "Private", link("days", { group: name }), name === group])),
    h(".columns",
      h("div", found.entries.length ? log(found, query) : nothing),
      h("aside.sticky",
        await monthCalendar(day, group),
        h(".jump", jump, h("button", { onclick: () => jump.reportValidity() && go(jump.value) }, "Go")),
        !group && h("p.muted", h("mark", "Marked words"), " became facts. A dot shows the days that have some."))),
  ];
}
