// Scripts whose work grows in step with `scale`, and their data.

const REGIONS = ["north", "south", "east", "west", "coast", "hills", "plain"];
/** Spreads consecutive numbers over a range, the same way in each run. */
const scatter = (index, range) => (Math.imul(index + 1, 2654435761) >>> 8) % range;
const region = (index) => REGIONS[scatter(index, REGIONS.length)];
const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join("");

const DATA = {
  log: (scale) => ({
    "events.log": lines(60_000 * scale, (index) => {
      const level = scatter(index, 50) === 0 ? "ERROR" : "INFO";
      return `${1_700_000_000 + index} ${level} ${region(index)} user=${scatter(index, 4999)} took=${scatter(index, 997)}ms`;
    }),
  }),
  json: (scale) => ({
    "events.jsonl": lines(10_000 * scale, (id) => JSON.stringify({ id, region: region(id), took: scatter(id, 997) })),
  }),
  tree: (scale) => {
    const source = (file) => lines(40, (line) => `let ${region(file + line)} = ${scatter(file * 40 + line, 4001)};`);
    return Object.fromEntries(
      Array.from({ length: 400 * scale }, (_, file) => [`lib/${file % 23}/${file}.js`, source(file)]),
    );
  },
  none: () => ({}),
};

/** By name: the data that it needs, and its script for a scale. */
export const WORKLOADS = {
  grep: [DATA.log, () => "grep -cE 'ERROR (north|south) user=[0-9]+' events.log"],
  sed: [DATA.log, () => "sed -E 's/user=([0-9]+)/<\\1>/' events.log | tail -n 1"],
  awk: [DATA.log, () => 'awk \'$2 == "INFO" { seen[$3]++ } END { print seen["west"] }\' events.log'],
  "cut, tr, wc": [DATA.log, () => "cut -d ' ' -f 3,4 events.log | tr a-z A-Z | wc -c"],
  sort: [DATA.log, () => "sort -k 4,4 events.log | tail -n 1"],
  jq: [DATA.json, () => "jq -r 'select(.took > 900) | .region' events.jsonl | wc -l"],
  "grep -r": [DATA.tree, () => "grep -rl '= 4000;' lib | wc -l"],
  "cp -r": [DATA.tree, () => "cp -r lib copy; find copy -type f | wc -l; rm -r copy"],
  "shell loop": [DATA.none, (scale) => `s=; for ((i = 0; i < ${5000 * scale}; i++)); do s+="$i,"; done; echo \${#s}`],
  appends: [
    DATA.none,
    (scale) => `for ((i = 0; i < ${2000 * scale}; i++)); do echo $i >> out; done; wc -l < out; rm out`,
  ],
};
