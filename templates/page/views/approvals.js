// What unattended jobs asked to do, shown exactly as it would be done.

import { h } from "../dom.js";
import { moment } from "../format.js";
import { action, changed, dialog, failure, longList, write } from "../widgets.js";

function card({ id, origin, group, at, exactly }) {
  async function approve() {
    const result = await write("POST", `approvals/${id}/approve`);
    if (result) dialog("modal", "Approved and carried out", h("pre.request", result));
    changed(!result && "Approved and carried out.");
  }
  const deny = () => write("POST", `approvals/${id}/deny`).then(() => changed("Denied."));
  return h("li.card.proposal.fallible",
    h("p.muted", `Asked by ${origin}${group ? ` for the group ${group}` : ""}, ${moment(at)}`),
    h("pre.request", exactly),
    h(".buttons", action("Approve", approve, "primary"), action("Deny", deny)),
    failure());
}

export const approvals = (requests) => requests.length && longList(h("ul.cards"), requests, card, 5);
