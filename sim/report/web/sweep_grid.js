/* global DATA, valueAt */
/* exported METRICS, metricNamed, measure, pointName, bestPoint, pointAt, moved, picked, pick,
   follow, heldText */

/**
 * @typedef {Object} Point
 * @property {string[]} values one for each axis
 * @property {string} status
 * @property {boolean} pareto
 * @property {?Object} report
 *
 * @typedef {Object} Metric
 * @property {string} path in a report
 * @property {string} name
 * @property {boolean} lowerIsBetter
 */

/**
 * @param {?Point} point
 * @param {Metric} metric
 * @returns {?number}
 */
function measure(point, metric) {
  return point && point.status === 'ok' ? valueAt(point.report, metric.path) : null;
}

/** @type {Metric[]} those that some point has */
const METRICS = [
  { path: 'latency_us.per_step', name: 'latency a step (µs)', lowerIsBetter: true },
  { path: 'latency_us.total', name: 'latency in all (µs)', lowerIsBetter: true },
  { path: 'gops.useful', name: 'useful GOPS', lowerIsBetter: false },
  { path: 'gops.dense_equivalent', name: 'dense-equivalent GOPS', lowerIsBetter: false },
  { path: 'utilisation.percent', name: 'utilisation (%)', lowerIsBetter: false },
  {
    path: 'utilisation.in_products_percent',
    name: 'utilisation in products (%)',
    lowerIsBetter: false,
  },
  { path: 'stalls.fifo_full', name: 'FIFO stalls', lowerIsBetter: true },
  { path: 'check.max_error_unpruned', name: 'error against float', lowerIsBetter: true },
  { path: 'cost.area_mm2', name: 'area (mm²)', lowerIsBetter: true },
  { path: 'cost.dsps', name: 'DSPs', lowerIsBetter: true },
  { path: 'cost.ram_blocks', name: 'RAM blocks', lowerIsBetter: true },
  { path: 'cost.energy_uj', name: 'energy (µJ)', lowerIsBetter: true },
].filter((metric) => DATA.points.some((point) => measure(point, metric) !== null));

/**
 * @param {...string} paths in order of preference
 * @returns {Metric|undefined}
 */
function metricNamed(...paths) {
  return paths.map((path) => METRICS.find((metric) => metric.path === path)).find(Boolean);
}

/**
 * @param {Point} point
 * @returns {string}
 */
function pointName(point) {
  return DATA.axes.map((axis, index) => `${axis.key}=${point.values[index]}`).join(', ');
}

/**
 * @param {Metric} metric
 * @returns {Point} the first of the best
 */
function bestPoint(metric) {
  const loss = (point) => (metric.lowerIsBetter ? 1 : -1) * measure(point, metric);
  return DATA.points
    .filter((point) => measure(point, metric) !== null)
    .reduce((best, point) => (loss(point) < loss(best) ? point : best));
}

const POINTS = new Map(DATA.points.map((point) => [JSON.stringify(point.values), point]));

/**
 * @param {string[]} values
 * @returns {Point|undefined}
 */
function pointAt(values) {
  return POINTS.get(JSON.stringify(values));
}

/**
 * @param {string[]} values
 * @param {number} axis
 * @param {string} value
 * @returns {string[]} the same but on one axis
 */
function moved(values, axis, value) {
  return values.map((old, index) => (index === axis ? value : old));
}

/** The point at which charts hold the axes that they do not show. */
const picked = {
  values: (METRICS.length > 0 ? bestPoint(METRICS[0]) : DATA.points[0]).values,
  followers: [],
};

/** @param {string[]} values */
function pick(values) {
  picked.values = values;
  for (const draw of picked.followers) draw();
}

/** @param {function(): void} draw is called now, and whenever another point is picked */
function follow(draw) {
  picked.followers.push(draw);
  draw();
}

/**
 * @param {...number} shown axes
 * @returns {string} a sentence on where the others are held, or nothing
 */
function heldText(...shown) {
  const held = DATA.axes
    .map((axis, index) => `${axis.key}=${picked.values[index]}`)
    .filter((_, index) => !shown.includes(index));
  return held.length > 0 ? `At ${held.join(', ')}.` : '';
}
