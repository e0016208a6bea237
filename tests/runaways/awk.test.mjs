// Runaways in awk's strings, arrays, fields, recursion and streams.
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, TOO_DEEP, testRunaways } from "./support.mjs";

/** Sets `s` to `piece`, doubled `times` times. */
const doubled = (piece, times) => `s = "${piece}"; for (i = 0; i < ${times}; i++) s = s s;`;

const programs = [
  ["changing the case of a huge string", `${doubled("é", 24)} while (1) toupper(s)`, STOPPED],
  ["counting a huge string of invalid bytes", `${doubled("\\377", 25)} while (1) index(s "x", "x")`, STOPPED],
  ["splitting into millions", `${doubled("a", 24)} split(s, parts, "")`, OUT_OF_MEMORY],
  ["a record of millions of fields", `${doubled("a ", 24)} $0 = s; print NF`, OUT_OF_MEMORY],
  ["a huge separator between many fields", `${doubled("a", 20)} OFS = s; NF = 99999; print`, OUT_OF_MEMORY],
  ["a huge separator between subscripts", `${doubled("a", 24)} SUBSEP = s; a[1,2,3,4,5,6,7,8,9]`, OUT_OF_MEMORY],
  ["a replacement that repeats its match", `${doubled("&", 16)} sub(/.*/, s, s)`, OUT_OF_MEMORY],
  [
    "a huge string in a message",
    `${doubled("\\377", 23)} printf s "%d"`,
    { exitCode: 2, stderr: /not enough arguments/ },
  ],
  ["a huge regex", `${doubled("\\377", 25)} "" ~ s`, { exitCode: 2, stderr: /too big/ }],
  ["large regexes without end", `${doubled("(a|b)", 14)} while (1) "" ~ (s n++)`, STOPPED],
  ["elements without end", "while (1) a[n += 2]", OUT_OF_MEMORY],
  ["open files without end", `${doubled("a", 14)} while (1) printf s > ("f" n++)`, STOPPED],
  [
    "commands without end",
    'while (1) print | ("cat #" n++)',
    { exitCode: 2, stderr: /Resource temporarily unavailable/ },
  ],
  ["a command that prints without end", 'while ("yes" | getline);', TIMED_OUT],
  ["arrays nested without end", "f(a) } function f(a) { a[1][1]; f(a[1])", TOO_DEEP],
];

testRunaways(programs.map(([name, program, expected]) => [name, `awk 'BEGIN { ${program} }'`, expected]));
