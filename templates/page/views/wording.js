// The dialog in which a fact is written or reworded.

import { h } from "../dom.js";
import { capital } from "../format.js";
import { action, cancel, changed, closeDialogs, dialog, failure } from "../widgets.js";

const CATEGORIES = ["fact", "preference", "procedure", "research", "event"];

/** `save(text, category)` returns what to say afterwards. With no `category`, none is offered. */
export function reword({ title, note, text = "", category, verb = "Save", save }) {
  const words = h("textarea.words", { "aria-label": "The fact, in your words", rows: 3, dir: "auto" }, text);
  const kinds = category && h("select", { "aria-label": "Category" },
    CATEGORIES.map((each) => h("option", { value: each, selected: each === category }, capital(each))));
  const go = action(verb, async () => {
    const said = await save(words.value, kinds?.value);
    closeDialogs();
    changed(said);
  }, "primary");
  words.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    go.click();
  });
  dialog("modal", title, words, h("p.muted", note), failure(), h(".buttons.end", kinds, cancel(), go));
  words.focus();
  words.setSelectionRange(text.length, text.length);
}
