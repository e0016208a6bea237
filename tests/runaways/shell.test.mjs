// Runaways in the shell's parser, expansions and builtins, and in the commands that run others.
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, TOO_DEEP, testRunaways } from "./support.mjs";

/** Sets `name` to `piece`, doubled `times` times: 20 makes a mebibyte of each byte. */
const doubled = (name, piece, times) => `${name}=${piece}; for _ in {1..${times}}; do ${name}+=$${name}; done;`;
const forEver = (command) => `while :; do ${command}; done`;

const INVALID_BYTES = doubled("x", "$'\\xff'", 25);
const ACCENTS = doubled("x", "é", 24);
const LONG = { ...STOPPED, timeoutMs: 600 };

testRunaways([
  ["a DEBUG trap that loops", `trap '${forEver(":")}' DEBUG; :`, TIMED_OUT],
  ["an EXIT trap that loops", `trap '${forEver(":")}' EXIT; ${forEver(":")}`, TIMED_OUT],
  ["a trap that raises its own signal", "trap 'kill -USR1 $$' USR1; kill -USR1 $$; while :; do :; done", TIMED_OUT],
  ["a pattern that backtracks", `${doubled("x", "a", 14)} ${forEver("[[ $x == *(*(a|aa)a)b ]]")}`, STOPPED],
  [
    "a length taken a million times in one word",
    `${ACCENTS} ${doubled("w", "'${#1}'", 16)} set -- "$x"; eval ": $w"`,
    LONG,
  ],
  ["changing the case of a huge string", `${ACCENTS} ${forEver(": ${x^^}")}`, LONG],
  ["a huge pattern", `${doubled("x", "'[[:'", 22)} [[ a == $x ]]`, OUT_OF_MEMORY],
  ["quoting a huge string", `${INVALID_BYTES} ${forEver(': "${x@Q}"')}`, STOPPED],
  ["listing a huge string", `${INVALID_BYTES} declare -p x`, OUT_OF_MEMORY],
  ["tracing a huge string", `${INVALID_BYTES} set -x; : "$x"`, OUT_OF_MEMORY],
  ["a huge string in a message", `${doubled("x", "$'\\xff'", 23)} echo $((x))`, { exitCode: 1, stderr: /\.\.\.\n$/ }],
  ["a huge argument", `${INVALID_BYTES} ls "$x"`, { exitCode: 126, stderr: /Argument list too long/ }],
  ["a huge IFS on a huge string", `${doubled("x", "a", 22)} ${doubled("IFS", "b", 22)} ${forEver(": $x")}`, LONG],
  ["reading millions of fields", `${doubled("x", "'a '", 24)} read -a fields <<< "$x"`, OUT_OF_MEMORY],
  ["reading millions of escapes", `${doubled("x", "'\\a'", 24)} read line <<< "$x"`, OUT_OF_MEMORY],
  ["millions of option letters", `${doubled("x", "r", 25)} read "-$x"`, OUT_OF_MEMORY],
  ["millions of words to complete", `${doubled("x", "'a '", 23)} compgen -W "$x"`, OUT_OF_MEMORY],
  ["millions of tildes", `${doubled("x", "':~'", 23)} eval "y=$x"`, OUT_OF_MEMORY],
  ["millions of lines in a here-document", `${doubled("x", "$'\\n'", 24)} ${forEver('eval ": <<END$x"')}`, LONG],
  [
    "a long word at each of 300 levels",
    `${doubled("x", "a", 22)} for _ in {1..300}; do x="\\$(: $x)"; done; eval ": $x"`,
    OUT_OF_MEMORY,
  ],
  [
    "a prompt that repeats a long name",
    `${doubled("x", "a", 21)} bash -c '${doubled("p", '"\\\\s"', 12)} : "\${p@P}"' "$x"`,
    OUT_OF_MEMORY,
  ],
  [
    "a long name in each of many frames",
    `${doubled("f", "f", 18)} eval "$f() { ((n++ < 5000)) && \\$f || : \\\${FUNCNAME[@]}; }"; $f`,
    OUT_OF_MEMORY,
  ],
  [
    "a regex whose groups each match it all",
    `${doubled("x", "a", 23)} ${doubled("o", "'('", 6)} r=$o.*\${o//\\(/)}; [[ $x =~ $r ]]`,
    OUT_OF_MEMORY,
  ],
  ["a glob that ends in a huge name", `mkdir d{1..200}; ${doubled("x", "a", 22)} : */$x/*`, OUT_OF_MEMORY],
  ["a glob through a loop of links", `ln -s . a; ln -s . b; ln -s . c; : ${"*/".repeat(30)}*`, STOPPED],
  ["an array of millions", `${forEver("a+=({1..100000})")}`, OUT_OF_MEMORY],
  ["an associative array without end", `declare -A m; printf -v k %999s; ${forEver("m[$k$((i++))]=")}`, OUT_OF_MEMORY],
  ["lines without end in an array", "yes | mapfile lines", OUT_OF_MEMORY],
  [
    "a substitution of a huge file",
    "head -c 200M /dev/zero | tr '\\0' a > big; x=$(cat big big big big)",
    OUT_OF_MEMORY,
  ],
  ["a here-document that doubles", `x=a; while :; do x=$(cat <<END\n$x$x\nEND\n); done`, OUT_OF_MEMORY],
  ["a function that substitutes itself", "f() { echo $(f); }; f", TOO_DEEP],
  [
    "a file that sources itself",
    "echo '. ./self' > self; . ./self",
    { exitCode: [1, 137], stderr: /nesting level|too deep|out of memory/ },
  ],
  ["a prompt that expands itself", "p='${p@P}'; : ${p@P}", TOO_DEEP],
  ["a subscript that names itself", "declare -n r='a[r]'; : $r", TOO_DEEP],
  ["a variable that evaluates itself", "x=x+1; echo $((x))", { exitCode: 1, stderr: /recursion level exceeded/ }],
  ["a shell that starts itself", `export s='bash -c "$s"'; bash -c "$s"`, TOO_DEEP],
  ["a chain of env", "env $(yes env | head -100000) true", TOO_DEEP],
  ["a chain of command", "$(yes command | head -100000) true", TOO_DEEP],
  [
    "a chain of timeout",
    "$(yes timeout 9 | head -2000) true",
    { exitCode: 125, stderr: /fork: Resource temporarily unavailable/ },
  ],
  [
    "a chain of xargs",
    "$(yes xargs | head -2000) true",
    { exitCode: 123, stderr: /fork: Resource temporarily unavailable/ },
  ],
  ["an env that splits itself", "export s='-S${s}'; env -S'${s}'", STOPPED],
  [
    "a pipeline of thousands",
    `${doubled("p", "'cat | '", 11)} eval "sleep 0.1 | $p cat"`,
    { exitCode: 254, stderr: /fork: Resource temporarily unavailable/ },
  ],
  [
    "descriptors without end",
    "while exec {fd}< /dev/null; do :; done; false",
    { exitCode: 1, stderr: /Too many open files/ },
  ],
]);
