// How many columns of a terminal text takes.

// biome-ignore lint/suspicious/noControlCharactersInRegex: it is there to find them
const ESCAPE_SEQUENCE = /\x1b(?:\[[\d;?]*[A-Za-z]|\][^\x07\x1b]*(?:\x07|\x1b\\))/g;
const ZERO_WIDTH = /[\p{Cc}\p{Cf}\p{Me}\p{Mn}]/gu;
const DOUBLE_WIDTH =
  /[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\u303e\u3041-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff01-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]/gu;

export function stripEscapes(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, "");
}

export function widthOf(text: string): number {
  if (!/[^ -~]/.test(text)) return text.length;
  return [...stripEscapes(text).normalize().replace(ZERO_WIDTH, "").replace(DOUBLE_WIDTH, "  ")].length;
}
