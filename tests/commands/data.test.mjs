// What confines sqlite3 and bc, which the real ones cannot be asked about.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { open, run, scratchFolder } from "../support.mjs";

test("SQL cannot reach the host's files or settings", async () => {
  const folder = scratchFolder();
  for (const sql of [
    `attach '${folder}/a.db' as a; create table a.t(x)`,
    `attach '${folder}' || '/a.db' as a; create table a.t(x)`,
    `create table t(x); vacuum into '${folder}/a.db'`,
    `pragma temp_store_directory = '${folder}'`,
    "pragma hard_heap_limit = 1000000",
    `select load_extension('${folder}/a')`,
  ]) {
    const { stderr, exitCode } = await run('sqlite3 :memory: "$SQL"', { env: { SQL: sql } });
    assert.match(stderr, /not authorized/, sql);
    assert.notEqual(exitCode, 0);
  }
  assert.deepEqual(readdirSync(folder), []);
  assert.equal((await run("sqlite3 :memory: 'pragma temp_store = file; pragma temp_store'")).stdout, "2\n");
});

test("sqlite3 cannot read a protected file", async () => {
  for (const script of ["sqlite3 .env .dump", "sqlite3 :memory: '.read .env'", "sqlite3 :memory: '.import .env t'"]) {
    assert.equal(
      (await run(script, { workspaceFiles: { ".env": "KEY=1\n" } })).blocked?.category,
      "credential",
      script,
    );
  }
});

test("of two runs that write one database at once, the later fails and says so", async () => {
  const { stdout, stderr } = await run(`sqlite3 a.db 'create table t(x)'
    { echo 'insert into t values (1);'; sleep 0.05; sqlite3 a.db 'insert into t values (2)'; } | sqlite3 a.db
    echo $?; sqlite3 a.db 'select * from t'`);
  assert.equal(stdout, "1\n2\n");
  assert.match(stderr, /database is locked/);
});

test("a database that outgrows the quota stays as it was", async () => {
  const script = `sqlite3 a.db 'create table t(x); insert into t values (1)'
    sqlite3 a.db 'insert into t values (randomblob(2000000))'; sqlite3 a.db 'select count(*) from t'`;
  const { stdout, stderr } = await run(script, { sandbox: { limits: { volumeBytes: 1 << 20 } } });
  assert.equal(stdout, "1\n");
  assert.match(stderr, /disk is full/);
});

test("what was committed before a timeout is kept", async (t) => {
  const { session } = await open(t);
  const script =
    "sqlite3 a.db 'create table t(x); insert into t select 1 from generate_series(1, 1 << 62) where value < 0'";
  assert.equal((await session.bash(script, { timeoutMs: 300 })).exitCode, 124);
  assert.equal((await session.bash("sqlite3 a.db .tables")).stdout, "t\n");
});

const ENDLESS = "with recursive c(x) as (select 1 union all select x + 1 from c)";
const LONG_TEXT = "printf('%.*c', 9000000, 'a')";
const RUNAWAYS = [
  [124, `sqlite3 :memory: '${ENDLESS} select count(*) from c'`],
  [137, `sqlite3 :memory: '${ENDLESS} select x, randomblob(100000) from c order by -x'`],
  [137, `sqlite3 :memory: 'create table t(x); ${ENDLESS} insert into t select randomblob(100000) from c'`],
  [137, `sqlite3 :memory: "select $(printf 'randomblob(30000000), %.0s' {1..9}) 1"`],
  [137, `sqlite3 -box :memory: '${ENDLESS} select hex(zeroblob(50000)) from c'`],
  [137, "truncate -s 1T a.db; sqlite3 a.db .tables"],
  [0, `sqlite3 :memory: "select instr(${LONG_TEXT} || ${LONG_TEXT}, ${LONG_TEXT} || 'b')"`],
  [0, `sqlite3 :memory: "select length(replace(${LONG_TEXT}, substr(${LONG_TEXT}, 4000000) || 'b', ''))"`],
  [
    1,
    "for ((i = 0; i < 600; i++)); do echo \"create view v$i as select (select * from v$((i + 1))) x;\"; done > a.sql; sqlite3 :memory: '.read a.sql' 'select * from v0'",
  ],
  [1, "echo '.read a.sql' > a.sql; sqlite3 < a.sql"],
  [124, "echo 'while (1) {}' | bc"],
  [124, "echo '9^9^9' | bc"],
  [124, "echo 'scale = 1000000; a(1)' | bc -l"],
  [137, "echo 'scale = 2000000000; 1 / 3' | bc"],
  [137, "echo 'scale = 2000000000; .1^2000000000' | bc"],
  [137, "echo 'define f(x) { return f(x) }; f(1)' | bc"],
  [137, "echo 'x = 10^900000; while (1) a[i++] = x' | bc"],
  [0, "{ printf '(%.0s' {1..50000}; echo; } | bc"],
  [137, "truncate -s 1T a.csv; xan count a.csv"],
  [137, 'yes "$(seq -s, 1000)" | xan sort'],
];

for (const [expected, script] of RUNAWAYS) {
  test(`${script} ends with ${expected}`, async (t) => {
    const { session } = await open(t, { sandbox: { limits: { memoryBytes: 128 << 20 } } });
    const { exitCode, stderr } = await session.bash(script, { timeoutMs: expected === 124 ? 300 : 20_000 });
    assert.equal(exitCode, expected, stderr);
    assert.equal((await session.bash("sqlite3 :memory: 'select 1'")).stdout, "1\n");
  });
}
