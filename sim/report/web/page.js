/* exported DATA, element, figure, count, plural, valueAt, showHeader, showTiles, showNotes, section,
   card, chooser, compareCells, table */

/** What the program put into the page. Its strings are users' text: never set them as markup. */
const DATA = JSON.parse(document.getElementById('data').textContent);

/**
 * @param {Element} parent
 * @param {string} tag with its classes, as in 'div.card.wide'
 * @param {string} [text]
 * @returns {HTMLElement} a new last child of `parent`
 */
function element(parent, tag, text = '') {
  const [name, ...classes] = tag.split('.');
  const child = parent.appendChild(document.createElement(name));
  child.classList.add(...classes);
  child.textContent = text;
  return child;
}

const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const TENTHS = new Intl.NumberFormat('en-US', {
  minimumFractionDigits: 1,
  maximumFractionDigits: 1,
});
const SIGNIFICANT = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

/**
 * @param {number} number
 * @returns {string} rounded, with commas
 */
function count(number) {
  return WHOLE.format(number);
}

/**
 * @param {number} number
 * @param {string} noun
 * @returns {string} such as '1 step' or '4 steps'
 */
function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/**
 * @param {?number} number
 * @returns {string} with at least three significant digits, or a dash for no number
 */
function figure(number) {
  if (typeof number !== 'number') return '–';
  if (number >= 999.95 || Number.isInteger(number)) return count(number);
  return (number >= 10 ? TENTHS : SIGNIFICANT).format(number);
}

/**
 * @param {?Object} object
 * @param {string} path dotted
 * @returns {*} null if any part of the path is missing
 */
function valueAt(object, path) {
  return path.split('.').reduce((part, key) => (part && key in part ? part[key] : null), object);
}

/**
 * @param {string} tag
 * @returns {HTMLElement} a new block at the end of the page
 */
function section(tag) {
  return element(document.querySelector('main'), tag);
}

/**
 * @param {string} title
 * @param {string} subtitle
 */
function showHeader(title, subtitle) {
  document.title = `${title} – esesim`;
  const header = section('header');
  element(header, 'h1', title);
  element(header, 'p.soft', subtitle);
}

/** @param {string[][]} tiles each a label, a headline, a remark and, for a warning, '.bad' */
function showTiles(tiles) {
  const row = section('div.tiles');
  for (const [label, headline, remark, classes = ''] of tiles) {
    const tile = element(row, `div.tile${classes}`);
    element(tile, 'div.soft', label);
    element(tile, 'strong', headline);
    element(tile, 'div.soft', remark);
  }
}

/**
 * @param {string[]} sentences
 * @param {string} [classes] as in '.failed'
 */
function showNotes(sentences, classes = '') {
  if (sentences.length === 0) return;
  const box = section(`div.notes${classes}`);
  for (const sentence of sentences) element(box, 'p', sentence);
}

/**
 * @param {Element} parent
 * @param {string} title
 * @param {string} caption
 * @param {string} [classes] '.half' or '.wide'
 * @returns {HTMLElement} its first child holds the title, and has room for choosers
 */
function card(parent, title, caption, classes = '') {
  const box = element(parent, `section.card${classes}`);
  element(element(box, 'div.controls'), 'h2', title);
  element(box, 'p.soft', caption);
  return box;
}

/**
 * @param {Element} parent
 * @param {string} label
 * @param {string[]} names
 * @param {number} chosen
 * @param {function(number): void} onChoice
 * @returns {HTMLSelectElement}
 */
function chooser(parent, label, names, chosen, onChoice) {
  const select = element(parent, 'label', label).appendChild(document.createElement('select'));
  // Otherwise a browser's Back restores the menu's choice, but not what was drawn for it.
  select.autocomplete = 'off';
  for (const name of names) element(select, 'option', name);
  select.selectedIndex = chosen;
  select.addEventListener('change', () => onChoice(select.selectedIndex));
  return select;
}

const COLLATOR = new Intl.Collator('en', { numeric: true });

/**
 * Orders numbers, and texts that are numbers, by their value, and puts other texts after them.
 * @param {string|number} a
 * @param {string|number} b
 * @returns {number} negative if `a` comes first
 */
function compareCells(a, b) {
  const [x, y] = [a, b].map((cell) => (cell === '' ? NaN : Number(cell)));
  if (Number.isNaN(x) !== Number.isNaN(y)) return Number.isNaN(x) ? 1 : -1;
  return Number.isNaN(x) ? COLLATOR.compare(String(a), String(b)) : x - y;
}

/**
 * @typedef {Object} Column
 * @property {string} title
 * @property {function(*): (string|number|null)} value of a row
 * @property {function(number, *): string} [format] of a number and its row; a column without one holds text
 * @property {function(*): boolean} [isBad] whether a row's cell is shown as a warning
 */

/**
 * A table that sorts by the column whose title is clicked. A long one is cut short, but not in print.
 * @param {Element} parent
 * @param {Column[]} columns
 * @param {Array} rows
 */
function table(parent, columns, rows) {
  const maxRows = 1000;
  const grid = element(element(parent, 'div.scroll'), 'table.sortable');
  const titles = element(element(grid, 'thead'), 'tr');
  const body = element(grid, 'tbody');
  let ordered = rows;
  const fill = (length = maxRows) => {
    body.textContent = '';
    for (const row of ordered.slice(0, length)) {
      const line = element(body, 'tr');
      for (const { value, format, isBad } of columns) {
        const shown = value(row);
        const cell = format
          ? element(line, 'td', shown === null ? '–' : format(Number(shown), row))
          : element(line, 'td.text', shown === null ? '' : String(shown));
        if (isBad && isBad(row)) cell.classList.add('bad');
      }
    }
  };
  for (const { title, value, format } of columns) {
    let direction = -1;
    element(titles, format ? 'th' : 'th.text', title).addEventListener('click', () => {
      direction = -direction;
      const known = rows.filter((row) => value(row) !== null);
      known.sort((a, b) => direction * compareCells(value(a), value(b)));
      ordered = known.concat(rows.filter((row) => value(row) === null));
      fill();
    });
  }
  fill();
  if (rows.length > maxRows) {
    window.addEventListener('beforeprint', () => fill(rows.length));
    window.addEventListener('afterprint', () => fill());
    element(
      parent,
      'p.soft.on-screen',
      `The first ${count(maxRows)} of ${count(rows.length)} rows in this order.`,
    );
  }
}
