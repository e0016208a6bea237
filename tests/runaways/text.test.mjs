import { repeated, SPARSE } from "./inputs.mjs";
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, TOO_DEEP, testRunaways } from "./support.mjs";

const TOO_BIG = { exitCode: 2, stderr: /Regular expression too big/ };

testRunaways([
  ["a regex of nested counts", "grep -E '((a{99}b){999}c){999}' /dev/null", TOO_BIG],
  ["a regex of nested groups", `${repeated("(", 100_000)} | grep -Ef - /dev/null`, TOO_BIG],
  [
    "a list of regexes that each expand",
    `{ yes '(a+b*){30000}' | head -60; ${repeated("a", 4_000_000)} | fold -w 1000; } | grep -Ef - /dev/null`,
    STOPPED,
  ],
  ["a list of empty regexes", `${repeated("\\n", 30_000_000)} | rg -f - /dev/null`, OUT_OF_MEMORY],
  ["back-references", `${repeated("a", 300)} | grep -E '(a*)*(a*)*\\1\\2[bc]'`, TIMED_OUT],
  [
    "lookaheads that each read far",
    `${repeated("a", 4_000_000)} | grep -P "^(a{60000})$(printf '(?=(?:\\\\1){60})%.0s' {1..1000}).*?\\\\d"; sleep 9`,
    TIMED_OUT,
  ],
  ["a regex that calls itself", "echo a | grep -P '(?R)'", TOO_DEEP],
  ["a choice for each byte of a huge line", `${repeated("a", 20_000_000)} | sed -E 's/(a|ab|a)*$/x/'`, OUT_OF_MEMORY],
  ["grep on an endless line", "grep -a x /dev/zero", OUT_OF_MEMORY],
  ["grep keeping endless context", "yes | grep -B 999999999 x", OUT_OF_MEMORY],
  ["grep on a sparse file", `${SPARSE}; grep -c x sparse`, TIMED_OUT],
  ["sed in a loop", "echo | sed ':a;ba'", TIMED_OUT],
  ["sed doubling its hold space", "echo a | sed ':a;h;G;ba'", OUT_OF_MEMORY],
  ["sed doubling by substitution", "echo a | sed ':a;s/.*/&&/;ta'", OUT_OF_MEMORY],
  ["sed queueing text", "echo | sed -e :a -e 'a x' -e ba", OUT_OF_MEMORY],
  ["sed holding all its input", 'yes "$(seq -s , 1000)" | sed -n H', OUT_OF_MEMORY],
  ["sed running itself", "echo 'e sed -f s s' > s; sed -f s s", { ...STOPPED, exitCode: [0, 124, 137], stderr: /./ }],
  ["sort of endless lines", 'yes "$(seq -s , 100)" | sort', OUT_OF_MEMORY],
  ["sort of endless duplicates", "yes | sort -u", TIMED_OUT],
  ["sort of an endless line", "sort /dev/zero", OUT_OF_MEMORY],
  ["tac of a sparse file", `${SPARSE}; tac sparse`, OUT_OF_MEMORY],
  ["tail of a sparse file", `${SPARSE}; tail -n 1 sparse`, TIMED_OUT],
  ["uniq of an endless line", "uniq /dev/zero", OUT_OF_MEMORY],
  ["join of every line with every other", "yes a | head -200000 > f; join f f > /dev/null", TIMED_OUT],
  ["seq with a huge precision", "seq -f %.999999999f 1", OUT_OF_MEMORY],
  ["tr with a huge repeat", "tr '[a*99999999999999]' b < /dev/null", TIMED_OUT],
  ["fold with a huge width", "fold -w 99999999999 /dev/zero", STOPPED],
  ["pr with a huge page", "yes | pr -2 -l 2000000000", OUT_OF_MEMORY],
  ["column with endless fields", `${repeated(",", 20_000_000)} | column -t -s ,`, OUT_OF_MEMORY],
  [
    "a message that quotes a huge input",
    `${repeated("\\377", 60_000_000)} | factor`,
    { exitCode: 1, stderr: /factor/ },
  ],
]);
