/* global Chart */

/** Fits charts and tables to the width of the paper, and afterwards to the window again. */
function fitToMedium() {
  for (const grid of Array.from(document.querySelectorAll('table'))) {
    grid.style.removeProperty('zoom');
    // Borders and letters do not shrink in proportion, so it can take a few tries.
    for (let tries = 0, zoom = 1; PRINTING.matches && tries < 8; tries += 1) {
      const share = grid.parentElement.clientWidth / grid.getBoundingClientRect().width;
      if (!(share < 0.999)) break;
      zoom *= 0.98 * share;
      grid.style.setProperty('zoom', String(zoom));
    }
  }
  for (const chart of Object.values(Chart.instances)) chart.resize();
}

// The `beforeprint` event is too early: the page still has the window's layout then.
const PRINTING = window.matchMedia('print');
PRINTING.addEventListener('change', fitToMedium);
