/* exported shortLabels */

/**
 * @param {string} name such as 'features.2.conv' or 'lstm1.W_ix'
 * @returns {string[]} it and its endings that have a letter, longest first: '2.conv', '1.W_ix'
 */
function nameEndings(name) {
  const starts = [...name.matchAll(/^|(?<=[./])|(?<=[a-z])(?=\d+[./])/gi)];
  return starts.map(({ index }) => name.slice(index)).filter((end) => /\p{L}/u.test(end));
}

/**
 * @param {string} text a name, or several with commas
 * @returns {string[]} shorter ways to write it, longest first
 */
function shortForms(text) {
  const endings = text.split(', ').map((name) => [name, ...nameEndings(name)]);
  const last = endings[endings.length - 1];
  if (endings.length === 1) return last;
  const lists = last.map((_, cut) =>
    endings.map((ends) => ends[Math.min(cut, ends.length - 1)]).join(', '),
  );
  return [...lists, ...last.map((end) => `… ${end}`)];
}

/**
 * @param {string[]} texts of the bars of one lane
 * @returns {Map<string, string[]>} for each text, it and those of its short forms that could mean
 *   no other, longest first
 */
function shortLabels(texts) {
  const forms = [...new Set(texts)].map((text) => ({ text, short: new Set(shortForms(text)) }));
  const uses = new Map();
  for (const { short } of forms) {
    for (const form of short) uses.set(form, (uses.get(form) || 0) + 1);
  }
  return new Map(
    forms.map(({ text, short }) => [
      text,
      [text, ...[...short].filter((form) => uses.get(form) === 1)],
    ]),
  );
}
