// Forgetting: everything that would go is shown first, and what is out of reach afterwards.

import { send } from "../api.js";
import { h } from "../dom.js";
import { count, entries } from "../format.js";
import {
  action, cancel, changed, closeDialogs, dialog, failure, longList, prose, section, write,
} from "../widgets.js";

const KINDS = { facts: "Facts", entries: "Log entries", lines: "Other lines", pages: "Whole pages" };

function report(done) {
  const erased = [
    count(done.facts, "fact"),
    entries(done.entries),
    done.lines && count(done.lines, "other line"),
    done.pages && count(done.pages, "page"),
  ];
  const rewrote = done.commits ? ` Rewrote ${count(done.commits, "commit")}.` : "";
  const box = dialog("modal", "Forgotten",
    h("p", `Erased ${erased.filter(Boolean).join(", ")}.${rewrote}`),
    section("Out of reach", h("ul.points", done.out_of_reach.map((each) => h("li", prose(each))))),
    h(".buttons.end", h("button.primary", { onclick: () => box.close() }, "Done")));
}

export async function forget(id) {
  const found = await send("POST", "forget/preview", { ids: [id] });
  const history = h("input", { type: "checkbox" });
  const trace = ({ path, text }) => h("li", h("span.words", { dir: "auto" }, text), h("span.place", path));
  async function erase() {
    const done = await write("POST", "forget", { ids: [id], history: history.checked });
    closeDialogs();
    report(done);
    changed();
  }
  dialog("modal", "Forget this for good?",
    h("p", "All of this is erased from your files. It cannot be undone."),
    Object.entries(KINDS).map(([kind, title]) =>
      found[kind].length && section(title, longList(h("ul.traces"), found[kind], trace, 10))),
    h("label.choice", history, "Erase it from git's history too, by rewriting the commits"),
    failure(),
    h(".buttons.end", cancel(), action("Erase", erase, "primary.danger")));
}
