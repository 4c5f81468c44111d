const table = document.getElementById("matrix");
const form = document.getElementById("filters");
const MOST_COLUMNS = 15; // Further versions are a page away, so the table stays small.
const places = new WeakMap(); // What each cell's button stands for.
const skipped = new Map(); // How many of each CLI's newest versions are paged out of view.

const distinct = (values) => [...new Set(values)];
const changes = (series) => series.spans.filter((span) => span.changed_after);
const seriesOf = (row, clis) => clis.map((cli) => row.clis[cli]).filter(Boolean);

function matchingLines(filter, clis) {
  const words = filter.search.toLowerCase().split(/\s+/);
  const fits = (state) => !filter.outcome || (filter.outcome === "stale" ? state.stale : state.outcome === filter.outcome);
  return report.claims.flatMap((claim) => {
    const text = `${claim.id} ${claim.topic} ${claim.claim}`.toLowerCase();
    if (!words.every((word) => text.includes(word))) return [];
    const rows = claim.rows.filter((row) =>
      settingOf(row) === filter.setting && (!filter.via || row.via === filter.via) &&
      seriesOf(row, clis).some((series) => series.cells.some(fits) && (!filter.changed || changes(series).length)));
    const notes = claim.notes.filter((note) => clis.includes(note.cli) && fits(note) && !filter.via && !filter.changed);
    return [...rows.map((row) => ({ claim, row })), ...notes.map((note) => ({ claim, note }))];
  });
}

// For each CLI, one page of the versions that the lines have something to say about.
function columnGroups(lines, clis, filter) {
  const size = Math.max(2, Math.floor(MOST_COLUMNS / clis.length));
  return clis.flatMap((cli) => {
    const wanted = new Set(lines.flatMap(({ row }) => {
      const series = row?.clis[cli];
      if (!series) return [];
      if (filter.changed) return changes(series).flatMap((span) => [span.changed_after, span.first]);
      return series.cells.map((cell) => cell.version);
    }));
    const all = report.clis[cli].filter((version) => wanted.has(version));
    if (!all.length) return lines.some(({ note }) => note?.cli === cli) ? [{ cli, versions: [""], all, size }] : [];
    const end = all.length - (skipped.get(cli) ?? 0);
    return [{ cli, versions: all.slice(Math.max(0, end - size), end), all, size }];
  });
}

function pager({ cli, versions, all, size }, older) {
  const label = `${older ? "Older" : "Newer"} ${cli} versions`;
  const turn = () => {
    skipped.set(cli, Math.max(0, Math.min(all.length - size, (skipped.get(cli) ?? 0) + (older ? size : -size))));
    draw();
    const pair = [...table.querySelectorAll("thead button:enabled")].filter((button) => button.dataset.cli === cli);
    pair.at(older ? 0 : -1).focus();
  };
  const disabled = older ? versions[0] === all[0] : versions.at(-1) === all.at(-1);
  return all.length > size &&
    h("button", { class: "plain", "aria-label": label, title: label, "data-cli": cli, disabled, click: turn }, older ? "‹" : "›");
}

function head(groups) {
  return h("thead", {},
    h("tr", {}, h("th", { class: "corner", rowspan: 2, scope: "col" }, "claim"), groups.map((group) =>
      h("th", { class: "first", scope: "colgroup", colspan: group.versions.length }, pager(group, true), group.cli, pager(group, false)))),
    h("tr", {}, groups.map(({ versions }) =>
      versions.map((version, index) => h("th", { class: !index && "first", scope: "col" }, version)))));
}

function cellButton(place, state, where, text) {
  const label = `${place.claim.id} on ${where}: ${verdict(state)}`;
  const button = h("button", { class: markClass(state), tabindex: -1, "aria-label": label, title: label }, text);
  places.set(button, place);
  return button;
}

function runCells({ claim, row }, { cli, versions }) {
  return versions.map((version, index) => {
    const cell = row.clis[cli]?.cells.find((cell) => cell.version === version);
    return h("td", { class: !index && "first" },
      cell && cellButton({ claim, row, cli, version }, cell, `${cli} ${version} via ${row.via}`, markText(cell)));
  });
}

