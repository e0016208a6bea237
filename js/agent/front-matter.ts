// Reads a skill's description. Only that one scalar of the YAML matters, so the rest may hold anything.

const OPENING = /^---[ \t]*$/;
const CLOSING = /^(---|\.\.\.)[ \t]*$/;
const DESCRIPTION = /^(?:description|"description"|'description')[ \t]*:/;
const ESCAPES: Record<string, string> = { n: " ", r: " ", t: " ", _: " ", N: " ", L: " ", P: " ", "\n": "" };

export interface SkillDocument {
  /** On one line. Without one in the front matter, it is the first paragraph. */
  description: string;
  body: string;
  hasUnclosedFrontMatter: boolean;
}

export function parseSkill(text: string): SkillDocument {
  const lines = text.trimStart().split(/\r\n?|\n/);
  const isOpened = OPENING.test(lines[0] ?? "");
  const end = isOpened ? lines.findIndex((line, index) => index > 0 && CLOSING.test(line)) : -1;
  const body = lines.slice(end + 1).join("\n");
  const description = descriptionIn(lines.slice(0, Math.max(end, 0))).trim() || firstParagraph(body);
  return {
    description: description.replace(/\s+/g, " ").trim(),
    body: body.trim(),
    hasUnclosedFrontMatter: isOpened && end < 0,
  };
}

function descriptionIn(frontMatter: string[]): string {
  const start = frontMatter.findIndex((line) => DESCRIPTION.test(line));
  if (start < 0) return "";
  const [first = "", ...later] = frontMatter.slice(start);
  const nextKey = later.findIndex((line) => /^\S/.test(line));
  const own = nextKey < 0 ? later : later.slice(0, nextKey);
  const head = first.replace(DESCRIPTION, "").trim();
  // Folded and literal blocks differ only in their line breaks, which are not kept.
  if (/^[>|][-+\d]{0,2}(\s+#.*)?$/.test(head)) return own.join("\n");
  return quoted([head, ...later].join("\n").trim()) ?? [head, ...own].map(withoutComment).join("\n");
}

/** The quoted scalar that `text` starts with, unless more follows on its line, as in `"Quick" notes`. */
function quoted(text: string): string | undefined {
  const single = /^'((?:[^']|'')*)'[ \t]*(?:#|\n|$)/.exec(text)?.[1];
  const double = /^"((?:[^"\\]|\\.)*)"[ \t]*(?:#|\n|$)/s.exec(text)?.[1];
  const sequence = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4}|.)(?:(?<=\n)[ \t]*)?/gs;
  return single?.replaceAll("''", "'") ?? double?.replace(sequence, (_, code: string) => unescaped(code));
}

function unescaped(code: string): string {
  const isNumber = /^[xuU]./.test(code);
  return isNumber ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code);
}

function withoutComment(line: string): string {
  return line.replace(/(^|\s)#.*/, "");
}

function firstParagraph(body: string): string {
  const prose = body.replace(/^(#.*|---)$/gm, "").trim();
  return prose.split(/\n\s*\n/, 1)[0] ?? "";
}
