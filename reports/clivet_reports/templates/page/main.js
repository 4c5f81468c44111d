// Keeps the page as its address says. Every control only changes the address.
import { addressOf, go, placeAt, readAddress, view } from "./address.js";
import { chosenPair, drawComparison, drawReleases } from "./changes.js";
import { byId, h } from "./common.js";
import { drawDetail } from "./detail.js";
import { makeTabStop, moveInTable } from "./keyboard.js";
import { drawMatrix } from "./matrix.js";

const controls = byId("controls");
const fields = controls.elements;
const dialog = byId("detail");
let drawn; // The address that the page behind the panel was drawn for.
let lastInput;

function setControls(values) {
  for (const field of fields) {
    if (field.type === "checkbox") field.checked = Boolean(values[field.name]);
    else if (field.value !== values[field.name]) field.value = values[field.name];
  }
}

function drawPage() {
  const page = view.page || "matrix";
  const focused = document.activeElement.id;
  for (const part of document.querySelectorAll("[data-pages]")) {
    part.hidden = !part.dataset.pages.split(" ").includes(page);
  }
  for (const group of document.querySelectorAll("[data-setting]")) {
    group.hidden = group.dataset.setting !== view.setting;
  }
  for (const id of ["matrix", "compare", "releases"]) byId(id).replaceChildren();
  const pair = page === "compare" ? chosenPair() : {};
  for (const name of page === "compare" ? ["from", "to"] : []) {
    fields[name].replaceChildren(
      ...pair.versions.toReversed().map((each) => h("option", {}, each)),
    );
  }
  fields.cli.options[0].disabled = page === "compare";
  setControls({ ...view, ...pair });
  ({ matrix: drawMatrix, compare: drawComparison, releases: drawReleases })[page]?.(pair);
  if (focused) byId(focused)?.focus({ preventScroll: true });
}

function markedCell() {
  return view.at ? document.querySelector(`[data-place="${CSS.escape(view.at)}"]`) : null;
}

function draw() {
  const [wasAt, wasPage, hadFocus] = [view.at, view.page, document.activeElement !== document.body];
  readAddress();
  const wasOpen = dialog.open;
  if (!view.open) dialog.close();
  const address = addressOf({ at: "", open: false });
  const isDrawn = address === drawn && (view.at ? markedCell() : !wasAt);
  if (!isDrawn) drawPage();
  drawn = address;
  for (const link of document.querySelectorAll("nav a")) {
    link.href = addressOf({ page: link.dataset.page, open: false, at: "" });
    link.ariaCurrent = link.dataset.page === view.page ? "page" : null;
  }
  document.querySelector("[data-place][aria-current]")?.removeAttribute("aria-current");
  const marked = markedCell();
  const stop = marked ?? document.querySelector("[data-place]");
  if (stop) makeTabStop(stop);
  marked?.setAttribute("aria-current", true);
  if (marked && (view.at !== wasAt || !isDrawn || wasOpen)) {
    marked.scrollIntoView({ block: isDrawn ? "nearest" : "center", inline: "nearest" });
  }
  if (view.open) drawDetail(placeAt(view.at));
  else if (marked && (wasOpen || !isDrawn)) marked.focus({ preventScroll: true });
  else if (
    view.page !== wasPage &&
    (wasOpen || hadFocus) &&
    !document.activeElement.closest("nav")
  ) {
    document.querySelector("nav [aria-current]").focus();
  }
}

controls.addEventListener("submit", (event) => event.preventDefault());
controls.addEventListener("input", ({ target }) => {
  const value = target.type === "checkbox" ? (target.checked ? "1" : "") : target.value;
  const reset = ["cli", "setting"].includes(target.name) ? { from: "", to: "" } : {};
  // A link to a comparison names both versions, so that it outlasts the next release.
  const pair = ["from", "to"].includes(target.name) ? chosenPair() : {};
  // The letters of one search are one step in the history.
  const replace = target === fields.q && lastInput === location.hash;
  go({ ...pair, ...reset, [target.name]: value, until: "", at: "" }, { replace });
  lastInput = target === fields.q ? location.hash : undefined;
});

dialog.addEventListener("close", () => view.open && !dialog.open && go({ open: false }));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

document.addEventListener("keydown", (event) => {
  const isBusy = event.ctrlKey || event.metaKey || event.target === fields.q || dialog.open;
  if (event.key === "/" && !isBusy && !view.page) {
    event.preventDefault();
    fields.q.focus();
  }
  moveInTable(event);
});

byId("skip").addEventListener("click", () => {
  (document.querySelector('[data-place][tabindex="0"]') ?? byId("content")).focus();
});

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});

addEventListener("hashchange", draw);
draw();
