// The three languages, and every example that the editor offers.
import assert from "node:assert/strict";
import { useBrowser } from "./support.mjs";

const test = useBrowser();

/** What each prints, and how it ends. */
const EXAMPLES = {
  Bash: {
    "Sales report": [/north +1331\.00/, /^exit 0/],
    "Edit, then undo": [/^3\n$/, /^exit 0/],
    "Live output": [/warning: that one was slow/, /^Stopped/],
    Guardrails: [/REDACTED.*blocked: \/workspace\/\.env/s, /^Blocked · exit 126/],
  },
  JavaScript: {
    "Best sellers": [/keyboard +#{12} 12/, /^exit 0/],
    "Timers and await": [/word: 'three', sha256: '8b5b9db0c13db242'/, /^exit 0/],
    "Call the shell": [/POST \/checkout 500 910ms/, /^exit 0/],
  },
  Python: {
    "Query with SQLite": [/2025-03-05 +1,007\.00 #{20}\n/, /^exit 0/],
    "Summarise a log": [/"median_ms": 26\.5/, /^exit 0/],
    "Endless loop": [/prime 500 is 3,571/, /^Stopped/],
  },
};

for (const [language, examples] of Object.entries(EXAMPLES)) {
  test(`${language} is highlighted, and its examples work`, async ({
    page,
    tab,
    editor,
    log,
    start,
    ended,
    button,
  }) => {
    await tab(language).click();
    await editor.locator(".syntax-string").first().waitFor();
    await editor.locator(".syntax-comment").first().waitFor();
    const picker = page.getByLabel("Example");
    assert.deepEqual(await picker.locator("option:enabled").allTextContents(), Object.keys(examples));

    for (const [title, [output, ending]] of Object.entries(examples)) {
      await picker.selectOption(title);
      await start();
      if (ending.test("Stopped")) {
        await log.getByText(output).waitFor();
        await button("Stop").click();
      }
      const status = await ended();
      assert.match(await log.textContent(), output);
      assert.match(status, ending);
    }
  });
}

test("code reaches its interpreter as it was typed", async ({ tab, run, log, calls }) => {
  const text = "\nEOF\nEOF1\n$HOME $(echo no) 'quoted'";
  await tab("Python").click();
  await run(`print("""${text}""")`);
  assert.equal(await log.textContent(), `${text}\n`);
  await calls.filter({ hasText: /^Python.*print\("""$/ }).waitFor();

  await tab("JavaScript").click();
  await run(`console.log(\`${text}\`)`);
  assert.equal(await log.textContent(), `${text}\n`);
});

test("an uncaught error names its line in the editor", async ({ tab, run, log }) => {
  await tab("Python").click();
  assert.match(await run("x = 1\nraise ValueError('no')"), /^exit 1/);
  assert.match(await log.locator(".stderr").textContent(), /line 2.*ValueError: no/s);

  await tab("JavaScript").click();
  assert.match(await run("let x = 1;\nthrow new RangeError('no');"), /^exit 1/);
  assert.match(await log.locator(".stderr").textContent(), /RangeError: no.*:2/s);
});
