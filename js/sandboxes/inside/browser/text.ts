// Keeps what a page says within the room of a reply.

/** Chinese and Japanese have no spaces. */
const BETWEEN_WORDS = /[\s?&\u3000-\u9fff]/;

/** Cuts between words, since the host could not recognise half of a secret. */
export function clip(text: string, most: number): string {
  if (text.length <= most) return text;
  let end = most;
  while (end > 0 && !BETWEEN_WORDS.test(text.charAt(end))) end--;
  return `${text.slice(0, end)}[...]`;
}

/** As many of the first items as fit. */
export function firstThatFit<T>(items: T[], room: number): T[] {
  let left = room;
  const end = items.findIndex((item) => {
    left -= JSON.stringify(item).length;
    return left < 0;
  });
  return end < 0 ? items : items.slice(0, end);
}

/** The lines from `offset`, counted from 1, and how to get the rest. */
export function pageOfLines(text: string, offset: number, room: number): string {
  const lines = text.split("\n").slice(offset - 1);
  const shown = firstThatFit(
    lines.map((line) => clip(line, room / 2)),
    room,
  );
  const left = lines.length - shown.length;
  const more = `[${left} more lines. Call browser_snapshot with offset ${offset + shown.length} for them.]`;
  return [...shown, ...(left > 0 ? [more] : [])].join("\n");
}
