/* global card, figure, plot, scale, logScale, causeStyle, BLUE, RED, GREY */
/* exported showRoofline, showLayerCycles */

/**
 * @param {Element} parent
 * @param {Object[]} layers each with its `roofline`
 */
function showRoofline(parent, layers) {
  const working = layers.filter(({ macs }) => macs > 0);
  const placed = working.filter(({ roofline }) => roofline.ops_per_byte !== null);
  if (placed.length === 0) return;
  const all = (key) => placed.map(({ roofline }) => roofline[key]);
  const peak = Math.max(...all('peak_gops'));
  const bandwidth = Math.max(...all('bandwidth_gbs'));
  const corners = bandwidth > 0 ? [peak / bandwidth] : [];
  const [min, max] = [
    Math.min(...all('ops_per_byte'), ...corners) / 2,
    Math.max(...all('ops_per_byte'), ...corners) * 2,
  ];
  const roof = [min, ...corners, max].map((x) => ({
    x,
    y: bandwidth > 0 ? Math.min(peak, x * bandwidth) : peak,
    name: 'roof',
  }));
  const dots = (key, bound) =>
    placed
      .filter(({ roofline }) => !bound || roofline.bound === bound)
      .map(({ name, roofline }) => ({ x: roofline.ops_per_byte, y: roofline[key], name }));
  const datasets = [
    {
      label: 'compute-bound',
      data: dots('gops', 'compute'),
      radius: 5,
      backgroundColor: `${BLUE}cc`,
    },
    { label: 'memory-bound', data: dots('gops', 'memory'), radius: 5, backgroundColor: `${RED}cc` },
    {
      label: "a layer's own roof",
      data: dots('roof_gops'),
      pointStyle: 'line',
      radius: 7,
      borderWidth: 2,
      borderColor: '#1c2430',
    },
    {
      label: 'the highest roof',
      data: roof,
      showLine: true,
      pointStyle: 'line',
      radius: 0,
      borderWidth: 2,
      borderColor: GREY,
    },
  ];
  const onChip = working.length - placed.length;
  const caption =
    `Up to ${figure(peak)} GOPS${bandwidth > 0 ? ` and ${figure(bandwidth)} GB/s` : ''}.` +
    `${onChip > 0 ? ` Layers that stay on chip (${onChip}) have no place here.` : ''}`;
  plot(card(parent, 'Roofline', caption), {
    type: 'scatter',
    data: { datasets: datasets.filter(({ data }) => data.length > 0) },
    options: {
      scales: {
        x: logScale('operations a byte of memory traffic', { min, max }),
        y: logScale('GOPS', { min: Math.min(roof[0].y, ...all('gops')) / 1.3, max: peak * 1.3 }),
      },
      plugins: {
        legend: { labels: { usePointStyle: true, boxHeight: 7, padding: 12 } },
        tooltip: {
          callbacks: {
            label: ({ raw }) => `${raw.name}: ${figure(raw.y)} GOPS at ${figure(raw.x)} a byte`,
          },
        },
      },
    },
  });
}

/**
 * @param {Element} parent
 * @param {Object[]} layers
 */
function showLayerCycles(parent, layers) {
  const datasets = ['busy', 'start', 'wait_input', 'wait_output'].map((state) => {
    const [label, backgroundColor] = causeStyle(state);
    return {
      label,
      backgroundColor,
      maxBarThickness: 48,
      data: layers.map((layer) => layer[`${state}_cycles`]),
    };
  });
  plot(card(parent, 'Cycles of each layer', 'By what its engine was doing, over the whole run.'), {
    type: 'bar',
    data: { labels: layers.map(({ name }) => name), datasets },
    options: {
      interaction: { mode: 'index' },
      scales: {
        x: { stacked: true, grid: { display: false } },
        y: scale('cycles', { stacked: true }),
      },
    },
  });
}
