// Draws how many times as fast tenantbox is as each peer. The input is { workload: { engine: milliseconds } }.
//   node bench/chart.mjs times.json > docs/images/speed.svg
import { readFileSync } from "node:fs";

const PEERS = [
  { key: "bashkit", name: "bashkit", color: "#d95f02" },
  { key: "gnu", name: "GNU bash", color: "#1b9e77" },
  { key: "just-bash", name: "just-bash", color: "#7570b3" },
];
const TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000];
const [WIDTH, LEFT, RIGHT, TOP, ROW] = [760, 120, 30, 70, 22];

const rows = Object.entries(JSON.parse(readFileSync(process.argv[2], "utf8")));
const bottom = TOP + rows.length * ROW;
const [least, most] = [TICKS[0], 2 * TICKS.at(-1)];

/** On a scale of logarithms. */
function across(ratio) {
  const share = Math.log(Math.min(Math.max(ratio, least), most) / least) / Math.log(most / least);
  return Math.round(LEFT + share * (WIDTH - LEFT - RIGHT));
}

const dot = (x, y, color) => `<circle cx="${x}" cy="${y}" r="5" fill="${color}"/>`;
const label = (x, y, text, anchor = "start") =>
  `<text x="${x}" y="${y + 4}" text-anchor="${anchor}">${text.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;

const grid = TICKS.flatMap((tick) => [
  `<path d="M${across(tick)} ${TOP - 12}V${bottom - 8}" stroke="${tick === 1 ? "#222" : "#ddd"}"/>`,
  label(across(tick), bottom + 4, `${tick}×`, "middle"),
]);
const legend = PEERS.flatMap(({ name, color }, index) => [
  dot(LEFT + 5 + index * 110, 42, color),
  label(LEFT + 16 + index * 110, 42, name),
]);
const points = rows.flatMap(([workload, times], index) => {
  const y = TOP + index * ROW;
  const measured = PEERS.filter(({ key }) => times[key] && times.product);
  return [
    `<path d="M${LEFT} ${y}H${WIDTH - RIGHT}" stroke="#f0f0f0"/>`,
    label(LEFT - 12, y, workload, "end"),
    ...measured.map(({ key, color }) => dot(across(times[key] / times.product), y, color)),
  ];
});

console.log(
  [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 24}" font-family="sans-serif" font-size="13">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    label(LEFT, 18, "How many times as fast tenantbox is. Left of the black line, it loses."),
    ...legend,
    ...grid,
    ...points,
    "</svg>",
  ].join("\n"),
);
