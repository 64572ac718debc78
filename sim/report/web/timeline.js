/* global element, card, count, plot, scale, BLUE, ORANGE, GREEN, RED */
/* exported showTimeline */

/**
 * @typedef {Object} Span a stretch of the run that the timeline shows
 * @property {number} start
 * @property {number} end
 * @property {number} shift by how much it is drawn early, as gaps between spans are closed
 *
 * @typedef {Object} Lane
 * @property {string} name
 * @property {Object[]} [bars] each with `from`, `to`, `shift`, `text` and `colour`
 * @property {number} [port] whose traffic it shows instead
 */

/**
 * @param {Object} report
 * @returns {Span[]} the last run of each phase, or without phases the whole run
 */
function timelineSpans(report) {
  const spans = report.phases || [{ start: 0, end: report.cycles.total }];
  let shift = 0;
  return spans.map((span, index) => {
    shift += index > 0 ? span.start - spans[index - 1].end : 0;
    return { ...span, shift };
  });
}

/**
 * @param {Span[]} phases
 * @param {Lane[]} ports
 * @returns {Lane[]}
 */
function phaseLanes(phases, ports) {
  const bars = (from, to, colour, text) => phases
    .filter((phase) => phase[to] > phase[from])
    .map((phase) => ({ from: phase[from], to: phase[to], shift: phase.shift, colour, text: text(phase) }));
  const states = [];
  for (const bar of bars('start', 'end', '#566274', (phase) => phase.state)) {
    const last = states[states.length - 1];
    if (last && last.text === bar.text && last.to === bar.from) last.to = bar.to;
    else states.push(bar);
  }
  for (const phase of phases) phase.work_end = Math.max(phase.matrix_end, phase.vector_end);
  const waits = bars('start', 'launch', RED, () => 'waiting for a fetch')
    .concat(bars('work_end', 'end', ORANGE, () => 'storing results'));
  return [
    { name: 'state', bars: states },
    ...ports,
    { name: 'matrix', bars: bars('launch', 'matrix_end', BLUE, (phase) => phase.product) },
    { name: 'vector', bars: bars('launch', 'vector_end', GREEN, (phase) => phase.vector.join(', ')) },
    { name: 'wait', bars: waits },
  ];
}

/**
 * @param {Lane} lane
 * @param {number} row
 * @returns {Object} a Chart.js dataset
 */
function barDataset(lane, row) {
  return {
    type: 'bar',
    indexAxis: 'y',
    grouped: false,
    barThickness: 28,
    borderSkipped: false,
    borderColor: '#fff',
    borderWidth: lane.bars.length > 300 ? 0 : { right: 1 },
    backgroundColor: lane.bars.map((bar) => bar.colour),
    data: lane.bars.map((bar) => ({ x: [bar.from - bar.shift, bar.to - bar.shift], y: row, bar })),
  };
}

/**
 * @param {Lane} lane
 * @param {number} row
 * @param {Span[]} spans
 * @param {number[][][]} traffic each span's bins: a cycle, then each port's reads and writes
 * @returns {Object[]} datasets of words read and written, where a full lane is a word a cycle
 */
function trafficDatasets(lane, row, spans, traffic) {
  const floor = row + 0.38;
  const last = spans[spans.length - 1];
  return [ORANGE, '#8460b5'].map((backgroundColor, offset) => ({
    type: 'line',
    stepped: true,
    pointRadius: 0,
    pointHitRadius: 0,
    pointHoverRadius: 0,
    borderWidth: 0,
    backgroundColor,
    fill: { value: floor },
    data: traffic
      .flatMap((bins, index) => bins.map((bin) => ({
        x: bin[0] - spans[index].shift,
        y: floor - 0.76 * bin[2 + 2 * lane.port - offset],
      })))
      .concat([{ x: last.end - last.shift, y: floor }]),
  }));
}

