// The package `path-browserify`, with Node's errors.
import posix from "path-browserify";
import { absent, checkString } from "../core/errors";

function checked<Args extends unknown[], T>(work: (...args: Args) => T, nameOf: (index: number) => string | undefined) {
  return (...args: Args): T => {
    for (let index = 0; index < Math.max(args.length, work.length && 1); index++) {
      const name = nameOf(index);
      if (name) checkString(name, args[index]);
    }
    return work(...args);
  };
}

const first = (index: number) => (index === 0 ? "path" : undefined);

export const path = {
  resolve: checked(posix.resolve, (index) => `paths[${index}]`),
  join: checked(posix.join, () => "path"),
  relative: checked(posix.relative, (index) => ["from", "to"][index]),
  normalize: checked(posix.normalize, first),
  isAbsolute: checked(posix.isAbsolute, first),
  dirname: checked(posix.dirname, first),
  basename: checked(posix.basename, first),
  extname: checked(posix.extname, first),
  parse: checked(posix.parse, first),
  format: (parts: posix.FormatInputPathObject) => posix.format({ ...parts, ext: parts.ext?.replace(/^(?=[^.])/, ".") }),
  toNamespacedPath: (path: string) => path,
  sep: "/",
  delimiter: ":",
  win32: {
    ...absent("path.win32", "resolve join relative normalize isAbsolute dirname basename extname parse format"),
    sep: "\\",
    delimiter: ";",
  },
};
Object.assign(path, { posix: path });
