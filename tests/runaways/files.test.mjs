import { DOUBLING_TREE, repeated, SPARSE } from "./inputs.mjs";
import { OUT_OF_MEMORY, STOPPED, TIMED_OUT, testRunaways } from "./support.mjs";

const FULL = { exitCode: [1, 2], stderr: /No space left on device/ };
const SMALL_VOLUME = { limits: { volumeBytes: 8 << 20 } };
const ZEROS = "head -c 20000000 /dev/zero";
/** Members may follow one another, so this unpacks to 2 GB. */
const GZIP_BOMB = `${ZEROS} | gzip > one; for i in {1..100}; do cat one; done > bomb.gz`;

testRunaways([
  ["find through doubling links", `${DOUBLING_TREE}; find -L 1 -false`, TIMED_OUT],
  ["du through doubling links", `${DOUBLING_TREE}; du -slL 1`, TIMED_OUT],
  ["cp through doubling links", `${DOUBLING_TREE}; cp -rL 1 copy`, TIMED_OUT],
  ["tar through doubling links", `${DOUBLING_TREE}; tar chf - 1 > /dev/null`, TIMED_OUT],
  ["grep through doubling links", `${DOUBLING_TREE}; grep -R x 1`, TIMED_OUT],
  ["tree through doubling links", `${DOUBLING_TREE}; while :; do tree -l 1; done > /dev/null`, STOPPED],
  [
    "a tree deeper than a path may be",
    "mkdir -p $(printf 'folder/%.0s' {1..5000})",
    { exitCode: 1, stderr: /File name too long/ },
  ],
  ["split into endless files", "split -b 1 /dev/zero", TIMED_OUT],
  ["dd filling /tmp", "dd if=/dev/zero of=/tmp/f bs=1M", FULL],
  ["a checksum of a sparse file", `${SPARSE}; sha256sum sparse`, TIMED_OUT],
  ["an archive of a sparse file", `${SPARSE}; tar czf a.tgz sparse`, TIMED_OUT],
  ["a zip of a sparse file", `${SPARSE}; zip -q a.zip sparse`, TIMED_OUT],
  ["a gzip bomb into a file", `${GZIP_BOMB}; gunzip bomb.gz`, { ...FULL, sandbox: SMALL_VOLUME }],
  ["a gzip bomb into /tmp", `${GZIP_BOMB}; zcat bomb.gz > /tmp/f`, FULL],
  ["a gzip bomb into sort", `${GZIP_BOMB}; zcat bomb.gz | sort`, OUT_OF_MEMORY],
  ["a tar bomb", "truncate -s 20M f; tar czf bomb.tgz f; tar xzf bomb.tgz", { ...FULL, sandbox: SMALL_VOLUME }],
  [
    "a zip bomb",
    "truncate -s 20M f; zip -q bomb.zip f; unzip -qo bomb.zip",
    { exitCode: [1, 2, 50], stderr: /No space left on device|disk full/, sandbox: SMALL_VOLUME },
  ],
  ["diff of sparse files", `${SPARSE}; cp sparse copy; diff sparse copy`, TIMED_OUT],
  ["diff of a sparse file as text", `${SPARSE}; touch empty; diff -a sparse empty`, OUT_OF_MEMORY],
  ["diff of shuffled lines", "seq 150000 > a; shuf a > b; diff -d a b", TIMED_OUT],
  ["diff spelling out huge tabs", `${repeated("\\t", 30_000_000)} > a; echo > b; diff -E a b`, OUT_OF_MEMORY],
  [
    "patch with endless fuzz",
    "echo x > f; { echo '@@ -1,100001 +1,100000 @@'; yes ' a' | head -100000; echo -b; } | patch -F 999999 f",
    TIMED_OUT,
  ],
]);
