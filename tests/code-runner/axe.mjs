import assert from "node:assert/strict";
import axe from "axe-core";

/** Checks the page as it stands against all of axe's default rules, in both themes. */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    await page.waitForFunction((scheme) => document.documentElement.style.colorScheme === scheme, colorScheme);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const faults = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.target} ${node.failureSummary}`),
    );
    assert.deepEqual({ colorScheme, faults }, { colorScheme, faults: [] });
  }
}
