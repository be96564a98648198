// Copying, sorting and filtering. Every page is complete without this file.
"use strict";

const ROWS_WORTH_FILTERING = 10;
const COPIED_NOTICE_MS = 2000;
const collator = new Intl.Collator("en", { numeric: true });

/**
 * @param {string} label
 * @param {() => void} action
 * @returns {HTMLButtonElement}
 */
function makeButton(label, action) {
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = label;
  button.addEventListener("click", action);
  return button;
}

/**
 * Browsers offer the clipboard only to secure pages. On others, the text is selected instead.
 * @param {HTMLElement} code
 * @returns {Promise<string>} what happened
 */
async function copy(code) {
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
    return "Copied";
  } catch {
    getSelection()?.selectAllChildren(code);
    return "Selected";
  }
}

/** @param {HTMLElement} code */
function addCopying(code) {
  const button = makeButton("Copy", async () => {
    button.textContent = await copy(code);
    setTimeout(() => (button.textContent = "Copy"), COPIED_NOTICE_MS);
  });
  button.ariaLive = "polite";
  code.closest(".command")?.append(button);
}

/**
 * A cell with no figure sorts below all that have one.
 * @param {HTMLTableCellElement} cell
 * @returns {number}
 */
function figureIn(cell) {
  const figure = parseFloat(cell.dataset.key ?? (cell.textContent ?? "").replaceAll(",", ""));
  return Number.isNaN(figure) ? -Number.MAX_VALUE : figure;
}

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @returns {number}
 */
function compareCells(a, b) {
  return a.classList.contains("n")
    ? figureIn(a) - figureIn(b)
    : collator.compare(a.textContent ?? "", b.textContent ?? "");
}

/** @param {HTMLTableElement} table */
function addSorting(table) {
  const body = table.tBodies[0];
  const headings = [...table.rows[0].cells];

  headings.forEach((heading, column) => {
    const sort = () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      body.append(
        ...[...body.rows].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])),
      );
    };
    heading.replaceChildren(makeButton((heading.textContent ?? "").trim(), sort));
  });
}

/** @param {HTMLTableElement} table */
function addFiltering(table) {
  const rows = [...table.tBodies[0].rows];
  const box = Object.assign(document.createElement("div"), { className: "filter" });
  const status = document.createElement("output");
  const input = Object.assign(document.createElement("input"), {
    type: "search",
    placeholder: "Filter these rows",
    ariaLabel: `Filter: ${table.parentElement?.ariaLabel}`,
  });

  input.addEventListener("input", () => {
    const words = input.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
      // A row shows the start of an id, and links to the whole.
      const id = /[0-9a-f]{64}/.exec(row.innerHTML)?.[0] ?? "";
      row.hidden = !words.every((word) => text.includes(word) || id.startsWith(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    status.value = shown < rows.length ? `${shown} of ${rows.length}` : "";
  });
  box.append(input, status);
  table.parentElement?.before(box);
}

for (const code of document.querySelectorAll("code")) {
  if (code.closest(".command")) addCopying(code);
}
for (const table of document.querySelectorAll("table")) {
  const rowCount = table.tBodies[0]?.rows.length ?? 0;
  if (rowCount > 1 && table.classList.contains("data")) addSorting(table);
  if (rowCount >= ROWS_WORTH_FILTERING) addFiltering(table);
}
