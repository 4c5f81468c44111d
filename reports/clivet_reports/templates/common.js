const report = JSON.parse(document.getElementById("report").textContent);
const marks = JSON.parse(document.getElementById("marks").textContent);

// Strings become text nodes, so nothing from the evidence is ever read as markup.
function h(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

// What a sentence puts in backticks is set as code. The backticks stay, so no text is lost.
function sentence(text) {
  const tick = () => h("i", {}, "`");
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? h("code", { class: "quote" }, tick(), part, tick()) : part));
}

const settingOf = (row) => `${row.model} · ${row.platform}`;
const markClass = ({ outcome, stale }) => `mark ${outcome}${stale ? " stale" : ""}`;
const markText = ({ outcome, stale }) => (stale ? `(${marks[outcome]})` : marks[outcome] ?? marks["not-run"]);
const mark = (state) => h("b", { class: markClass(state), "aria-hidden": true }, markText(state));

function verdict({ outcome, stale, held = 0, runs }) {
  return outcome + (outcome === "flaky" ? `, ${held} of ${runs}` : "") + (stale ? ", stale" : "");
}

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
});
