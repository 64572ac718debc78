// Chart.js, which every page embeds before these scripts.
declare const Chart: any;
