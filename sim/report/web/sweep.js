/* global DATA, element, figure, count, showHeader, showTiles, showNotes, section, card, chooser,
   table, METRICS, metricNamed, measure, pointName, bestPoint, moved, picked, pick, follow,
   showCurves, showHeatMap, showBreakdown, showPareto */

/** @param {Point[]} failed */
function showFailures(failed) {
  const mostListed = 5;
  const lines = failed
    .slice(0, mostListed)
    .map((point) => `${pointName(point)} failed: ${point.status}`);
  if (failed.length > mostListed)
    lines.push(`The table has the other ${count(failed.length - mostListed)} failed points.`);
  showNotes(lines, '.failed');
}

/** @returns {string[][]} the best point by each headline metric */
function sweepTiles() {
  const headlines = [
    ['Least latency a step', 'latency_us.per_step', ' µs'],
    ['Most useful GOPS', 'gops.useful', ''],
    ['Best utilisation', 'utilisation.percent', '%'],
  ];
  return headlines
    .filter(([, path]) => metricNamed(path))
    .map(([label, path, unit]) => {
      const metric = metricNamed(path);
      const best = bestPoint(metric);
      return [label, figure(measure(best, metric)) + unit, pointName(best)];
    });
}

/**
 * @param {string} key of an axis
 * @param {boolean} alone whether it is the only axis
 * @returns {Metric[]} what to draw against it at first
 */
function firstMetrics(key, alone) {
  const [latency, gops] = [METRICS[0], metricNamed('gops.useful')];
  const utilisation = metricNamed('utilisation.in_products_percent', 'utilisation.percent');
  if (key === 'fifo_depth') return alone ? [utilisation, latency] : [utilisation];
  if (/^(bits|prune)\./.test(key))
    return [latency, metricNamed('check.max_error_unpruned') || gops];
  return [latency, gops];
}

/** @param {number[]} axes those with several values */
function showSweepCharts(axes) {
  if (axes.length > 2) {
    const bar = section('div.controls');
    element(bar, 'span.soft', 'Charts hold the axes that they do not show at');
    for (const index of axes) {
      const { key, values } = DATA.axes[index];
      const select = chooser(bar, key, values, 0, (choice) =>
        pick(moved(picked.values, index, values[choice])),
      );
      follow(() => {
        select.selectedIndex = values.indexOf(picked.values[index]);
      });
    }
  }
  const curves = section('div.cards');
  for (const along of axes) {
    for (const metric of firstMetrics(DATA.axes[along].key, axes.length === 1)) {
      showCurves(
        curves,
        along,
        axes.find((axis) => axis !== along),
        metric,
      );
    }
  }
  const maps = section('div.cards');
  if (axes.length > 1) showHeatMap(maps, axes);
  const cost = metricNamed('cost.dsps', 'cost.area_mm2');
  if (cost) showPareto(maps, cost);
  const breakdowns = axes.length > 1 ? section('div.cards') : maps;
  for (const along of axes) showBreakdown(breakdowns, along);
}

/** Every point, in the order of the CSV. */
function showPoints() {
  const brief = [
    'latency_us.per_step',
    'gops.useful',
    'utilisation.percent',
    'check.max_error_unpruned',
    'cost.area_mm2',
    'cost.dsps',
  ];
  const columns = [
    ...DATA.axes.map(({ key }, index) => ({ title: key, value: (point) => point.values[index] })),
    ...METRICS.filter(({ path }) => brief.includes(path)).map((metric) => ({
      title: metric.name,
      value: (point) => measure(point, metric),
      format: figure,
    })),
    ...(DATA.points.some((point) => point.pareto)
      ? [{ title: 'Pareto', value: (point) => (point.pareto ? 'yes' : null) }]
      : []),
    {
      title: 'bottleneck',
      value: (point) =>
        point.status === 'ok' ? point.report.bottleneck : `failed: ${point.status}`,
    },
  ];
  table(
    card(
      section('div.cards'),
      'Points',
      'Click a title to sort. results.csv has every figure.',
      '.wide',
    ),
    columns,
    DATA.points,
  );
}

/** Draws the whole page. */
function showSweep() {
  const failed = DATA.points.filter((point) => point.status !== 'ok');
  const shape = DATA.axes.map(({ key, values }) => `${key} (${values.length})`).join(' × ');
  showHeader(`Sweep of ${DATA.workload} on ${DATA.design}`, shape);
  showTiles([
    [
      'Points',
      count(DATA.points.length),
      failed.length > 0 ? `${count(failed.length)} failed` : 'none failed',
    ],
    ...sweepTiles(),
  ]);
  showNotes(DATA.notes);
  showFailures(failed);
  const varied = DATA.axes
    .map((_, index) => index)
    .filter((index) => DATA.axes[index].values.length > 1);
  if (METRICS.length > 0) showSweepCharts(varied.length > 0 ? varied : [0]);
  showPoints();
}

showSweep();
