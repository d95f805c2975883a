// The pieces that every view uses: headings, buttons that wait, dialogs, messages and long lists.

import { send } from "./api.js";
import { fill, h, icon } from "./dom.js";
import { number } from "./format.js";

/** Weaver's own messages put commands in backticks. */
export const prose = (text) => text.split("`").map((part, place) => (place % 2 ? h("code", part) : part));

export const heading = (title, lead, ...tools) =>
  h("header.heading", h("div", h("h1", title), lead && h("p.lead", lead)), tools.length && h(".tools", tools));

export const section = (title, ...content) => h("section", h("h2", title), content);

export const empty = (title, advice, ...more) => h(".empty", h("p.title", title), h("p", prose(advice)), more);

export const iconButton = (name, label, onclick, disabled = false) =>
  h("button.quiet.square", { type: "button", "aria-label": label, title: label, onclick, disabled }, icon(name));

/** Links that choose between ways of looking at one view. Each is `[label, address, is it chosen]`. */
export const tabs = (label, choices) =>
  h("nav.tabs", { "aria-label": label },
    choices.map(([text, href, chosen]) => h("a", { href, "aria-current": chosen && "true" }, text)));

export function toast(message, kind = "") {
  const shown = h(`.toast.${kind}`, h("span", prose(message)), iconButton("close", "Dismiss", () => shown.remove()));
  document.getElementById("toasts").append(shown);
  if (!kind) setTimeout(() => shown.remove(), 5000); // a warning stays until it is dismissed
}

/** Show the view again, since the memory changed. */
export function changed(message) {
  if (message) toast(message);
  dispatchEvent(new Event("weaver:changed"));
}

export async function write(method, route, body = {}) {
  const { result, warnings } = await send(method, route, body);
  for (const warning of warnings) toast(warning, "warning");
  return result;
}

/** A button that cannot be pressed twice while it works. A failure shows beside it, where there is a place. */
export function action(label, work, style = "") {
  const button = h(`button.${style}`, { type: "button" }, label);
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    const place = button.closest("dialog, .fallible")?.querySelector(".failure");
    button.ariaBusy = "true";
    place?.replaceChildren();
    try {
      await work();
    } catch (error) {
      place ? fill(place, prose(error.message)) : toast(error.message, "warning");
    } finally {
      button.ariaBusy = null;
    }
  });
  return button;
}

export const failure = () => h("p.failure", { role: "alert" });

/** A modal dialog. The browser keeps the focus in it, closes it on Escape, and gives the focus back. */
export function dialog(style, title, ...content) {
  const close = iconButton("close", "Close", () => box.close());
  const box = h(`dialog.${style}`, { "aria-label": title },
    h(".inside", h("header", h("h2", title), close), h(".content", content)));
  box.addEventListener("close", () => box.remove());
  box.addEventListener("mousedown", ({ target }) => {
    if (target === box && !box.querySelector("textarea")) box.close(); // a stray click must not cost typed words
  });
  document.body.append(box);
  box.showModal();
  return box;
}

export function closeDialogs() {
  for (const box of [...document.querySelectorAll("dialog")].reverse()) box.close();
}

export const cancel = () => h("button", { onclick: ({ target }) => target.closest("dialog").close() }, "Cancel");

/** Ask before `work`, which returns what to say afterwards. */
export function confirmed(title, explanation, verb, work) {
  const go = action(verb, async () => {
    const said = await work();
    closeDialogs();
    changed(said);
  }, "primary");
  dialog("modal", title, h("p", explanation), failure(), h(".buttons.end", cancel(), go));
}

/** A list that shows `step` rows at a time, or as many more as it takes to show `least`. */
export function longList(list, values, row, step = 50, least = 0) {
  let shown = 0;
  const more = h("button.quiet.more", { onclick: () => grow(step).querySelector("a, button")?.focus() });
  function grow(by) {
    const rows = values.slice(shown, shown + by).map((value) => row(value));
    for (const each of rows) list.append(each);
    shown += rows.length;
    more.textContent = `Show more (${number(values.length - shown)} left)`;
    more.hidden = shown === values.length;
    return rows[0];
  }
  grow(Math.max(step, least));
  return [list, more];
}

/** Let the arrow keys move the focus through `selector`. `steps` gives each key's distance. */
export function arrows(container, selector, steps = { ArrowDown: 1, ArrowUp: -1 }) {
  container.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    const stops = [...container.querySelectorAll(selector)];
    const here = stops.indexOf(event.target);
    if (here < 0) return;
    event.preventDefault();
    stops[here + steps[event.key]]?.focus();
  });
  return container;
}
