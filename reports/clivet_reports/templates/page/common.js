export const byId = (id) => document.getElementById(id);
export const report = JSON.parse(byId("report").textContent);
export const marks = JSON.parse(byId("marks").textContent);

// Strings become text nodes, so nothing from the evidence is ever read as markup.
export function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(3).filter(Boolean));
  return element;
}

// What a sentence puts in backticks is set as code. The backticks stay, so no text is lost.
export function sentence(text) {
  const code = (part) => h("code", { class: "quote" }, `\`${part}\``);
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? code(part) : part));
}

// Text from a run, in which a character that has no width is drawn as its code.
export function verbatim(text) {
  const unseen = /((?![\n ])[\p{Cc}\p{Cf}\p{Z}])/u;
  const code = (char) => char.codePointAt(0).toString(16).toUpperCase().padStart(4, "0");
  const name = (char) => ({ "\r": "CR", "\t": "TAB" })[char] ?? `U+${code(char)}`;
  const drawn = (char) => h("span", { class: "unseen", "data-name": name(char) }, h("i", {}, char));
  return text.split(unseen).map((part, index) => (index % 2 ? drawn(part) : part));
}

export const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const settingOf = (row) => `${row.model} · ${row.platform}`;
export const isPublished = (version) => !version.includes("+local.");
export const isVerdict = (cell) =>
  ["holds", "fails", "flaky"].includes(cell?.outcome) && !cell.stale;

export function cellOf(series, version) {
  if (!series) return undefined;
  series.byVersion ??= new Map(series.cells.map((cell) => [cell.version, cell]));
  return series.byVersion.get(version);
}

// The outcome, with a failure that is no trouble set apart.
export function stateOf({ outcome, trend }) {
  return outcome === "fails" && trend && trend !== "broke" ? "expected" : outcome;
}

export function markClass(cell) {
  return `mark ${stateOf(cell)}${cell.stale ? " stale" : ""}`;
}

export function markText(cell) {
  return cell.stale ? `(${marks[stateOf(cell)]})` : marks[stateOf(cell)];
}

export const mark = (cell) =>
  h("b", { class: markClass(cell), "aria-hidden": true }, markText(cell));

// How a failure came about. `cli` goes before the version where several are in view.
export function story({ trend, since, changed_with: software }, cli = "") {
  if (software) return `changed with your ${software}`;
  const version = `${cli} ${since}`.trim();
  return {
    broke: `broke in ${version}`,
    "no-longer": `no longer since ${version}`,
    "not-yet": `not until ${version}`,
    known: `known not to hold ${cli && `on ${cli}`}`.trim(),
  }[trend];
}

export function verdict(cell) {
  const times = cell.outcome === "flaky" && `${cell.held ?? 0} of ${cell.runs}`;
  const word = stateOf(cell) === "expected" ? "false as expected" : cell.outcome;
  return [word, times, cell.stale && "stale"].filter(Boolean).join(", ");
}

export const storyTag = (cell, cli) =>
  story(cell) && h("span", { class: `tag ${stateOf(cell)}` }, story(cell, cli));
