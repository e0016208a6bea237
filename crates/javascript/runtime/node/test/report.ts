// Prints results in the form of Node's "spec" reporter, which is shorter than its TAP.
import { inspect } from "../../inspect/inspect";
import { stdio } from "../descriptor-streams";
import { process } from "../process";

export type Result = "pass" | "fail" | "skipped" | "todo";

const MARKS: Record<Result, string> = { pass: "✔", fail: "✖", skipped: "﹣", todo: "✔" };
const REMARKS: Partial<Record<Result, string>> = { skipped: " # SKIP", todo: " # TODO" };

const counts = { tests: 0, suites: 0, pass: 0, fail: 0, skipped: 0, todo: 0 };

export function print(depth: number, text: string): void {
  stdio.stdout.write(`${text.replace(/^(?=.)/gm, "  ".repeat(depth))}\n`);
}

export function reportResult(
  { name, depth, isSuite }: { name: string; depth: number; isSuite: boolean },
  result: Result,
  errors: unknown[],
): void {
  counts[isSuite ? "suites" : "tests"]++;
  if (!isSuite) counts[result]++;
  if (result === "fail") process.exitCode = 1;
  print(depth, `${MARKS[result]} ${name}${REMARKS[result] ?? ""}`);
  for (const error of errors) print(depth + 1, `${inspect(error)}\n`);
}

export function reportTotals(): void {
  for (const [name, count] of Object.entries(counts)) print(0, `ℹ ${name} ${count}`);
}
