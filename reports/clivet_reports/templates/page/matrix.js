import { go, openPlace, pathOf, placeAt, view } from "./address.js";
import {
  byId,
  cellOf,
  h,
  markClass,
  markText,
  plural,
  report,
  sentence,
  settingOf,
  stateOf,
  story,
  storyTag,
  verdict,
} from "./common.js";
import { parseSearch } from "./search.js";

// Further versions are a page away, so the table stays small.
const MOST_COLUMNS = matchMedia("(max-width: 44rem)").matches ? 9 : 15;
const ROWS_AT_ONCE = 30;
// On a phone a row is a grid, which knows no `colspan`.
const spanning = (count) => ({ colspan: count, style: `grid-column: span ${count}` });

function hasOutcome(cell) {
  if (view.outcome === "stale") return Boolean(cell.stale);
  if (view.outcome === "trouble") return ["fails", "flaky"].includes(stateOf(cell)) && !cell.stale;
  return !view.outcome || [cell.outcome, stateOf(cell)].includes(view.outcome);
}

// The cells of one claim and CLI that every filter lets through.
function matching(series, search) {
  const changes = view.changed && series.spans.filter((span) => span.changed_after);
  const ends = changes && new Set(changes.flatMap((span) => [span.changed_after, span.first]));
  return series.cells.filter(
    (cell) =>
      hasOutcome(cell) &&
      (!ends || ends.has(cell.version) || cell.changed_with) &&
      (!search.versions.size || search.versions.has(cell.version)),
  );
}

function select() {
  const search = parseSearch(view.q);
  const clis = Object.keys(report.clis).filter(
    (cli) => (!view.cli || cli === view.cli) && (!search.clis.length || search.clis.includes(cli)),
  );
  const found = { lines: [], cells: 0, versions: new Map(clis.map((cli) => [cli, new Set()])) };
  const wantsNotes = !view.via && !view.changed && ["", "note"].includes(view.outcome);
  for (const claim of report.claims.filter(search.fits)) {
    for (const row of claim.rows) {
      if (settingOf(row) !== view.setting || (view.via && row.via !== view.via)) continue;
      const before = found.cells;
      for (const cli of clis.filter((each) => row.clis[each])) {
        for (const cell of matching(row.clis[cli], search)) {
          found.versions.get(cli).add(cell.version);
          found.cells += 1;
        }
      }
      if (found.cells > before) found.lines.push({ claim, row });
    }
    for (const note of wantsNotes ? claim.notes : []) {
      const isOfVersion = !search.versions.size || search.versions.has(note.versions);
      if (clis.includes(note.cli) && isOfVersion) found.lines.push({ claim, note });
    }
  }
  return found;
}

// For each CLI, one page of its versions: that which the address names, or that of its cell.
function columnGroups({ lines, versions }) {
  const shown = [...versions].filter(
    ([cli, some]) => some.size || lines.some(({ note }) => note?.cli === cli),
  );
  const size = Math.max(2, Math.floor(MOST_COLUMNS / shown.length));
  const marked = placeAt(view.at);
  return shown.map(([cli, some]) => {
    const all = some.size ? report.clis[cli].filter((version) => some.has(version)) : [""];
    const until = view.until.split(" ");
    let end = all.findIndex((version) => until.includes(`${cli}@${version}`)) + 1 || all.length;
    const index = marked?.cli === cli ? all.indexOf(marked.version) : -1;
    if (index >= 0) end -= Math.floor((end - 1 - index) / size) * size;
    end = Math.min(all.length, Math.max(size, end));
    return { cli, all, size, end, versions: all.slice(Math.max(0, end - size), end) };
  });
}

function pager({ cli, all, size, end }, older) {
  if (all.length <= size) return false;
  const next = Math.min(all.length, Math.max(size, end + (older ? -size : size)));
  const others = view.until.split(" ").filter((each) => each && !each.startsWith(`${cli}@`));
  const until = [...others, ...(next < all.length ? [`${cli}@${all[next - 1]}`] : [])].join(" ");
  const label = `${older ? "Older" : "Newer"} ${cli} versions`;
  const attributes = {
    id: `${older ? "older" : "newer"}-${cli}`,
    class: "plain",
    "aria-label": label,
    title: label,
    "aria-disabled": `${next === end}`, // A disabled button would lose the focus.
    click: () => next !== end && go({ until, at: "" }),
  };
  return h("button", attributes, older ? "‹" : "›");
}

function head(groups) {
  const cliHead = (group) => {
    const attributes = { class: "first", scope: "colgroup", ...spanning(group.versions.length) };
    return h("th", attributes, h("span", {}, pager(group, true), group.cli, pager(group, false)));
  };
  const versionHead = (version, index) =>
    h("th", { class: !index && "first", scope: "col" }, version || "notes");
  return h(
    "thead",
    {},
    h(
      "tr",
      {},
      h("th", { class: "corner", rowspan: 2, scope: "col" }, "claim"),
      groups.map(cliHead),
    ),
    h(
      "tr",
      {},
      groups.map((group) => group.versions.map(versionHead)),
    ),
  );
}

