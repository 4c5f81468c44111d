// The whole view lives in the address: `#OPEN/CELL?page=…&q=…`.
import { byId, cellOf, report, settingOf } from "./common.js";

const FIELDS = "page setting q cli via outcome changed from to until at".split(" ");
const PAGES = ["compare", "releases", "glossary"];

export const view = {};

// A place is a cell `{ claim, row, cli, version }` or a note `{ claim, note }`.
export function pathOf({ claim, row, cli, version, note }) {
  const parts = note
    ? [claim.id, "note", claim.notes.indexOf(note)]
    : [claim.id, row.selected_by, cli, version, row.model, row.platform];
  return parts.map(encodeURIComponent).join("/");
}

export function placeAt(path) {
  const parts = path.split("/").map((part) => new URLSearchParams(`part=${part}`).get("part"));
  const [id, via, cli, version, model, platform] = parts;
  const claim = report.claims.find((each) => each.id === id);
  if (via === "note") {
    const note = claim?.notes.find((_, index) => `${index}` === cli);
    return note && { claim, note };
  }
  const row = claim?.rows.find(
    (each) => each.selected_by === via && each.model === model && each.platform === platform,
  );
  const isThere = row && Object.hasOwn(row.clis, cli) && cellOf(row.clis[cli], version);
  return isThere ? { claim, row, cli, version } : undefined;
}

const choices = (name) => [...byId("controls").elements[name].options].map((each) => each.value);

// What an address names but this page lacks is dropped, so the controls always fit the view.
export function readAddress() {
  const [, path, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  const given = new URLSearchParams(query);
  for (const name of FIELDS) view[name] = given.get(name) ?? "";
  for (const name of ["setting", "cli", "via", "outcome"]) {
    if (!choices(name).includes(view[name])) view[name] = choices(name)[0] ?? "";
  }
  if (!PAGES.includes(view.page)) view.page = "";
  view.open = Boolean(placeAt(path));
  const place = placeAt(view.open ? path : view.at);
  view.at = place ? pathOf(place) : "";
  if (place?.row) view.setting = settingOf(place.row);
}

export function addressOf(changes) {
  const next = { ...view, ...changes };
  const implied = { setting: choices("setting")[0], at: next.open && next.at };
  const fields = FIELDS.filter((name) => next[name] && next[name] !== implied[name]);
  const query = `${new URLSearchParams(fields.map((name) => [name, next[name]]))}`;
  return `#${next.open ? next.at : ""}${query && `?${query}`}`;
}

export function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", addressOf(changes));
  dispatchEvent(new Event("hashchange"));
}

// Back then comes to the same view with this cell marked.
export function openPlace(place) {
  const at = pathOf(place);
  if (!view.open) history.replaceState(null, "", addressOf({ at }));
  go({ at, open: true });
}
