const panel = document.getElementById("detail");

const section = (title, tag, items) => items?.length > 0 && [h("h3", {}, title), h(tag, {}, items)];
const item = (state, ...body) => h("li", {}, mark(state), h("div", {}, ...body));
const passed = (yes) => ({ outcome: yes ? "holds" : "fails" });
const quoted = (word) => (/^[\w@.+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function callout(outcome, title, text) {
  return text && h("p", { class: `callout ${outcome}` }, h("strong", {}, `${title} `), sentence(text));
}

function heading(state, where, claim, facts) {
  return [
    h("div", { class: `top ${state.outcome}` }, mark(state), h("strong", {}, verdict(state)), where,
      h("button", { class: "plain", click: closeDetail }, "Close")),
    h("h2", {}, sentence(claim.claim || claim.id)),
    h("dl", {}, Object.entries({ Claim: claim.id, ...facts, Limits: claim.limits })
      .map(([name, value]) => value && [h("dt", {}, name), h("dd", {}, value)])),
  ];
}

function checkItem(check) {
  return item(passed(check.passed),
    h("strong", {}, check.id), check.given && " (precondition)", check.passed ? " passed" : " failed",
    h("p", {}, [check.wanted, check.found].filter(Boolean).join("; ")),
    (check.events ?? []).map((event) => h("pre", {}, event)));
}

function controlItem({ change, breaks, bit }) {
  return item(passed(bit), h("strong", {}, change),
    h("p", {}, bit ? `made "${breaks}" fail, as it must` : `did not make "${breaks}" fail`));
}

function spanItem(place, span) {
  const link = (version) =>
    h("button", { class: "link", click: () => showCell({ ...place, version }) }, version);
  return item(span, h("strong", {}, verdict(span)), ` on ${span.label}`,
    span.changed_after && h("p", {}, "changed after ", link(span.changed_after), ", by ", link(span.first)));
}

function showCell(place) {
  const { claim, row, cli, version } = place;
  const series = row.clis[cli];
  const cell = series.cells.find((cell) => cell.version === version);
  const detail = claim.details[cell.detail];
  const command = h("pre", { id: "command" }, `${row.command} --cli ${quoted(`${cli}@${version}`)}`);
  openDetail([claim.id, row.via, cli, version, row.model, row.platform], [
    heading(cell, `on ${cli} ${version}`, claim, {
      Basis: `${claim.basis}, ${row.model} model, via ${row.via}`,
      Recorded: [cell.date, row.platform].filter(Boolean).join(" on "),
    }),
    callout("flaky", "Stale.", cell.stale && "The scenario has changed since this run."),
    callout(cell.outcome, detail.known ? "Known." : "Why.", detail.known || detail.reason),
    section("Checks", "ul", detail.checks.map(checkItem)),
    section("Controls", "ul", detail.controls.map(controlItem)),
    section("Steps", "ol", detail.steps.map((step) => h("li", {}, step))),
    section("Across versions", "ul", series.spans.map((span) => spanItem(place, span))),
    h("h3", {}, "Run it again"),
    command,
    h("button", { class: "plain", click: (event) => copy(command, event.target) }, "Copy"),
  ]);
}

function showNote({ claim, note }) {
  openDetail(null, [
    heading(note, `on ${note.cli} ${note.versions}`, { ...claim, limits: note.limits }, {
      Basis: `${note.basis} note, not a run`,
      Date: note.date,
      Platform: note.platform,
    }),
    callout(note.outcome, note.outcome === "unverified" ? "To check:" : "Rests on:", note.reference),
  ]);
}

async function copy(source, button) {
  getSelection().selectAllChildren(source);
  await navigator.clipboard?.writeText(source.textContent);
  button.textContent = navigator.clipboard ? "Copied" : "Selected";
}

function openDetail(address, content) {
  panel.replaceChildren(h("div", {}, ...content));
  panel.hidden = false;
  panel.scrollTop = 0;
  panel.focus();
  setAddress(address ? address.map(encodeURIComponent).join("/") : "");
}

function closeDetail() {
  panel.hidden = true;
  setAddress("");
  document.querySelector("#matrix [aria-current]")?.removeAttribute("aria-current");
  document.querySelector('#matrix tbody [tabindex="0"]')?.focus();
}

const setAddress = (address) => history.replaceState(null, "", `#${address}`);

// The cell that the page's address names, if it is there.
function linkedPlace() {
  let parts;
  try {
    parts = location.hash.slice(1).split("/").map(decodeURIComponent);
  } catch {
    return null;
  }
  const [id, via, cli, version, model, platform] = parts;
  const claim = report.claims.find((claim) => claim.id === id);
  const row = claim?.rows.find((row) => row.via === via && row.model === model && row.platform === platform);
  return row?.clis[cli]?.cells?.some((cell) => cell.version === version) ? { claim, row, cli, version } : null;
}
