// Shell commands that print awkward input.

/** One line with no end, of `bytes` times `character`, which may be an escape that `tr` knows. */
export const repeated = (character, bytes) => `head -c ${bytes} /dev/zero | tr '\\0' '${character}'`;

export const SPARSE = "truncate -s 16T sparse";

/** A tree of 30 folders in which each links twice to the next, so that following links finds a billion. */
export const DOUBLING_TREE =
  "mkdir {1..31}; for i in {1..30}; do ln -s ../$((i + 1)) $i/a; ln -s ../$((i + 1)) $i/b; done";
