/* global BLUE, ORANGE, GREEN, RED */
/* exported timelineSpans, timelineLanes */

/**
 * @typedef {Object} RunHistory what the simulation recorded for the timeline
 * @property {number} ports
 * @property {number} engines
 * @property {{start: number, name: string}[]} layers
 * @property {number[][][]} bins for each span: a cycle, then the rates of each port's reads and
 *   writes and of each engine's busy cycles
 *
 * @typedef {Object} Span a stretch of the run that the timeline shows
 * @property {number} start
 * @property {number} end
 * @property {number} shift by how much it is drawn early, as gaps between spans are closed
 *
 * @typedef {Object} Lane which has either bars or areas
 * @property {string} name
 * @property {{from: number, to: number, shift: number, text: string, colour: string}[]} [bars]
 * @property {{column: number, full: number, colour: string}[]} [areas] of a column of the bins
 */

const [SLATE, PURPLE] = ['#566274', '#8460b5'];

/**
 * @param {Object} report
 * @param {RunHistory} history
 * @returns {Span[]} the last run of each phase, or without phases all that was recorded
 */
function timelineSpans(report, history) {
  const spans = report.phases || [{ start: history.bins[0][0][0], end: report.cycles.total }];
  let shift = 0;
  return spans.map((span, index) => {
    shift += index > 0 ? span.start - spans[index - 1].end : 0;
    return { ...span, shift };
  });
}

/**
 * @param {Object[]} phases the report's, each also a `Span`
 * @param {Lane[]} ports
 * @returns {Lane[]}
 */
function phaseLanes(phases, ports) {
  const bars = (from, to, colour, text) =>
    phases
      .filter((phase) => phase[to] > phase[from])
      .map((phase) => ({
        from: phase[from],
        to: phase[to],
        shift: phase.shift,
        colour,
        text: text(phase),
      }));
  const states = [];
  for (const bar of bars('start', 'end', SLATE, (phase) => phase.state)) {
    const last = states[states.length - 1];
    if (last && last.text === bar.text && last.to === bar.from) last.to = bar.to;
    else states.push(bar);
  }
  for (const phase of phases) phase.work_end = Math.max(phase.matrix_end, phase.vector_end);
  const waits = bars('start', 'launch', RED, () => 'waiting for a fetch').concat(
    bars('work_end', 'end', ORANGE, () => 'storing results'),
  );
  return [
    { name: 'state', bars: states },
    ...ports,
    { name: 'matrix', bars: bars('launch', 'matrix_end', BLUE, (phase) => phase.product) },
    {
      name: 'vector',
      bars: bars('launch', 'vector_end', GREEN, (phase) => phase.vector.join(', ')),
    },
    { name: 'wait', bars: waits },
  ];
}

/**
 * @param {Object} report
 * @param {RunHistory} history
 * @param {Lane[]} ports
 * @returns {Lane[]} for the dense engines: one for all layers in turn, or one for each
 */
function engineLanes(report, history, ports) {
  const engines = Array.from({ length: history.engines }, (_, index) => ({
    name: history.engines > 1 ? report.layers[index].name : 'engine busy',
    areas: [{ column: 1 + 2 * history.ports + index, full: 1, colour: BLUE }],
  }));
  const bars = history.layers.map(({ start, name }, index) => ({
    from: start,
    to: (history.layers[index + 1] || { start: report.cycles.total }).start,
    shift: 0,
    text: name,
    colour: SLATE,
  }));
  return [
    ...(history.engines === 1 && bars.length > 0 ? [{ name: 'layer', bars }] : []),
    ...ports,
    ...engines,
  ];
}

/**
 * @param {Object} report
 * @param {RunHistory} history
 * @param {Span[]} spans
 * @returns {{lanes: Lane[], fullFetch: number}} with the words a cycle that fill a fetch lane
 */
function timelineLanes(report, history, spans) {
  const fullFetch = history.bins
    .flat()
    .reduce((most, bin) => Math.max(most, ...bin.slice(1, 1 + 2 * history.ports)), 0);
  const ports = Array.from({ length: fullFetch > 0 ? history.ports : 0 }, (_, port) => ({
    name: history.ports > 1 ? `fetch, port ${port}` : 'fetch',
    areas: [
      { column: 2 + 2 * port, full: fullFetch, colour: `${ORANGE}dd` },
      { column: 1 + 2 * port, full: fullFetch, colour: PURPLE },
    ],
  }));
  return {
    lanes: report.phases ? phaseLanes(spans, ports) : engineLanes(report, history, ports),
    fullFetch,
  };
}
