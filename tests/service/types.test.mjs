// The four types of sandbox that need no real OS.
import assert from "node:assert/strict";
import { test } from "node:test";
import { MockLanguageModelV3 } from "ai/test";
import { scriptedModel, toolOutputs } from "../agent/model.mjs";
import { sandboxError } from "../support.mjs";
import { inBothPlaces } from "./support.mjs";

/** A guest is compiled at its first use. */
const PATIENT = { sandbox: { limits: { timeoutMs: 300_000 } } };

inBothPlaces({}, ({ connect }) => {
  test("base has a session's methods and tools", async (t) => {
    const base = await connect(t, "base");
    const [bytes, heard] = [Buffer.from([0, 255, 10]), []];
    await base.writeFile("d/bin", bytes);
    assert.deepEqual(await base.readFileBytes("d/bin"), bytes);
    await base.bash("wc -c < d/bin", { onOutput: ({ text }) => heard.push(text) });
    assert.equal(heard.join(""), "3\n");
    assert.deepEqual(await base.tools.bash.execute({ command: "ls d" }), { stdout: "bin\n", stderr: "", exitCode: 0 });
    assert.equal((await base.home.audit.list({ sessionId: "chat" })).length, 4);
  });

  test("code runs JavaScript and Python on the same files", async (t) => {
    const code = await connect(t, "code", PATIENT);
    const written = await code.runCode("javascript", 'require("fs").writeFileSync("n", `${6 * 7} $HOME`)');
    assert.deepEqual([written.stderr, written.changes], ["", [{ path: "/workspace/n", kind: "created" }]]);
    const input = { language: "python", code: "print(open('n').read()); raise SystemExit(3)" };
    assert.deepEqual(await code.tools.run_code.execute(input), { stdout: "42 $HOME\n", stderr: "", exitCode: 3 });
    assert.deepEqual(Object.keys(code.tools), ["run_code"]);
    assert.equal((await code.runCode("js", "for (;;);", 0.2)).exitCode, 124);
    await assert.rejects(code.runCode("ruby", "1"), sandboxError("INVALID_ARGUMENT", /language/));
    await assert.rejects(code.runCode("js"), sandboxError("INVALID_ARGUMENT", /code/));
  });

  test("code says how to get a language that is off", async (t) => {
    const code = await connect(t, "code", { sandbox: { python: false } });
    await assert.rejects(code.runCode("python", "1"), sandboxError("UNSUPPORTED", /sandbox\.python/));
  });

  test("filesystem writes, reads, moves and describes", async (t) => {
    const files = await connect(t, "filesystem");
    const odd = "-it's $(odd)";
    assert.deepEqual(await files.write_file(odd, "one"), { path: `/workspace/${odd}` });
    await files.create_directory("empty/inner");
    assert.deepEqual(await files.move_file({ source: odd, destination: "src/a.txt" }), {
      path: "/workspace/src/a.txt",
    });
    const [found, missing] = (await files.read_multiple_files(["src/a.txt", odd])).files;
    assert.deepEqual(found, { path: "src/a.txt", content: "one" });
    assert.match(missing.error, /No such file/);
    const { type, size } = await files.get_file_info("src/a.txt");
    assert.deepEqual([type, size, (await files.get_file_info("src")).type], ["file", 3, "directory"]);
    assert.deepEqual(
      (await files.list_directory()).entries.map(({ name }) => name),
      ["empty", "src"],
    );
    assert.deepEqual((await files.directory_tree()).tree, [
      { name: "empty", type: "directory", children: [{ name: "inner", type: "directory", children: [] }] },
      { name: "src", type: "directory", children: [{ name: "a.txt", type: "file" }] },
    ]);
    assert.deepEqual(await files.list_allowed_directories(), { directories: ["/workspace"] });
    await assert.rejects(files.move_file("src", "empty"), sandboxError("INVALID_ARGUMENT", /already exists/));
    await assert.rejects(files.move_file("none", "x"), sandboxError("NOT_FOUND"));
    await assert.rejects(files.get_file_info("none"), sandboxError("NOT_FOUND"));
  });

  test("filesystem makes all of the edits or none", async (t) => {
    const files = await connect(t, "filesystem");
    await files.write_file("f", "a\nb\nc\n");
    const edit = { oldText: "b", newText: "B" };
    const diff = "--- /workspace/f\n+++ /workspace/f\n@@ -1,3 +1,3 @@\n a\n-b\n+B\n c\n";
    assert.deepEqual(await files.edit_file("f", [edit], true), { diff });
    const unfit = files.edit_file("f", [edit, { oldText: "z", newText: "" }]);
    await assert.rejects(unfit, sandboxError("INVALID_ARGUMENT", /edit 2/));
    assert.equal(await files.readFile("f"), "a\nb\nc\n");
    await files.edit_file("f", [edit, { oldText: "B\nc", newText: "$&" }]);
    assert.equal(await files.readFile("f"), "a\n$&\n");
  });

  test("an edit that is refused takes the earlier ones with it", async (t) => {
    const files = await connect(t, "filesystem", { sandbox: { secrets: ["hunter2"], limits: { writeFileBytes: 50 } } });
    await files.write_file("f", "port=1\nkey=hunter2\n");
    const after = (oldText, newText) =>
      files.edit_file("f", [
        { oldText: "port=1", newText: "port=2" },
        { oldText, newText },
      ]);
    await assert.rejects(after("key=***REDACTED***", "key="), sandboxError("BLOCKED"));
    await assert.rejects(after("key", "k".repeat(50)), sandboxError("TOO_LARGE"));
    assert.equal(await files.home.volume.readFile("f"), "port=1\nkey=hunter2\n");
  });

  test("filesystem searches by part of a name and by glob", async (t) => {
    const files = await connect(t, "filesystem");
    for (const path of ["Report.csv", "src/a.ts", "src/deep/b.ts", "vendor/c.ts"]) await files.write_file(path, "");
    const search = async (...args) =>
      (await files.search_files(...args)).paths.map((path) => path.slice("/workspace/".length));
    assert.deepEqual(await search(".", "report"), ["Report.csv"]);
    assert.deepEqual(await search(".", "*.ts", ["vendor"]), ["src/a.ts", "src/deep/b.ts"]);
    assert.deepEqual(await search("src", "deep/**/?.ts"), ["src/deep/b.ts"]);
  });

  test("filesystem is guarded, redacted and audited", async (t) => {
    const files = await connect(t, "filesystem", { sandbox: { secrets: ["hunter2"] } });
    await files.home.volume.writeFile(".env", "A=1");
    await files.write_file("config", "key=hunter2\nport=1\n");
    await assert.rejects(files.read_file(".env"), sandboxError("BLOCKED"));
    assert.deepEqual(Object.keys(await files.tools.read_file.execute({ path: ".env" })), ["error"]);
    assert.match((await files.edit_file("config", [{ oldText: "port=1", newText: "port=2" }])).diff, /key=\*+REDACTED/);
    assert.equal(await files.home.volume.readFile("config"), "key=hunter2\nport=2\n");
    const records = await files.home.audit.list({ kind: "tool" });
    assert.deepEqual(
      records.map(({ subject }) => subject.split(" ")[0]),
      ["write_file", "read_file", "read_file", "edit_file"],
    );
    assert.doesNotMatch(JSON.stringify(records), /hunter2/);
  });

  test("a turn has the type's own tools", async (t) => {
    const files = await connect(t, "filesystem");
    const model = scriptedModel(MockLanguageModelV3, [["write_file", { path: "note", content: "hi" }]]);
    const { steps } = await files.run("Write a note.", { model });
    assert.deepEqual(toolOutputs(steps), [{ path: "/workspace/note" }]);
    assert.ok(model.doGenerateCalls[0].tools.every(({ name }) => name !== "bash"));
    assert.equal(await files.readFile("note"), "hi");
  });

  test("dummy records its calls, and runs nothing", async (t) => {
    const dummy = await connect(t, "dummy");
    assert.equal((await dummy.bash("touch f; exit 1")).exitCode, 0);
    await dummy.tools.writeFile.execute({ path: "g", content: "x" });
    await dummy.runCode("python", "1");
    assert.deepEqual(
      dummy.calls.map(({ method, args }) => [method, args[0]]),
      [
        ["bash", "touch f; exit 1"],
        ["writeFile", "g"],
        ["runCode", "python"],
      ],
    );
    assert.deepEqual(await dummy.home.volume.listFiles(), []);
  });
});
