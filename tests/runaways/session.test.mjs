// Runaways that span a call's tasks, or a session's calls.
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, testRunaways } from "./support.mjs";

const NOT_KEPT = { exitCode: 137, stderr: /a session may keep 64 MiB/, calls: 100 };
const NO_SPACE = { exitCode: 1, stderr: /No space left on device/ };

testRunaways([
  ["a variable more with each call", 'printf -v "v$CALL" "%9000000s" ""', NOT_KEPT],
  ["an exported variable more with each call", 'printf -v "v$CALL" "%9000000s" ""; export "v$CALL"', NOT_KEPT],
  [
    "an array that grows with each call",
    'printf -v line "%90000s" ""; for i in {1..100}; do a+=("$i$line"); done',
    { ...OUT_OF_MEMORY, calls: 100 },
  ],
  ["a function more with each call", 'printf -v text "%3000000s" ""; eval "f$CALL() { echo \'$text\'; }"', NOT_KEPT],
  ["a file more in /tmp with each call", "head -c 20M /dev/zero > /tmp/$CALL", { ...NO_SPACE, calls: 100 }],
  [
    "all that a session can keep, and then all that a call can take",
    'case $CALL in 0) yes > /tmp/full;; 1) printf -v kept "%30000000s" "";; 2) a=$kept; while :; do a=$a$a; done; esac; :',
    { ...OUT_OF_MEMORY, calls: 3 },
  ],
  [
    "hundreds of jobs that each recurse",
    "f() { (($1)) && f $(($1 - 1)); sleep 9; }; for i in {1..400}; do f 400 & done; wait",
    STOPPED,
  ],
  ["hundreds of jobs that each spin", "for i in {1..400}; do while :; do :; done & done; wait", TIMED_OUT],
  ["output without end", "yes; :", TIMED_OUT],
  ["errors without end", "while :; do cd /none; done", TIMED_OUT],
  ["new files without end", "i=0; while :; do : > $((i++)); done", TIMED_OUT],
]);
