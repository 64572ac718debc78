/* global DATA, element, figure, card, chooser, plot, plotShares, scale, logScale, rampColour, seriesColour,
   BLUE, ORANGE, RED, METRICS, measure, pointName, pointAt, moved, picked, pick, follow, heldText */
/* exported showCurves, showHeatMap, showBreakdown, showPareto */

/**
 * A card whose chart shows a metric that the reader can change.
 * @param {Element} parent
 * @param {string} title
 * @param {string} classes
 * @param {Metric} first
 * @param {function(HTMLElement, Metric): string} draw which returns the caption
 * @returns {{box: HTMLElement, redraw: function(): void}}
 */
function metricCard(parent, title, classes, first, draw) {
  const box = card(parent, title, '', classes);
  let metric = first;
  const redraw = () => { box.querySelector('p').textContent = draw(box, metric); };
  chooser(box.firstChild, '', METRICS.map(({ name }) => name), METRICS.indexOf(first), (index) => {
    metric = METRICS[index];
    redraw();
  }).setAttribute('aria-label', 'metric');
  follow(redraw);
  return { box, redraw };
}

/**
 * @param {number[]} numbers
 * @param {number} ratio
 * @returns {boolean} whether they span so much that a logarithmic axis shows them better
 */
function spansRatio(numbers, ratio) {
  const least = numbers.reduce((a, b) => Math.min(a, b), Infinity);
  return least > 0 && numbers.some((number) => number >= ratio * least);
}

/**
 * @param {Metric} metric
 * @param {number[]} numbers
 * @returns {Object} an axis from zero, or a logarithmic one
 */
function metricScale(metric, numbers) {
  const wide = spansRatio(numbers, 12) && !metric.name.includes('%');
  return wide ? logScale(metric.name) : scale(metric.name, { type: 'linear', beginAtZero: true });
}

/**
 * @param {{key: string, values: string[]}} axis whose values are numbers
 * @returns {Object} with a tick at each; logarithmic unless they are evenly spaced
 */
function valueScale(axis) {
  const numbers = axis.values.map(Number).sort((a, b) => a - b);
  const [min, max] = [numbers[0], numbers[numbers.length - 1]];
  const crowded = numbers[1] - min < 0.6 * (max - min) / (numbers.length - 1);
  return scale(axis.key, {
    type: crowded && spansRatio(numbers, 8) ? 'logarithmic' : 'linear',
    min,
    max,
    afterBuildTicks: (built) => { built.ticks = numbers.map((value) => ({ value })); },
    ticks: { callback: String, maxRotation: 0 },
  });
}

/**
 * A metric against one axis, with a series for each value of another.
 * @param {Element} parent
 * @param {number} along
 * @param {number|undefined} across
 * @param {Metric} first
 */
function showCurves(parent, along, across, first) {
  const axis = DATA.axes[along];
  const numeric = axis.values.length > 1 && axis.values.every((value) => Number.isFinite(Number(value)));
  const order = numeric ? [...axis.values].sort((a, b) => a - b) : axis.values;
  const series = across === undefined ? [''] : DATA.axes[across].values;
  metricCard(parent, `Against ${axis.key}`, '', first, (box, metric) => {
    const datasets = series.map((label, index) => {
      const colour = series.length > 4 ? rampColour(0.22 + 0.78 * index / (series.length - 1)) : seriesColour(index);
      const data = order.map((value) => {
        const point = pointAt(moved(moved(picked.values, across, label), along, value));
        return { x: numeric ? Number(value) : value, y: measure(point, metric), point };
      });
      return { label, data, borderColor: colour, backgroundColor: colour, borderWidth: 2, clip: false, maxBarThickness: 60 };
    });
    const numbers = numeric ? datasets.flatMap(({ data }) => data.map(({ y }) => y)).filter((y) => y !== null) : [];
    plot(box, {
      type: numeric ? 'line' : 'bar',
      data: { datasets, labels: numeric ? undefined : order },
      options: {
        layout: { padding: { top: 4 } },
        interaction: { mode: 'nearest', intersect: false },
        scales: { x: numeric ? valueScale(axis) : scale(axis.key), y: metricScale(metric, numbers) },
        plugins: {
          legend: { display: across !== undefined && series.length <= 20 },
          tooltip: { callbacks: { title: () => metric.name, label: ({ raw }) => `${pointName(raw.point)}: ${figure(raw.y)}` } },
        },
      },
    });
    return `${across === undefined ? '' : `For each ${DATA.axes[across].key}.`} ${heldText(along, across)}`;
  });
}

/**
 * @param {Element} grid an empty table
 * @param {number} down the rows' axis
 * @param {number} along the columns'
 * @param {Metric} metric
 */
