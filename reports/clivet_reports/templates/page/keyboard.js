// A table of cells is one stop for the Tab key. The arrow keys move within it.

const CELL = "[data-place]";
const ROWS_PER_PAGE = 10;

export function makeTabStop(button) {
  button.closest("table").querySelector(`${CELL}[tabindex="0"]`)?.setAttribute("tabindex", -1);
  button.setAttribute("tabindex", 0);
}

function neighbour(button, { key, ctrlKey }) {
  const inRow = (row) => [...row.querySelectorAll(CELL)];
  const rows = [...button.closest("table").rows].filter((each) => each.querySelector(CELL));
  const row = button.closest("tr");
  if (key === "Home") return inRow(ctrlKey ? rows[0] : row)[0];
  if (key === "End") return inRow(ctrlKey ? rows.at(-1) : row).at(-1);
  const across = { ArrowLeft: -1, ArrowRight: 1 }[key];
  if (across) return inRow(row)[inRow(row).indexOf(button) + across] ?? button;
  const down = { ArrowUp: -1, ArrowDown: 1, PageUp: -ROWS_PER_PAGE, PageDown: ROWS_PER_PAGE }[key];
  if (!down) return undefined;
  const next = rows[Math.max(0, Math.min(rows.length - 1, rows.indexOf(row) + down))];
  const distance = (other) => Math.abs(other.parentNode.offsetLeft - button.parentNode.offsetLeft);
  return inRow(next).sort((one, other) => distance(one) - distance(other))[0];
}

export function moveInTable(event) {
  if (!event.target.matches(CELL) || event.altKey || event.metaKey) return;
  const next = neighbour(event.target, event);
  if (!next) return;
  event.preventDefault();
  makeTabStop(next);
  next.focus({ preventScroll: true });
  next.scrollIntoView({ block: "nearest", inline: "nearest" }); // Clear of the sticky headings.
}