function noteCell(line, { cli, versions }) {
  const { note } = line;
  return h("td", { class: "first note", colspan: versions.length },
    note.cli === cli && cellButton(line, note, `${cli} ${note.versions}`, `${markText(note)} ${note.versions || note.outcome}`));
}

function lineRow(line, groups) {
  const { claim, row, note } = line;
  const basis = row ? `via ${row.via}` : `${note.basis} note`;
  return h("tr", {},
    h("th", { scope: "row" }, sentence(claim.claim), h("small", {}, claim.id, h("span", { class: "via" }, basis))),
    groups.map((group) => (row ? runCells(line, group) : noteCell(line, group))));
}

function draw() {
  const filter = Object.fromEntries(new FormData(form));
  const clis = filter.cli ? [filter.cli] : Object.keys(report.clis);
  const lines = matchingLines(filter, clis);
  const groups = columnGroups(lines, clis, filter);
  const width = 1 + groups.flatMap((group) => group.versions).length;
  const bodies = [...Map.groupBy(lines, (line) => line.claim.topic)].map(([topic, lines]) =>
    h("tbody", {},
      topic && h("tr", {}, h("th", { scope: "rowgroup", colspan: width }, h("span", {}, topic))),
      lines.map((line) => lineRow(line, groups))));
  if (lines.length) table.replaceChildren(head(groups), ...bodies);
  else table.replaceChildren(h("tbody", {}, h("tr", {}, h("td", { class: "empty" }, "No claim fits these filters."))));
  table.querySelector("td button")?.setAttribute("tabindex", 0);
  const shown = distinct(lines.map((line) => line.claim)).length;
  document.getElementById("count").textContent = `${shown} of ${report.claims.length} claims`;
}

// The matrix is one stop for the Tab key. The arrow keys move within it.
function makeTabStop(button) {
  table.querySelector('td [tabindex="0"]')?.setAttribute("tabindex", -1);
  button.setAttribute("tabindex", 0);
}

function neighbour(button, key) {
  const inRow = (row) => [...row.querySelectorAll("td button")];
  const row = button.closest("tr");
  const own = inRow(row);
  const sideways = { ArrowLeft: own.indexOf(button) - 1, ArrowRight: own.indexOf(button) + 1, Home: 0, End: own.length - 1 };
  if (key in sideways) return own[sideways[key]] ?? button;
  const step = { ArrowUp: -1, ArrowDown: 1 }[key];
  if (!step) return null;
  const rows = [...table.rows].filter((row) => row.querySelector("td button"));
  const distance = (other) => Math.abs(other.parentNode.offsetLeft - button.parentNode.offsetLeft);
  return inRow(rows[rows.indexOf(row) + step] ?? row).sort((a, b) => distance(a) - distance(b))[0];
}

table.addEventListener("keydown", (event) => {
  const next = places.has(event.target) && !event.altKey && !event.metaKey && neighbour(event.target, event.key);
  if (!next) return;
  event.preventDefault();
  makeTabStop(next);
  next.focus();
});

table.addEventListener("click", ({ target }) => {
  const place = places.get(target);
  if (!place) return;
  makeTabStop(target);
  table.querySelector("[aria-current]")?.removeAttribute("aria-current");
  target.setAttribute("aria-current", true);
  (place.note ? showNote : showCell)(place);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !panel.hidden) closeDetail();
  if (event.key === "/" && event.target !== form.elements.search) {
    event.preventDefault();
    form.elements.search.focus();
  }
});

function addOptions(name, values) {
  form.elements[name].append(...distinct(values).map((value) => h("option", { value }, value)));
}

function followLink() {
  const place = linkedPlace();
  if (place) form.elements.setting.value = settingOf(place.row);
  skipped.clear();
  draw();
  if (place) showCell(place);
}

addOptions("setting", report.scopes.map(settingOf));
addOptions("cli", Object.keys(report.clis));
addOptions("via", report.claims.flatMap((claim) => claim.rows.map((row) => row.via)).sort());
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  skipped.clear();
  draw();
});
addEventListener("hashchange", () => linkedPlace() && followLink());
followLink();
