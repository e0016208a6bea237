import assert from "node:assert/strict";
import { test } from "node:test";
import { run } from "../support.mjs";

/** The command comes with the network, though it makes no request. */
const sandbox = { allowedHosts: ["localhost"] };
const convert = async (stdin, options = "") => (await run(`html-to-markdown ${options}`, { sandbox, stdin })).stdout;

const CASES = {
  "a page": [
    "<!doctype html><title>T</title><style>p{}</style><h1>One\n two</h1><p>a &amp; b<p>c<br>d<script>x<y</script><hr>",
    "# One two\n\na & b\n\nc  \nd\n\n---",
  ],
  emphasis: ["a<b> b </b><i>c</i> <del>d</del><b></b>", "a **b** _c_ ~~d~~"],
  "links and images": [
    '<a href="/a (b)" title="t">x <img src=i.png alt=pic></a> <a>y</a> <a href=z></a><img src="data:x" alt=dot>',
    '[x ![pic](i.png)](/a%20\\(b\\) "t") y dot',
  ],
  lists: [
    "<ul><li>a<ol start=9><li>b<li><p>c<p>d</ol><li><input type=checkbox checked>e</ul>",
    "- a\n  9. b\n  10. c\n\n      d\n- [x] e",
  ],
  code: [
    '<code>a`*</code><pre><code class="x language-js">if (a &lt; b)\n  <b>c</b>\n```\n</code></pre>',
    "``a`*``\n\n````js\nif (a < b)\n  c\n```\n````",
  ],
  quotes: ["<blockquote><p>a<blockquote>b</blockquote></blockquote>", "> a\n>\n> > b"],
  tables: [
    "<table><thead><tr><th>a<th>b<tbody><tr><td>1|2<td><p>x<p>y<tr><td colspan=2>z</table>",
    "| a | b |\n| --- | --- |\n| 1\\|2 | x y |\n| z |  |",
  ],
  "a table for layout": ["<table><tr><td>a<td><table><tr><td>b</table></table>", "a\n\n| b |\n| --- |"],
  "text that would read as markup": [
    "<p># a_b _c* [d] &lt;e&gt; 1. #<p>2. x",
    "\\# a_b \\_c\\* \\[d\\] \\<e> 1. #\n\n2\\. x",
  ],
};

for (const [name, [html, markdown]] of Object.entries(CASES)) {
  test(name, async () => assert.equal(await convert(html), `${markdown}\n`));
}

test("options choose the style", async () => {
  const markdown = await convert(
    "<h1>Hé</h1><ul><li>a</ul><hr><pre>x</pre>",
    "-b + -r ___ -c '~~~' --heading-style=setext",
  );
  assert.equal(markdown, "Hé\n==\n\n+ a\n\n___\n\n~~~\nx\n~~~\n");
});

test("nesting of any depth is converted", async () => {
  for (const tag of ["<div>", "<b>", "<ul><li>", "<blockquote>", "<table><tr><td>", "<pre>"]) {
    assert.match(await convert(`${tag.repeat(20_000)}deep<script>hidden</script>`), /^(?!.*hidden).*deep/s, tag);
  }
});

test("output that would outgrow the call's memory stops it", async () => {
  const stdin = `<table><tr>${"<td colspan=255>".repeat(500)}${"<tr>".repeat(5000)}`;
  const { exitCode } = await run("html-to-markdown", {
    stdin,
    sandbox: { ...sandbox, limits: { memoryBytes: 2 ** 24 } },
  });
  assert.equal(exitCode, 137);
});
