/* global DATA, element, figure, chooser, rampColour, METRICS, measure, pointName, pointAt, moved,
   picked, pick, heldText, metricCard, spansRatio */
/* exported showHeatMap */

/**
 * @param {Element} grid an empty table
 * @param {number} down the rows' axis
 * @param {number} along the columns'
 * @param {Metric} metric
 */
function fillHeatMap(grid, down, along, metric) {
  const [rows, columns] = [DATA.axes[down], DATA.axes[along]];
  const cells = rows.values.map((row) =>
    columns.values.map((column) => pointAt(moved(moved(picked.values, down, row), along, column))),
  );
  const numbers = cells
    .flat()
    .map((point) => measure(point, metric))
    .filter((number) => number !== null);
  const spread = spansRatio(numbers, 4) ? Math.log : Number;
  const [low, high] = [Math.min, Math.max].map((end) =>
    spread(numbers.reduce((a, b) => end(a, b), numbers[0])),
  );
  const titles = element(grid, 'tr');
  for (const title of [`${rows.key} ↓ ${columns.key} →`, ...columns.values])
    element(titles, 'th', title);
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
        Object.assign(cell.style, {
          background: rampColour(merit),
          color: merit > 0.55 ? '#fff' : '',
        });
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
    const grid =
      target.querySelector('table') ||
      element(element(target, 'div.scroll'), 'table.heat.pickable');
    grid.textContent = '';
    fillHeatMap(grid, shown[0], shown[1], metric);
    return `Darker is better. Click a cell to hold the other charts at that point. ${heldText(...shown)}`;
  });
  if (axes.length > 2) {
    const pairs = axes.flatMap((down, index) =>
      axes.slice(index + 1).map((along) => [down, along]),
    );
    chooser(
      box.firstElementChild,
      'axes',
      pairs.map((pair) => pair.map((axis) => DATA.axes[axis].key).join(' × ')),
      0,
      (index) => {
        shown.splice(0, 2, ...pairs[index]);
        redraw();
      },
    );
  }
}
