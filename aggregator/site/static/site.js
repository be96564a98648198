// Copying, sorting, filtering and finding a run. Every page is complete without this file.
"use strict";

const ROWS_WORTH_FILTERING = 10;
const ID_DIGITS = 64;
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

/**
 * Whether the table is one page of a longer list.
 * @param {HTMLTableElement} table
 * @returns {boolean}
 */
function isPartial(table) {
  return table.parentElement?.nextElementSibling?.classList.contains("partial") ?? false;
}

/** @param {HTMLTableElement} table */
function addScopeNote(table) {
  const note = Object.assign(document.createElement("p"), {
    className: "note scope",
    textContent: "Sorting and filtering cover only the rows on this page.",
  });
  table.parentElement?.before(note);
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
    const scope = isPartial(table) ? " on this page" : "";
    status.value = shown < rows.length ? `${shown} of ${rows.length}${scope}` : "";
  });
  box.append(input, status);
  table.parentElement?.before(box);
}

/**
 * An id may be pasted bare, or as the name or the address of a file.
 * @param {HTMLElement} finder
 * @param {string} text
 */
function findRun(finder, text) {
  const name = text.trim().toLowerCase().split("/").pop() ?? "";
  const digits = /^[0-9a-f]+(?=$|[.?# ])/.exec(name)?.[0] ?? "";
  const short = Number(finder.dataset.digits);

  if (digits.length >= short) {
    location.replace(`runs/${digits.length === ID_DIGITS ? digits : digits.slice(0, short)}.html`);
  } else {
    finder.prepend(`“${text}” is no id of ${short} or more digits. `);
  }
}

const finder = document.getElementById("finder");
const sought = new URLSearchParams(location.search).get("id");
if (finder && sought) findRun(finder, sought);
for (const code of document.querySelectorAll("code")) {
  if (code.closest(".command")) addCopying(code);
}
for (const table of document.querySelectorAll("table")) {
  const rowCount = table.tBodies[0]?.rows.length ?? 0;
  const sorts = rowCount > 1 && table.classList.contains("data");
  const filters = rowCount >= ROWS_WORTH_FILTERING;
  if (sorts) addSorting(table);
  if (filters) addFiltering(table);
  if ((sorts || filters) && isPartial(table)) addScopeNote(table);
}
