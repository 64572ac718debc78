/* global DATA, figure, card, plot, BLUE, ORANGE, RED, METRICS, measure, pointName, pick,
   metricScale */
/* exported showPareto */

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
    {
      label: 'Pareto front',
      data: line,
      showLine: true,
      stepped: true,
      borderWidth: 2,
      radius: 5,
      borderColor: ORANGE,
      backgroundColor: ORANGE,
    },
    {
      label: 'on it, with fewer RAM blocks',
      data: front.filter((dot) => !line.includes(dot)),
      radius: 4,
      borderColor: ORANGE,
      backgroundColor: '#fff',
    },
    {
      label: 'other points',
      data: others.filter(fits),
      backgroundColor: `${BLUE}99`,
      borderWidth: 0,
    },
    {
      label: 'too large for the device',
      data: dots.filter((dot) => !fits(dot)),
      pointStyle: 'crossRot',
      radius: 6,
      borderColor: RED,
    },
  ];
  plot(
    card(
      parent,
      'Latency against cost',
      'No other point is both faster and cheaper than one on the front.',
      '.half',
    ),
    {
      type: 'scatter',
      data: { datasets: datasets.filter(({ data }) => data.length > 0) },
      options: {
        scales: {
          x: metricScale(
            cost,
            dots.map(({ x }) => x),
          ),
          y: metricScale(
            METRICS[0],
            dots.map(({ y }) => y),
          ),
        },
        onClick: (_, [hit], chart) =>
          hit && pick(chart.data.datasets[hit.datasetIndex].data[hit.index].point.values),
        plugins: {
          legend: { labels: { usePointStyle: true, boxHeight: 7, padding: 14 } },
          tooltip: {
            callbacks: {
              label: ({ raw }) =>
                `${pointName(raw.point)}: ${figure(raw.y)} µs, ${figure(raw.x)} ${cost.name}`,
            },
          },
        },
      },
    },
  );
}
