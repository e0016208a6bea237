import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import { test } from "node:test";
import { ROOT } from "../support.mjs";
import { PAGES, textOf } from "./pages.mjs";

const proseOf = (page) => textOf(page).replace(/^```[\s\S]*?^```$/gm, "");

/** As GitHub makes them, but for the numbers that it gives to repeated headings. */
function anchorsOf(page) {
  return [...proseOf(page).matchAll(/^#+ (.+)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}

function linksOf(page) {
  const targets = [...proseOf(page).matchAll(/`[^`\n]*`|\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets
    .filter((target) => target && !/^[a-z]+:/.test(target))
    .map((target) => {
      const [file, anchor] = target.split("#");
      return { page, target, path: file ? posix.join(posix.dirname(page), file) : page, anchor };
    });
}

const links = PAGES.flatMap(linksOf);

test("every relative link leads to a file, and to a heading of it", () => {
  const resolves = ({ path, anchor }) => existsSync(join(ROOT, path)) && (!anchor || anchorsOf(path).includes(anchor));
  const broken = links.filter((link) => !resolves(link)).map(({ page, target }) => `${page}: ${target}`);
  assert.deepEqual(broken, []);
});

test("the README links to every page, or to its folder under docs/", () => {
  const linked = new Set(linksOf("README.md").map(({ path }) => path));
  const unlisted = PAGES.filter(
    (page) => page !== "README.md" && !linked.has(page) && !linked.has(posix.dirname(page)),
  );
  assert.deepEqual(unlisted, []);
});
