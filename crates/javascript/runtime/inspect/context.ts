// The options of `util.inspect`, and the state of one call.

export interface Options {
  showHidden: boolean;
  depth: number | null;
  colors: boolean;
  customInspect: boolean;
  maxArrayLength: number | null;
  maxStringLength: number | null;
  breakLength: number;
  compact: number | boolean;
  sorted: boolean | ((first: string, second: string) => number);
  getters: boolean;
  numericSeparator: boolean;
}

export const defaultOptions: Options = {
  showHidden: false,
  depth: 2,
  colors: false,
  customInspect: true,
  maxArrayLength: 100,
  maxStringLength: 10_000,
  breakLength: 80,
  compact: 3,
  sorted: false,
  getters: false,
  numericSeparator: false,
};

export const colors: Record<string, [on: number, off: number]> = {
  reset: [0, 0],
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  inverse: [7, 27],
  strikethrough: [9, 29],
  gray: [90, 39],
  grey: [90, 39],
};
for (const [index, hue] of ["Black", "Red", "Green", "Yellow", "Blue", "Magenta", "Cyan", "White"].entries()) {
  colors[hue.toLowerCase()] = [30 + index, 39];
  colors[`${hue.toLowerCase()}Bright`] = [90 + index, 39];
  colors[`bg${hue}`] = [40 + index, 49];
  colors[`bg${hue}Bright`] = [100 + index, 49];
}

export const styles: Record<string, string> = {
  special: "cyan",
  number: "yellow",
  bigint: "yellow",
  boolean: "yellow",
  undefined: "grey",
  null: "bold",
  string: "green",
  symbol: "green",
  date: "magenta",
  regexp: "red",
};

export function paint(text: string, color: string): string {
  const codes = colors[color];
  return codes ? `\x1b[${codes[0]}m${text}\x1b[${codes[1]}m` : text;
}

export class Context {
  /** The objects that enclose the one being printed. */
  readonly ancestors: object[] = [];
  /** Objects that contain themselves. Each is known by its place in here. */
  readonly circular: object[] = [];
  indentation = 0;
  /** The level of the object that was opened last. */
  lastLevel = 0;

  constructor(readonly options: Options) {}

  stylize(text: string, style: string): string {
    return this.options.colors ? paint(text, styles[style] ?? "") : text;
  }

  indented<T>(work: () => T, columns = 2): T {
    this.indentation += columns;
    const result = work();
    this.indentation -= columns;
    return result;
  }
}
