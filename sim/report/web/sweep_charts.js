/* global DATA, figure, card, chooser, plot, plotShares, scale, logScale, rampColour, seriesColour,
   METRICS, measure, pointName, pointAt, moved, picked, follow, heldText */
/* exported metricCard, spansRatio, metricScale, showCurves, showBreakdown */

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
  const redraw = () => {
    box.querySelector('p').textContent = draw(box, metric);
  };
  chooser(
    box.firstElementChild,
    '',
    METRICS.map(({ name }) => name),
    METRICS.indexOf(first),
    (index) => {
      metric = METRICS[index];
      redraw();
    },
  ).setAttribute('aria-label', 'metric');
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
  const crowded = numbers[1] - min < (0.6 * (max - min)) / (numbers.length - 1);
  return scale(axis.key, {
    type: crowded && spansRatio(numbers, 8) ? 'logarithmic' : 'linear',
    min,
    max,
    afterBuildTicks: (built) => {
      built.ticks = numbers.map((value) => ({ value }));
    },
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
  const numeric =
    axis.values.length > 1 && axis.values.every((value) => Number.isFinite(Number(value)));
  const order = numeric ? [...axis.values].sort((a, b) => a - b) : axis.values;
  const series = across === undefined ? [''] : DATA.axes[across].values;
  metricCard(parent, `Against ${axis.key}`, '', first, (box, metric) => {
    const datasets = series.map((label, index) => {
      const colour =
        series.length > 4
          ? rampColour(0.22 + (0.78 * index) / (series.length - 1))
          : seriesColour(index);
      const data = order.map((value) => {
        const point = pointAt(moved(moved(picked.values, across, label), along, value));
        return { x: numeric ? Number(value) : value, y: measure(point, metric), point };
      });
      return {
        label,
        data,
        borderColor: colour,
        backgroundColor: colour,
        borderWidth: 2,
        clip: false,
        maxBarThickness: 60,
      };
    });
    const numbers = numeric
      ? datasets.flatMap(({ data }) => data.map(({ y }) => y)).filter((y) => y !== null)
      : [];
    plot(box, {
      type: numeric ? 'line' : 'bar',
      data: { datasets, labels: numeric ? undefined : order },
      options: {
        layout: { padding: { top: 4 } },
        interaction: { mode: 'nearest', intersect: false },
        scales: {
          x: numeric ? valueScale(axis) : scale(axis.key),
          y: metricScale(metric, numbers),
        },
        plugins: {
          legend: { display: across !== undefined && series.length <= 20 },
          tooltip: {
            callbacks: {
              title: () => metric.name,
              label: ({ raw }) => `${pointName(raw.point)}: ${figure(raw.y)}`,
            },
          },
        },
      },
    });
    return `${across === undefined ? '' : `For each ${DATA.axes[across].key}.`} ${heldText(along, across)}`;
  });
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
    const labels = points.map(({ status }, index) =>
      status === 'ok' ? values[index] : [values[index], 'failed'],
    );
    box.querySelector('p').textContent = heldText(along);
    plotShares(
      box,
      key,
      labels,
      points.map(({ report }) => report && report.time_percent),
    );
  });
}
