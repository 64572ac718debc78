/* exported DATA, element, figure, count, valueAt, showHeader, showTiles, showNotes, section, card,
   chooser, table */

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

/** @param {string[][]} tiles each a label, a headline and a remark */
function showTiles(tiles) {
  const row = section('div.tiles');
  for (const [label, headline, remark] of tiles) {
    const tile = element(row, 'div.tile');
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
  for (const name of names) element(select, 'option', name);
  select.selectedIndex = chosen;
  select.addEventListener('change', () => onChoice(select.selectedIndex));
  return select;
}

/**
 * @typedef {Object} Column
 * @property {string} title
 * @property {function(*): (string|number|null)} value of a row
 * @property {function(number): string} [format] for numbers; a column without one holds text
 */

/**
 * A table that sorts by the column whose title is clicked.
 * @param {Element} parent
 * @param {Column[]} columns
 * @param {Array} rows
 */
function table(parent, columns, rows) {
  const mostRows = 1000;
  const grid = element(element(parent, 'div.scroll'), 'table.sortable');
  const titles = element(element(grid, 'thead'), 'tr');
  const body = element(grid, 'tbody');
  const fill = (ordered) => {
    body.textContent = '';
    for (const row of ordered.slice(0, mostRows)) {
      const line = element(body, 'tr');
      for (const { value, format } of columns) {
        const shown = value(row);
        if (format) element(line, 'td', shown === null ? '–' : format(Number(shown)));
        else element(line, 'td.text', shown === null ? '' : String(shown));
      }
    }
  };
  const collator = new Intl.Collator('en', { numeric: true });
  for (const { title, value, format } of columns) {
    const compare = format ? (a, b) => a - b : collator.compare;
    let direction = -1;
    element(titles, format ? 'th' : 'th.text', title).addEventListener('click', () => {
      direction = -direction;
      const known = rows.filter((row) => value(row) !== null);
      known.sort((a, b) => direction * compare(value(a), value(b)));
      fill(known.concat(rows.filter((row) => value(row) === null)));
    });
  }
  fill(rows);
  if (rows.length > mostRows) {
    element(
      parent,
      'p.soft',
      `The first ${count(mostRows)} of ${count(rows.length)} rows in this order.`,
    );
  }
}
