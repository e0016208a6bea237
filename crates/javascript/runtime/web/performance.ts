import { now } from "../core/clock";

interface Entry {
  name: string;
  entryType: "mark" | "measure";
  startTime: number;
  duration: number;
}

let entries: Entry[] = [];

function record(entry: Entry): Entry {
  entries.push(entry);
  return entry;
}

function timeOf(mark: string | number): number {
  if (typeof mark === "number") return mark;
  const found = entries.findLast(({ name, entryType }) => entryType === "mark" && name === mark);
  if (!found) throw new DOMException(`The "${mark}" performance mark has not been set`, "SyntaxError");
  return found.startTime;
}

function clear(type: string, wanted?: string): void {
  entries = entries.filter(({ name, entryType }) => entryType !== type || (wanted !== undefined && name !== wanted));
}

export const performance = {
  now,
  get timeOrigin() {
    return Math.round(Date.now() - now());
  },
  mark: (name: string) => record({ name, entryType: "mark", startTime: now(), duration: 0 }),
  measure(name: string, from?: string | { start?: string | number; end?: string | number }, to?: string) {
    const { start = 0, end = now() } = typeof from === "object" ? from : { start: from, end: to };
    return record({ name, entryType: "measure", startTime: timeOf(start), duration: timeOf(end) - timeOf(start) });
  },
  getEntries: () => [...entries],
  getEntriesByName: (wanted: string) => entries.filter(({ name }) => name === wanted),
  getEntriesByType: (type: string) => entries.filter(({ entryType }) => entryType === type),
  clearMarks: (name?: string) => clear("mark", name),
  clearMeasures: (name?: string) => clear("measure", name),
};
