// Numbers and names, as people read them.
import { type Language, WORKSPACE } from "../shared/protocol.js";

export const LANGUAGE_NAMES: Record<Language, string> = { bash: "Bash", javascript: "JavaScript", python: "Python" };

export function formatBytes(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${units[power]}`;
}

export function formatDuration(ms: number): string {
  if (ms < 1) return "<1 ms";
  return ms < 1000 ? `${Math.round(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function formatTime(time: number): string {
  const date = new Date(time);
  const isToday = date.toDateString() === new Date().toDateString();
  return date.toLocaleString(undefined, isToday ? { timeStyle: "short" } : { month: "short", day: "numeric" });
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}

/** Spells out line breaks and marks that reverse text, with which one name could pass for another. */
export function visible(name: string): string {
  const spell = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return name.replace(/[\p{Control}\p{Bidi_Control}]/gu, spell);
}

export function shortPath(path: string): string {
  return visible(path.startsWith(`${WORKSPACE}/`) ? path.slice(WORKSPACE.length + 1) : path);
}

export function parentOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/"));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
