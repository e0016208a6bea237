// Reads the differential cases and their recordings. docs/testing.md describes both.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename } from "node:path";

const IGNORE_STDERR = /\s*\[ignore stderr\]$/;

export const recordingUrl = (topic) => new URL(`recorded/${topic}.json`, import.meta.url);

/** The topics that were named, by name or by path, or else all of them. */
export function topics(named = []) {
  const files =
    named.length > 0 ? named : readdirSync(new URL("cases", import.meta.url)).filter((name) => name.endsWith(".sh"));
  return files.map((file) => basename(file, ".sh")).sort();
}

export function readCases(topic) {
  const [, ...sections] = `\n${readFileSync(new URL(`cases/${topic}.sh`, import.meta.url), "utf8")}`.split("\n### ");
  const cases = sections.map((section) => {
    const [header, ...lines] = section.split("\n");
    const script = `${lines.join("\n").replace(/\n+$/, "")}\n`;
    return {
      name: header.trim().replace(IGNORE_STDERR, ""),
      ignoresStderr: IGNORE_STDERR.test(header.trim()),
      script,
      scriptHash: createHash("sha256").update(script).digest("hex").slice(0, 12),
    };
  });
  const repeated = cases.find(({ name }, index) => cases.findIndex((other) => other.name === name) !== index);
  if (repeated) throw new Error(`${topic}.sh has two cases called "${repeated.name}"`);
  return cases;
}

/** The results by case name. */
export function readRecording(topic) {
  const url = recordingUrl(topic);
  return new Map(existsSync(url) ? Object.entries(JSON.parse(readFileSync(url, "utf8"))) : []);
}

/** The parts of a result that the case compares. */
export function compared({ ignoresStderr }, { stdout, stderr, exitCode }) {
  return ignoresStderr ? { stdout, exitCode } : { stdout, stderr, exitCode };
}

/** What real bash gave. Throws if the case has not been recorded as it now stands. */
export function expected(testCase, recording) {
  const recorded = recording.get(testCase.name);
  if (recorded?.scriptHash === testCase.scriptHash) return compared(testCase, recorded);
  throw new Error(`${recorded ? "The script has changed" : "There is no recording"}: run tests/gnu/record.mjs`);
}