/** Writes each bar's text into it, as far as it fits. */
const BAR_TEXTS = {
  id: 'barTexts',
  afterDatasetDraw({ ctx, chartArea, data }, { index, meta }) {
    if (meta.type !== 'bar') return;
    ctx.save();
    Object.assign(ctx, { fillStyle: '#fff', textAlign: 'center', textBaseline: 'middle' });
    ctx.font = `12px ${getComputedStyle(document.body).fontFamily}`;
    meta.data.forEach((shape, place) => {
      const left = Math.max(shape.base, chartArea.left);
      const right = Math.min(shape.x, chartArea.right);
      const whole = data.datasets[index].data[place].bar.text;
      const names = whole.split(', ').map((name) => name.slice(name.lastIndexOf('.') + 1));
      const text = [whole, names.join(', '), `… ${names[names.length - 1]}`]
        .find((choice) => ctx.measureText(choice).width < right - left - 6);
      if (text) ctx.fillText(text, (left + right) / 2, shape.y);
    });
    ctx.restore();
  },
};

/**
 * Dragging zooms in on a range of cycles; a double click shows all again.
 * @param {Object} chart
 */
function zoomByDragging(chart) {
  const { canvas } = chart;
  const whole = { min: chart.options.scales.x.min, max: chart.options.scales.x.max };
  const show = (range) => {
    Object.assign(chart.options.scales.x, range);
    chart.update();
  };
  canvas.addEventListener('dblclick', () => show(whole));
  canvas.addEventListener('pointerdown', (down) => {
    const band = element(canvas.parentElement, 'div.band');
    const ends = (event) => [down.offsetX, event.offsetX].sort((a, b) => a - b);
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = (move) => {
      const [left, right] = ends(move);
      Object.assign(band.style, { left: `${left}px`, width: `${right - left}px` });
    };
    canvas.onlostpointercapture = () => band.remove();
    canvas.onpointerup = (up) => {
      const [left, right] = ends(up);
      const [min, max] = [left, right].map((pixel) => chart.scales.x.getValueForPixel(pixel));
      if (right - left > 5) show({ min: Math.max(whole.min, Math.floor(min)), max: Math.min(whole.max, Math.ceil(max)) });
    };
  });
}

/**
 * @param {Element} parent
 * @param {Object} report
 * @param {number[][][]} traffic
 */
function showTimeline(parent, report, traffic) {
  const spans = timelineSpans(report);
  const [first, last] = [spans[0], spans[spans.length - 1]];
  const ports = Array.from({ length: (traffic.flat()[0].length - 1) / 2 }, (_, port) => ({ name: `fetch, port ${port}`, port }));
  const lanes = report.phases ? phaseLanes(spans, ports) : ports;
  const range = `cycles ${count(first.start)} to ${count(last.end)}`;
  const box = card(parent, 'Schedule', `${report.phases ? 'The last step' : 'The whole run'}, ${range}. A full fetch lane is `
    + 'a word every cycle: reads in purple, writes in orange. Drag to zoom; double-click to reset.', '.wide');
  const describe = ({ bar }) => `${count(bar.to - bar.from)} cycles, from ${count(bar.from)} to ${count(bar.to)}`;
  zoomByDragging(plot(box, {
    type: 'bar',
    data: {
      datasets: lanes.flatMap((lane, row) => (lane.bars ? barDataset(lane, row) : trafficDatasets(lane, row, spans, traffic))),
    },
    plugins: [BAR_TEXTS],
    options: {
      scales: {
        x: scale(last.shift === 0 ? 'cycle' : 'cycles, with the earlier steps of each loop left out', {
          type: 'linear', min: first.start, max: last.end - last.shift, offset: false, grid: { offset: false }, ticks: { includeBounds: false, precision: 0 },
        }),
        y: {
          type: 'linear',
          reverse: true,
          offset: false,
          min: -0.5,
          max: lanes.length - 0.5,
          grid: { display: false, offset: false },
          afterBuildTicks: (axis) => { axis.ticks = lanes.map((_, value) => ({ value })); },
          ticks: { autoSkip: false, callback: (row) => lanes[row].name },
        },
      },
      plugins: {
        legend: { display: false },
        tooltip: {
          filter: (item) => 'bar' in item.raw,
          callbacks: { title: (items) => items.map((item) => item.raw.bar.text), label: (item) => describe(item.raw) },
        },
      },
    },
  }, 38 * lanes.length + 56));
}
