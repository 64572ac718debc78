/* global DATA, element, figure, count, valueAt, showHeader, showTiles, runTiles, showNotes, section, card,
   table, plot, scale, causeStyle, showTimeline, showRoofline, showLayerCycles, BLUE, RED */

/**
 * @param {Object} report
 * @returns {string} the design and its load, in a line
 */
function runSummary({ config, workload, dram }) {
  const part = `${config.memory.model.toUpperCase()}-${config.memory.grade}`;
  const memory = dram.bandwidth_gbs > 0 ? part : 'all on chip';
  const size =
    config.composition === 'pipeline' ? ' for each layer' : `, ${config.tm} × ${config.tn}`;
  const [engine, load] =
    config.engine === 'sparse'
      ? [
          `${config.channels} channels × ${config.pes} PEs, FIFO depth ${config.fifo_depth}`,
          `${count(workload.streams)} streams × ${count(config.steps)} steps`,
        ]
      : [`${config.engine} engine${size}`, `${count(config.steps)} images`];
  return [
    engine,
    `${config.clock_mhz} MHz`,
    config.memory.model === 'ideal' ? 'ideal memory' : memory,
    load,
    workload.synthetic_weights ? 'synthetic weights' : 'weights from file',
    config.input === null ? 'synthetic input' : 'input from file',
  ]
    .join(', ')
    .replace(/\b(1 (channel|PE|stream|step|image))s/g, '$1');
}

/**
 * One series of bars.
 * @param {Element} box
 * @param {{labels: Array, values: number[], colour: (string|string[]), x?: string, y: string,
 *   horizontal?: boolean}} bars where `x` names the labels and `y` the values
 */
function plotBars(box, { labels, values, colour, x, y, horizontal }) {
  const names = { ...(x ? scale(x) : {}), grid: { display: false }, ticks: { maxRotation: 0 } };
  plot(box, {
    type: 'bar',
    data: {
      labels,
      datasets: [{ label: y, data: values, backgroundColor: colour, maxBarThickness: 48 }],
    },
    options: {
      indexAxis: horizontal ? 'y' : 'x',
      scales: horizontal ? { x: scale(y), y: names } : { x: names, y: scale(y) },
      plugins: { legend: { display: false } },
    },
  });
}

/**
 * @param {Element} parent
 * @param {Object<string, number>} shares
 */
function showTimeShares(parent, shares) {
  const styles = Object.keys(shares).map(causeStyle);
  const values = Object.values(shares);
  plotBars(card(parent, 'Where the time goes', 'Of the average multiplier, over the whole run.'), {
    labels: styles.map(([name], index) => `${name}  ${values[index].toFixed(1)}%`),
    values,
    colour: styles.map(([, colour]) => colour),
    y: '% of the time',
    horizontal: true,
  });
}

/**
 * @param {Element} parent
 * @param {number[]} entries by PE
 */
function showPeLoad(parent, entries) {
  const most = entries.reduce((a, b) => Math.max(a, b));
  const mean = entries.reduce((a, b) => a + b) / entries.length;
  const excess = mean > 0 ? 100 * (most / mean - 1) : 0;
  plotBars(
    card(
      parent,
      'Load of each PE',
      `In channel 0. The busiest has ${excess.toFixed(1)}% more than the mean.`,
    ),
    {
      labels: entries.map((_, pe) => pe),
      values: entries,
      colour: BLUE,
      x: 'PE',
      y: 'entries issued',
    },
  );
}

/**
 * @param {Element} parent
 * @param {Object} fifo
 * @param {number} depth
 */
function showFifoLevels(parent, fifo, depth) {
  const cycles = fifo.cycles_by_fullest_level;
  const total = Math.max(
    1,
    cycles.reduce((a, b) => a + b),
  );
  plotBars(
    card(
      parent,
      'FIFO occupancy',
      `The mean level is ${figure(fifo.mean_level)}. A full FIFO (${depth}, red) stops the broadcast.`,
    ),
    {
      labels: cycles.map((_, level) => level),
      values: cycles.map((part) => (100 * part) / total),
      colour: cycles.map((_, level) => (level === depth ? RED : BLUE)),
      x: 'level of the fullest FIFO',
      y: '% of the cycles of products',
    },
  );
}

/**
 * A table with a column for each scalar of the rows.
 * @param {Element} parent
 * @param {string} title
 * @param {string} caption
 * @param {Object[]} rows
 */
function showRows(parent, title, caption, rows) {
  const keys = [
    ...new Set(
      rows.flatMap((row) => Object.keys(row).filter((key) => typeof row[key] !== 'object')),
    ),
  ];
  const columns = keys.map((key) => {
    const numeric = rows.some((row) => typeof row[key] === 'number');
    return {
      title: key.replace(/_/g, ' '),
      value: (row) => valueAt(row, key),
      format: numeric ? figure : undefined,
    };
  });
  table(
    card(parent, title, caption, keys.length > 7 ? '.wide' : keys.length > 4 ? '.half' : ''),
    columns,
    rows,
  );
}

/**
 * @param {Object} object
 * @param {string} prefix
 * @returns {string[][]} dotted keys and their values
 */
function flatKeys(object, prefix) {
  return Object.entries(object).flatMap(([key, value]) =>
    value && typeof value === 'object'
      ? flatKeys(value, `${prefix}${key}.`)
      : [[prefix + key, String(value)]],
  );
}

/** @param {{report: Object, history: RunHistory}} run */
function showRun({ report, history }) {
  showHeader(`${report.workload.name} on ${report.design}`, runSummary(report));
  if (report.check.warning) showNotes([`Warning: ${report.check.warning}`], '.failed');
  showTiles(runTiles(report));
  showNotes([
    `Bottleneck: ${report.bottleneck}.`,
    ...report.workload.on_host.map((note) => `On the host: ${note}.`),
  ]);

  const warning = valueAt(report, 'storage.warning');
  if (warning) showNotes([`Warning: ${warning}.`], '.failed');

  const charts = section('div.cards');
  showTimeline(charts, report, history);
  showTimeShares(charts, report.time_percent);
  if (report.pe_entries) showPeLoad(charts, report.pe_entries);
  if (report.fifo) showFifoLevels(charts, report.fifo, report.config.fifo_depth);
  if (report.layers.every((layer) => layer.roofline)) {
    showRoofline(charts, report);
    showLayerCycles(charts, report);
  }

  const tables = section('div.cards');
  if (report.ops.length > 0)
    showRows(tables, 'Matrix products', 'Of the last step, in channel 0.', report.ops);
  if (report.layers.length > 1 || !report.phases)
    showRows(tables, 'Layers', 'Over the whole run.', report.layers);
  if (report.phases) showRows(tables, 'States', 'Over the whole run.', report.states);

  const design = section('details.card');
  element(design, 'summary', 'The design, key by key');
  table(
    design,
    ['key', 'value'].map((title, place) => ({ title, value: (row) => row[place] })),
    flatKeys(report.config, ''),
  );
}

showRun(DATA);
