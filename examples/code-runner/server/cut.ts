// A script chooses how much there is to show, so the page gets only the start of it.
import type { Excerpt, Some } from "../shared/protocol.js";

const MAX_CHARACTERS = 200_000;
const MAX_LINES = 2000;

export function some<Item>(items: Item[], limit = 100): Some<Item> {
  return { items: items.slice(0, limit), total: items.length };
}

export function excerpt(whole: string, limit = MAX_CHARACTERS): Excerpt {
  const text = whole.slice(0, limit).split("\n", MAX_LINES).join("\n");
  return { text, isCut: text.length < whole.length };
}