function fillHeatMap(grid, down, along, metric) {
  const [rows, columns] = [DATA.axes[down], DATA.axes[along]];
  const cells = rows.values.map((row) => columns.values.map((column) => pointAt(moved(moved(picked.values, down, row), along, column))));
  const numbers = cells.flat().map((point) => measure(point, metric)).filter((number) => number !== null);
  const spread = spansRatio(numbers, 4) ? Math.log : Number;
  const [low, high] = [Math.min, Math.max].map((end) => spread(numbers.reduce((a, b) => end(a, b), numbers[0])));
  const titles = element(grid, 'tr');
  for (const title of [`${rows.key} ↓ ${columns.key} →`, ...columns.values]) element(titles, 'th', title);
  cells.forEach((points, row) => {
    const line = element(grid, 'tr');
    element(line, 'th', rows.values[row]);
    for (const point of points) {
      const number = measure(point, metric);
      const cell = element(line, 'td', point.status === 'ok' ? figure(number) : 'failed');
      cell.title = `${pointName(point)}: ${point.status === 'ok' ? point.report.bottleneck : point.status}`;
      cell.classList.toggle('failed', point.status !== 'ok');
      cell.classList.toggle('picked', point === pointAt(picked.values));
      cell.addEventListener('click', () => pick(point.values));
      if (number !== null) {
        const place = high > low ? (spread(number) - low) / (high - low) : 0.5;
        const merit = metric.lowerIsBetter ? 1 - place : place;
        Object.assign(cell.style, { background: rampColour(merit), color: merit > 0.55 ? '#fff' : '' });
      }
    }
  });
}

/**
 * @param {Element} parent
 * @param {number[]} axes at least two
 */
function showHeatMap(parent, axes) {
  const shown = axes.slice(0, 2);
  const { box, redraw } = metricCard(parent, 'Heat map', '.half', METRICS[0], (target, metric) => {
    const grid = target.querySelector('table') || element(element(target, 'div.scroll'), 'table.heat.pickable');
    grid.textContent = '';
    fillHeatMap(grid, shown[0], shown[1], metric);
    return `Darker is better. Click a cell to hold the other charts at that point. ${heldText(...shown)}`;
  });
  if (axes.length > 2) {
    const pairs = axes.flatMap((down, index) => axes.slice(index + 1).map((along) => [down, along]));
    chooser(box.firstChild, 'axes', pairs.map((pair) => pair.map((axis) => DATA.axes[axis].key).join(' × ')), 0, (index) => {
      shown.splice(0, 2, ...pairs[index]);
      redraw();
    });
  }
}

/**
 * @param {Element} parent
 * @param {number} along
 */
function showBreakdown(parent, along) {
  const { key, values } = DATA.axes[along];
  const box = card(parent, `Where the time goes, by ${key}`, '', '.half');
  follow(() => {
    const points = values.map((value) => pointAt(moved(picked.values, along, value)));
    const labels = points.map(({ status }, index) => (status === 'ok' ? values[index] : [values[index], 'failed']));
    box.querySelector('p').textContent = heldText(along);
    plotShares(box, key, labels, points.map(({ report }) => report && report.time_percent));
  });
}

/**
 * @param {Element} parent
 * @param {Metric} cost
 */
function showPareto(parent, cost) {
  const dots = DATA.points
    .map((point) => ({ x: measure(point, cost), y: measure(point, METRICS[0]), point }))
    .filter(({ x, y }) => x !== null && y !== null);
  const front = dots.filter(({ point }) => point.pareto).sort((a, b) => a.x - b.x || a.y - b.y);
  // A point can be on the front for its RAM alone, and then lies above the line.
  const line = front.filter((dot, index) => front.slice(0, index).every(({ y }) => y > dot.y));
  const fits = ({ point }) => point.report.cost.fits !== false;
  const others = dots.filter(({ point }) => !point.pareto);
  const datasets = [
    { label: 'Pareto front', data: line, showLine: true, stepped: true, borderWidth: 2, radius: 5, borderColor: ORANGE, backgroundColor: ORANGE },
    { label: 'on it, with fewer RAM blocks', data: front.filter((dot) => !line.includes(dot)), radius: 4, borderColor: ORANGE, backgroundColor: '#fff' },
    { label: 'other points', data: others.filter(fits), backgroundColor: `${BLUE}99`, borderWidth: 0 },
    { label: 'too large for the device', data: dots.filter((dot) => !fits(dot)), pointStyle: 'crossRot', radius: 6, borderColor: RED },
  ];
  plot(card(parent, 'Latency against cost', 'No other point is both faster and cheaper than one on the front.', '.half'), {
    type: 'scatter',
    data: { datasets: datasets.filter(({ data }) => data.length > 0) },
    options: {
      scales: { x: metricScale(cost, dots.map(({ x }) => x)), y: metricScale(METRICS[0], dots.map(({ y }) => y)) },
      onClick: (_, [hit], chart) => hit && pick(chart.data.datasets[hit.datasetIndex].data[hit.index].point.values),
      plugins: {
        legend: { labels: { usePointStyle: true, boxWidth: 8, padding: 14 } },
        tooltip: { callbacks: { label: ({ raw }) => `${pointName(raw.point)}: ${figure(raw.y)} µs, ${figure(raw.x)} ${cost.name}` } },
      },
    },
  });
}
