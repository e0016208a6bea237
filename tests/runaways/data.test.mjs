import { repeated } from "./inputs.mjs";
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, TOO_DEEP, testRunaways } from "./support.mjs";

const DOUBLED = "reduce range(100) as $i (0; [., .])";
const ALIAS_BOMB = '{ echo "a0: &a0 [x]"; for i in {1..60}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done; }';

const ENDLESS = "with recursive c(x) as (select 1 union all select x + 1 from c)";
const letters = (count) => `printf('%.*c', ${count}, 'a')`;
const sqlite = (sql) => `sqlite3 :memory: "${sql}"`;
const MANY_HITS =
  "create virtual table t using fts5(x); insert into t values (replace(hex(zeroblob(1e6)), '00', 'a '));";
const NO_SNIPPET = { exitCode: 1, stderr: /snippet\(\) is not available/ };
const TOO_MUCH = { exitCode: 1, stderr: /is given too much at once/ };

testRunaways([
  [
    "jq printing and dropping deep values",
    "jq -n 'repeat(reduce range(100000) as $i ([]; [.]) | tojson | empty, 0)' > /dev/null",
    TIMED_OUT,
  ],
  ["jq parsing a deep value", `${repeated("[", 1_000_000)} | jq .`, { exitCode: 5, stderr: /depth limit/ }],
  ["jq compiling a deep filter", `${repeated("(", 20_000_000)} > f; jq -nf f`, TOO_DEEP],
  ["jq in endless recursion", "jq -n 'def f: 1 + f; f'", TOO_DEEP],
  ["jq collecting an endless range", "jq -n '[range(infinite)]'", OUT_OF_MEMORY],
  ["jq repeating a string", `jq -n '"x" * 2e9'`, OUT_OF_MEMORY],
  ["jq spelling out a shared value", `jq -n '${DOUBLED} | tojson'`, STOPPED],
  ["jq slicing along a long path", "jq -n '[range(1e6)] | getpath([range(9000) | {start: 0, end: null}])'", TIMED_OUT],
  ["jq describing many groups", `jq -n '"a" * 2e7 | match("^.*" + "()" * 5000)'`, TIMED_OUT],
  ["yq expanding aliases", `${ALIAS_BOMB} | yq -o json > /dev/null`, STOPPED],
  ["yq buffering comments", "{ echo -; yes '#' | head -c 40000000; } | yq", OUT_OF_MEMORY],
  ["bc in a loop", "echo 'while (1) {}' | bc", TIMED_OUT],
  ["bc raising to a huge power", "echo '9^9^9' | bc", TIMED_OUT],
  ["bc with a huge scale", "echo 'scale = 2000000000; 1 / 3' | bc", OUT_OF_MEMORY],
  ["bc in endless recursion", "echo 'define f(x) { return f(x) }; f(1)' | bc", TOO_DEEP],
  ["sqlite3 in endless recursion", sqlite(`${ENDLESS} select count(*) from c`), TIMED_OUT],
  ["sqlite3 sorting endless rows", sqlite(`${ENDLESS} select randomblob(100000) from c order by -x`), OUT_OF_MEMORY],
  ["sqlite3 in one snippet", sqlite(`${MANY_HITS} select snippet(t, 0, '', '', '', 9) from t('a')`), NO_SNIPPET],
  [
    "sqlite3 ranking by a snippet",
    sqlite(`${MANY_HITS} select rank from t('a') where rank match 'snippet(0, 1, 1, 1, 9)'`),
    NO_SNIPPET,
  ],
  ["sqlite3 in one LIKE", sqlite(`select ${letters(9e6)} like '%' || ${letters(20000)} || '_b%'`), TIMED_OUT],
  ["sqlite3 in one GLOB", sqlite(`select ${letters(9e6)} glob '*' || ${letters(20000)} || '[bc]*'`), TIMED_OUT],
  [
    "sqlite3 in one LIKE that minds case",
    sqlite(`pragma case_sensitive_like = on; select ${letters(9e6)} like '%' || ${letters(20000)} || '_b%'`),
    TIMED_OUT,
  ],
  ["sqlite3 in one unhex", sqlite(`select unhex(${letters(9e6)}, ${letters(9e6)})`), TOO_MUCH],
  [
    "sqlite3 in one json_patch",
    sqlite("select json_patch('{}', json_group_object(value, 1)) from generate_series(1, 200000)"),
    TOO_MUCH,
  ],
  [
    "sqlite3 reading a huge value over and over in one row",
    sqlite(`create table t as select ${letters(2e7)} x; select $(printf 'length(x), %.0s' {1..1500}) 1 from t`),
    { exitCode: 18, stderr: /too big/ },
  ],
  [
    "sqlite3 doubling an expression",
    sqlite(
      'with c0 as (select random() x) $(for i in {1..40}; do echo ",c$i as (select x + x x from c$((i - 1)))"; done)' +
        " select * from c40",
    ),
    STOPPED,
  ],
]);
