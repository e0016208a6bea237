// What the editor offers to start from. They work on the files of server/samples.ts.
import type { Language } from "../../shared/protocol.js";

interface Example {
  title: string;
  code: string;
}

type Examples = [first: Example, ...others: Example[]];

const bash: Examples = [
  {
    title: "Sales report",
    code: String.raw`# Sum the orders by region, and save a report.
mkdir -p reports

awk -F, '
  NR > 1 { total[$3] += $5 * $6 }
  END { for (r in total) printf "%-6s %8.2f\n", r, total[r] }
' data/orders.csv | sort -k2 -rn | tee reports/regions.txt

echo "Saved $(wc -l < reports/regions.txt) regions."
`,
  },
  {
    title: "Edit, then undo",
    code: `# Lower the price of monitors.
sed -i 's/,229.00$/,199.00/' data/orders.csv
grep -c 199.00 data/orders.csv

echo "- Monitors are now 199.00." >> README.md

# Now open this run in the timeline, to see its diff and undo it.
`,
  },
  {
    title: "Live output",
    code: `# Output comes as it is printed. Press Stop to end it early.
for step in {1..20}; do
  echo "step $step of 20"
  if (( step % 5 == 0 )); then echo "warning: that one was slow" >&2; fi
  sleep 0.3
done
`,
  },
  {
    title: "Guardrails",
    code: `# A secret is redacted on its way out.
jq . config.json

# A protected file cannot be read, however its name is spelled.
cat .e*
echo "This line is never reached."
`,
  },
];

const javascript: Examples = [
  {
    title: "Best sellers",
    code: String.raw`// Rank the products, and save the result as JSON.
const fs = require("node:fs");

const [, ...rows] = fs.readFileSync("data/orders.csv", "utf8").trim().split("\n");
const sold = {};
for (const row of rows) {
  const [, , , product, quantity] = row.split(",");
  sold[product] = (sold[product] ?? 0) + Number(quantity);
}

const ranking = Object.entries(sold).sort((a, b) => b[1] - a[1]);
for (const [product, units] of ranking) console.log(product.padEnd(9), "#".repeat(units), units);

fs.mkdirSync("reports", { recursive: true });
fs.writeFileSync("reports/products.json", JSON.stringify(sold, null, 2) + "\n");
`,
  },
  {
    title: "Timers and await",
    code: `import { createHash } from "node:crypto";

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

for (const word of ["one", "two", "three"]) {
  await sleep(400);
  console.log({ word, sha256: createHash("sha256").update(word).digest("hex").slice(0, 16) });
}
`,
  },
  {
    title: "Call the shell",
    code: `// Child processes run in the same sandbox, under the same guardrails.
const { execSync } = require("node:child_process");

const failures = execSync("grep ' 500 ' logs/access.log", { encoding: "utf8" });
console.log(failures.trimEnd());
`,
  },
];

const python: Examples = [
  {
    title: "Query with SQLite",
    code: `# Load the orders into SQLite, and ask for each day's revenue.
import csv
import sqlite3

db = sqlite3.connect(":memory:")
db.execute("CREATE TABLE orders (id, date, region, product, quantity INT, price REAL)")
with open("data/orders.csv") as file:
    db.executemany("INSERT INTO orders VALUES (?, ?, ?, ?, ?, ?)", list(csv.reader(file))[1:])

for date, revenue in db.execute("SELECT date, sum(quantity * price) FROM orders GROUP BY date"):
    print(f"{date} {revenue:9,.2f} {'#' * round(revenue / 50)}")
`,
  },
  {
    title: "Summarise a log",
    code: String.raw`import json
import statistics
from collections import Counter
from pathlib import Path

requests = [line.split() for line in Path("logs/access.log").read_text().splitlines()]
summary = {
    "statuses": Counter(status for _, _, _, status, _ in requests),
    "median_ms": statistics.median(int(took.removesuffix("ms")) for *_, took in requests),
}

Path("reports").mkdir(exist_ok=True)
Path("reports/traffic.json").write_text(json.dumps(summary, indent=2) + "\n")
print(json.dumps(summary, indent=2))
`,
  },
  {
    title: "Endless loop",
    code: `# This never ends by itself. Press Stop, or wait for the time limit.
from itertools import count

primes = []
for number in count(2):
    if all(number % prime for prime in primes):
        primes.append(number)
        if len(primes) % 500 == 0:
            print(f"prime {len(primes):,} is {number:,}")
`,
  },
];

export const EXAMPLES: Record<Language, Examples> = { bash, javascript, python };
