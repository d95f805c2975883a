// Editing a contract file. Neither what is typed here nor what an editor saved meanwhile is ever lost.

import { get } from "../api.js";
import { fill, h, link } from "../dom.js";
import { fileName } from "../format.js";
import { action, failure, heading, section, toast, write } from "../widgets.js";

const PURPOSES = {
  IDENTITY: "Who your agent is. Groups see it too.",
  SOUL: "Its character and manner. Groups see it too.",
  AGENTS: "The rules that it works by. Groups see it too.",
  USER: "Who you are. No group sees it.",
  TOOLS: "Notes on your tools and machines. No group sees it.",
  HEARTBEAT: "What your agent checks on by itself. It is not part of the prompt.",
  BOOTSTRAP: "What your agent does when you first meet.",
  MEMORY: "Your own notes, and the facts that matter most. Editing a fact's line here changes the fact.",
};

// Unsaved text, with the file as it was when typing began. It survives a look at another view.
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export async function editor(name) {
  const route = `files/${encodeURIComponent(name)}`;
  let file = drafts.get(name)?.file ?? await get(route);
  const area = h("textarea.file", { "aria-label": file.path, spellcheck: "false", "data-focus": true });
  const state = h("span.muted", { role: "status" });
  const conflict = h("div");

  function noteEdits() {
    area.value === file.text ? drafts.delete(name) : drafts.set(name, { file, text: area.value });
    state.textContent = drafts.has(name) ? "Not saved yet" : file.version ? "" : "Saving creates this file";
  }

  function load(latest, text = latest.text) {
    file = latest;
    area.value = text;
    noteEdits();
  }

  async function takeTheirs() {
    const mine = area.value;
    load(await get(route));
    fill(conflict, section("What you had typed, to copy from", h("pre.card.prompt", mine)));
    area.focus();
  }

  const save = action("Save", async () => {
    const sent = area.value;
    try {
      const saved = await write("PUT", route, { text: sent, version: file.version });
      load(saved, area.value === sent ? saved.text : area.value);
      fill(conflict);
      toast(`Saved ${saved.path}.`);
    } catch (error) {
      if (error.status === 409) fill(conflict, action("Load the newer file, and keep my text below it", takeTheirs));
      throw error;
    }
  }, "primary");

  area.addEventListener("input", noteEdits);
  area.addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save.click();
  });
  load(file, drafts.get(name)?.text);
  area.setSelectionRange(0, 0);
  return h(".fallible.editor",
    h("a.back", { href: link("prompt") }, "Prompt"),
    heading(fileName(file.path), PURPOSES[name]),
    file.masked && h("p.notice", "This file holds a secret, shown masked. Saving keeps its line as it is on disk."),
    area,
    h(".buttons", save, action("Discard changes", async () => load(await get(route)), "quiet"), state),
    failure(),
    conflict);
}
