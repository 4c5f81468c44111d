// The panel with the evidence of one cell or note.
import { addressOf, go, pathOf } from "./address.js";
import {
  byId,
  cellOf,
  h,
  isPublished,
  mark,
  sentence,
  stateOf,
  storyTag,
  verbatim,
  verdict,
} from "./common.js";

const BASES = {
  test: "the project's own test, with no control",
  exec: "the project's own command, with no control",
};

const part = (title, tag, items) => items.length > 0 && [h("h3", {}, title), h(tag, {}, items)];
const item = (cell, ...body) => h("li", {}, mark(cell), h("div", {}, ...body));
const passed = (yes) => ({ outcome: yes ? "holds" : "fails" });
const quoted = (word) => (/^[\w@.+=-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function callout(state, title, text) {
  return (
    text && h("p", { class: `callout ${state}` }, h("strong", {}, `${title} `), verbatim(text))
  );
}

function heading(top, claim, facts) {
  const close = h(
    "button",
    { class: "plain", autofocus: "", click: () => go({ open: false }) },
    "Close",
  );
  const fact = ([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)];
  return [
    h("div", { class: "top" }, top, close),
    h("h2", { id: "detail-title" }, sentence(claim.claim || claim.id)),
    h("dl", {}, Object.entries({ Claim: claim.id, ...facts }).map(fact)),
  ];
}

function checkItem(check) {
  const told = [check.wanted, check.found].filter(Boolean).join("; ");
  return item(
    passed(check.passed),
    h("strong", {}, check.id),
    check.given && " (precondition)",
    check.passed ? " passed" : " failed",
    h("p", {}, verbatim(told)),
    (check.events ?? []).map((event) => h("pre", {}, verbatim(event))),
  );
}

function controlItem({ change, breaks, bit }) {
  const effect = bit ? `made "${breaks}" fail, as it must` : `did not make "${breaks}" fail`;
  return item(passed(bit), h("strong", {}, verbatim(change)), h("p", {}, effect));
}

function spanItem(place, span) {
  const link = (version) =>
    h("a", { href: addressOf({ at: pathOf({ ...place, version }) }) }, version);
  const cell = { ...cellOf(place.row.clis[place.cli], span.first), ...span };
  const after = span.changed_after;
  return item(
    cell,
    h("strong", {}, verdict(cell)),
    ` on ${span.label}`,
    span.failed && `, at ${span.failed.join(", ")}`,
    " ",
    storyTag(cell),
    after && h("p", {}, "changed after ", link(after), ", by ", link(span.first)),
  );
}

export function copyable(text, id = false) {
  const command = h("pre", { id }, text);
  async function copy({ target }) {
    getSelection().selectAllChildren(command);
    try {
      await navigator.clipboard.writeText(text);
      target.textContent = "Copied";
    } catch {
      target.textContent = "Selected"; // Some browsers keep the clipboard from a local file.
    }
  }
  return h(
    "div",
    { class: "command" },
    command,
    h("button", { class: "plain", click: copy }, "Copy"),
  );
}

function commandOf({ row, cli, version }, cell) {
  const build = isPublished(version) ? `${cli}@${version}` : `${cli}=PATH`;
  const repeat =
    cell.outcome === "flaky" && row.command.startsWith("clivet run")
      ? ` --repeat ${cell.runs}`
      : "";
  return `${row.command} --cli ${quoted(build)}${repeat} ${row.arguments}`.trim();
}

function cellContent(place) {
  const { claim, row, cli, version } = place;
  const cell = cellOf(row.clis[cli], version);
  const detail = claim.details[cell.detail];
  const said = h("strong", { class: stateOf(cell) }, verdict(cell));
  const named = (each) => [each.name, each.version, each.commit].filter(Boolean).join(" ");
  const unseen = cell.stale && "The claim, or your software that it runs, has changed since.";
  return [
    heading([mark(cell), h("p", {}, said, ` on ${cli} ${version} `, storyTag(cell))], claim, {
      Basis: `${BASES[claim.basis] ?? claim.basis}, ${row.model} model, via ${detail.via}`,
      Recorded: [cell.date, row.platform].filter(Boolean).join(" on "),
      Build: !isPublished(version) && "not the published one",
      "Your software": detail.software.map(named).join(", "),
      "Switched off": detail.switched_off.join(", "),
      "Rejected field": detail.rejected,
      Limits: claim.limits,
    }),
    callout("flaky", "Stale.", unseen),
    callout(stateOf(cell), detail.known ? "Known." : "Why.", detail.known || detail.reason),
    part("Checks", "ul", detail.checks.map(checkItem)),
    part("Controls", "ul", detail.controls.map(controlItem)),
    part(
      "Steps",
      "ol",
      detail.steps.map((step) => h("li", {}, verbatim(step))),
    ),
    part(
      "Across versions",
      "ul",
      row.clis[cli].spans.map((span) => spanItem(place, span)),
    ),
    h("h3", {}, "Run it again"),
    copyable(commandOf(place, cell), "command"),
  ];
}

function noteContent({ claim, note }) {
  const top = h(
    "p",
    {},
    h("strong", {}, `Not a run: ${note.outcome}`),
    ` on ${note.cli} ${note.versions}`,
  );
  return [
    heading(top, claim, {
      Basis: `${note.basis} note, not a run`,
      Date: note.date,
      Platform: note.platform,
      Limits: note.limits,
    }),
    callout("not-run", note.outcome === "unverified" ? "To check:" : "Rests on:", note.reference),
  ];
}

export function drawDetail(place) {
  const panel = byId("detail");
  const glossary = h(
    "a",
    { href: addressOf({ page: "glossary", open: false }) },
    "What the words mean",
  );
  const content = (place.note ? noteContent : cellContent)(place);
  panel.replaceChildren(h("div", {}, content, h("p", { class: "more" }, glossary)));
  if (!panel.open) panel.showModal();
  panel.scrollTop = 0;
  panel.querySelector("button").focus();
}
