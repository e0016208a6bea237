// The chat, against a scripted model.
import assert from "node:assert/strict";
import { test as testWithoutBrowser } from "node:test";
import { assertAccessible } from "./axe.mjs";
import { KEY, startModel } from "./model.mjs";
import { eventually, postJson, startRunner, useBrowser } from "./support.mjs";

const model = await startModel();
const test = useBrowser({ CODE_RUNNER_MODEL: "openai/scripted", OPENAI_BASE_URL: model.url, OPENAI_API_KEY: KEY });

const bash = (command) => ({ tool: "bash", input: { command } });
const lastPrompt = () => JSON.stringify(model.requests.at(-1).body.messages);

async function say({ page, tab }, text, replies) {
  model.replies = replies;
  await tab("Chat").click();
  await page.getByRole("textbox", { name: "Message" }).fill(text);
  await page.keyboard.press("Enter");
  return page.getByRole("log", { name: "Conversation" });
}

test("the agent's tool calls show in the chat, the tree and the timeline", async (ui) => {
  const chat = await say(ui, "Count the orders", [
    bash("tail -n +2 data/orders.csv | wc -l"),
    { tool: "writeFile", input: { path: "count.txt", content: "10\n" } },
    { tool: "readFile", input: { path: ".env" } },
    { text: "There are **10** in `orders.csv`. <i>Done</i>\n```sh\ncat count.txt\n```" },
  ]);
  await chat.getByText("cat count.txt").waitFor();
  assert.deepEqual(await chat.locator("summary").allTextContents(), [
    "bashtail -n +2 data/orders.csv | wc -lexit 0",
    "writeFilecount.txtDone",
    "readFile.envFailed",
  ]);
  assert.equal(await chat.locator(".stdout").textContent(), "10\n");
  assert.equal(await chat.locator(".prose p").textContent(), "There are 10 in orders.csv. <i>Done</i>");
  assert.equal(model.requests.at(-1).headers.authorization, `Bearer ${KEY}`);
  await ui.file("count.txt").waitFor();
  await assertAccessible(ui.page);

  await ui.tab("Timeline").click();
  await ui.calls.filter({ hasText: /^WriteAgent1 change/ }).waitFor();
});

test("a conversation outlives a reload, stays with its tenant, and can be cleared", async (ui) => {
  const { page, tenantId, button, tab } = ui;
  const tenants = page.getByRole("combobox", { name: "Tenant" });
  const chat = await say(ui, "Remember walnut", [{ text: "Noted it." }]);
  await chat.getByText("Noted it.").waitFor();

  await tenants.selectOption("globex");
  await say(ui, "Hello", [{ text: "Hello there." }]);
  await chat.getByText("Hello there.").waitFor();
  assert.doesNotMatch(lastPrompt() + (await chat.textContent()), /walnut/);

  await tenants.selectOption(tenantId);
  await page.reload();
  await tab("Chat").click();
  await chat.getByText("Noted it.").waitFor();
  await say(ui, "Which nut?", [{ text: "That one." }]);
  await chat.getByText("That one.").waitFor();
  assert.match(lastPrompt(), /walnut.*Noted it.*Which nut/);

  await button("New chat").click();
  await chat.getByText("Ask the agent").waitFor();
  await say(ui, "Again", [{ text: "Afresh." }]);
  await chat.getByText("Afresh.").waitFor();
  assert.doesNotMatch(lastPrompt(), /walnut/);
});

test("Stop ends the agent's command, and the chat goes on", async (ui) => {
  const chat = await say(ui, "Wait", [bash("echo earlier-step"), bash("touch begun; sleep 50")]);
  await eventually(async () => (await (await fetch(`${ui.api}/folder?path=.`)).text()).includes("begun"));
  assert.equal((await postJson(`${ui.api}/chat`, { text: "From another tab" })).status, 409);
  await ui.button("Stop the agent").click();
  await chat.getByText("Stopped.").waitFor();
  await eventually(async () => (await (await fetch(`${ui.api}/calls`)).json()).calls[0].exitCode === 130);

  await ui.button("Send").waitFor();
  await say(ui, "Go on", [{ text: "Still here." }]);
  await chat.getByText("Still here.").waitFor();
  assert.match(lastPrompt(), /earlier-step/);
});

test("a model's error is shown, without the key", async (ui) => {
  const chat = await say(ui, "Hello", [{ error: `The key ${KEY} is wrong.` }]);
  assert.match(await chat.getByRole("alert").textContent(), /could not answer: The key \S*REDACTED\S* is wrong/);
});

testWithoutBrowser("an anthropic/ model works too", async (t) => {
  const runner = await startRunner({
    CODE_RUNNER_MODEL: "anthropic/scripted",
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: KEY,
  });
  t.after(runner.stop);
  model.replies = [bash("echo $((6 * 7))"), { text: "It is 42." }];
  const events = await (await postJson(`${runner.url}/api/tenants/acme/chat`, { text: "Multiply" })).text();
  assert.match(events, /"toolCall".*"stdout":"42\\n".*It is 42\./s);
  assert.equal(model.requests.at(-1).headers["x-api-key"], KEY);
});