function placeButton(place, look, label, text) {
  const attributes = {
    class: look,
    tabindex: -1,
    "aria-label": `${place.claim.id} on ${label}`,
    title: label,
    "data-place": pathOf(place),
    click: () => openPlace(place),
  };
  return h("button", attributes, text);
}

export function cellButton(place, emphasis = "") {
  const { row, cli, version } = place;
  const cell = cellOf(row.clis[cli], version);
  const label = `${cli} ${version} via ${row.via}: ${[verdict(cell), story(cell)].filter(Boolean).join(", ")}`;
  return placeButton(place, `${markClass(cell)} ${emphasis}`, label, markText(cell));
}

function runCells({ claim, row }, { cli, versions }) {
  return versions.map((version, index) => {
    const cell = cellOf(row.clis[cli], version);
    const emphasis = cell && view.outcome && (hasOutcome(cell) ? "match" : "other");
    const button = cell && cellButton({ claim, row, cli, version }, emphasis);
    return h("td", { class: !index && "first" }, button);
  });
}

function noteCell(place, { cli, versions }) {
  const { note } = place;
  const says = [note.outcome, note.versions].filter(Boolean).join(" on ");
  const label = `${cli}, not a run: ${says}`;
  const button = note.cli === cli && placeButton(place, "noted", label, `not a run: ${says}`);
  return h("td", { class: "first note", ...spanning(versions.length) }, button);
}

export function claimHead({ claim, row, note }, stories = []) {
  const tag = (text) => text && h("span", { class: "tag" }, text);
  const basis = row ? `via ${row.via}` : `${note.basis} note`;
  const uncontrolled = row && ["test", "exec"].includes(claim.basis) && "no control";
  const small = h("small", {}, h("code", {}, claim.id), tag(basis), tag(uncontrolled), stories);
  return h("th", { scope: "row" }, sentence(claim.claim), small);
}

// The last turn in each CLI's history, where the claim has one.
function storiesOf(row, groups) {
  return groups.map(({ cli }) => {
    const cell = row?.clis[cli]?.cells.findLast((each) => each.since || each.changed_with);
    return cell && storyTag(cell, cli);
  });
}

// Draws the rows that can be seen at once and the rest bit by bit, so that typing never waits.
function appendRows(table, lines, groups, count) {
  const columns = groups.flatMap((group) => group.versions).length;
  for (const line of lines.slice(0, count)) {
    const { topic } = line.claim;
    if (table.lastChild.dataset.topic !== topic) {
      const title = h("th", { scope: "rowgroup", colspan: columns + 1 }, h("span", {}, topic));
      table.append(h("tbody", { "data-topic": topic }, topic && h("tr", {}, title)));
    }
    const cells = groups.map((group) => (line.row ? runCells : noteCell)(line, group));
    table.lastChild.append(h("tr", {}, claimHead(line, storiesOf(line.row, groups)), cells));
  }
  const last = table.lastChild; // It is gone if the table has been drawn anew.
  const more = () =>
    last.isConnected && appendRows(table, lines.slice(count), groups, ROWS_AT_ONCE);
  if (lines.length > count) requestAnimationFrame(() => setTimeout(more));
}

function countText(found, groups) {
  const claims = new Set(found.lines.map((line) => line.claim)).size;
  const text = `${claims} of ${plural(report.claims.length, "claim")}`;
  if (!view.outcome || view.outcome === "note") return text;
  const cells = found.lines.flatMap(({ row }) =>
    groups.flatMap(({ cli, versions }) => versions.map((each) => cellOf(row.clis[cli], each))),
  );
  const away = found.cells - cells.filter((cell) => cell && hasOutcome(cell)).length;
  return `${plural(found.cells, "cell")} in ${text}${away > 0 ? `, ${away} on other pages` : ""}`;
}

export function drawMatrix() {
  const found = select();
  const groups = columnGroups(found);
  const columns = groups.flatMap((group) => group.versions).length;
  const table = byId("matrix");
  const widths = h("colgroup", {}, h("col", {}), h("col", { span: columns, class: "version" }));
  const marked = placeAt(view.at)?.claim;
  const above = found.lines.findLastIndex((line) => line.claim === marked) + 1;
  table.replaceChildren(widths, head(groups));
  appendRows(table, found.lines, groups, above + ROWS_AT_ONCE);
  table.style.setProperty("--columns", columns);
  table.hidden = !found.lines.length;
  byId("none").hidden = !table.hidden;
  byId("count").textContent = countText(found, groups);
}
