/* global figure, valueAt */
/* exported runTiles */

/**
 * @param {Object} cost a report's, for a design that names a device
 * @returns {string[]} the tile that says whether it fits, and what it needs of each resource
 */
function fitTile(cost) {
  const resources = [
    [cost.dsps, cost.device_dsps, 'DSPs'],
    [cost.ram_blocks, cost.device_ram_blocks, 'RAM blocks'],
    ...Object.entries(cost.srams || {}).map(([name, sram]) => [
      sram.needed_kib,
      sram.kib,
      `KiB of ${name}`,
    ]),
  ].filter(([needed, there]) => needed !== null && there !== null);
  const lacking = resources.filter(([needed, there]) => needed > there);
  return [
    `On the ${cost.device}`,
    cost.fits ? 'fits' : 'does not fit',
    (lacking.length > 0 ? lacking : resources)
      .map(([needed, there, name]) => `${figure(needed)} of ${figure(there)} ${name}`)
      .join('; '),
    cost.fits ? '' : '.bad',
  ];
}

/**
 * @param {Object} cost a report's
 * @param {string} dram the name of its memories' standard
 * @returns {string} what its total energy is made of
 */
function energyParts({ energy_uj: chip, dram_energy_uj: memory }, dram) {
  if (chip === null) return 'on chip not modelled';
  return memory === null ? 'all on chip' : `${figure(chip)} on chip; ${figure(memory)} in ${dram}`;
}

/**
 * @param {Object} report
 * @returns {string[][]} a tile for each headline figure that the report has
 */
function runTiles(report) {
  const at = (path) => valueAt(report, path);
  const shown = (path) => figure(at(path));
  const tile = (path, label, unit, remark, classes = '') =>
    at(path) === null ? null : [label, shown(path) + unit, remark, classes];
  const dram = at('config.memory.model')?.toUpperCase();
  const inProducts = at('utilisation.in_products_percent');
  return [
    tile(
      'latency_us.per_step',
      report.phases ? 'Latency a step' : 'Time an image',
      ' µs',
      `${shown('cycles.per_step')} cycles; ${shown('latency_us.total')} µs in all`,
    ),
    report.phases
      ? tile('rate.steps_per_s', 'Steps a second', '', 'over all streams')
      : tile('rate.steps_per_s', 'Images a second', '', 'in steady state'),
    tile('gops.useful', 'Useful GOPS', '', `of ${shown('gops.peak')} at peak`),
    tile(
      'utilisation.percent',
      'Utilisation',
      '%',
      inProducts === null ? 'of the multipliers' : `${figure(inProducts)}% within products`,
    ),
    at('dram.bandwidth_gbs') > 0 &&
      tile(
        'dram.bandwidth_gbs',
        `${dram} traffic`,
        ' GB/s',
        `of ${shown('dram.peak_gbs')}; ${shown('dram.row_hit_percent')}% row hits`,
      ),
    at('cost.fits') !== null && fitTile(report.cost),
    tile('cost.area_mm2', 'Area', ' mm²', `${shown('cost.power_mw')} mW; both calibrated`),
    tile(
      'cost.total_energy_uj',
      at('cost.energy_uj') === null ? `${dram} energy` : 'Energy',
      ' µJ',
      energyParts(report.cost, dram),
    ),
    tile(
      'check.error_percent',
      'Error against float',
      '%',
      'RMS, against the model as loaded',
      at('check.keeps_answers') === false ? '.bad' : '',
    ),
  ].filter(Boolean);
}
