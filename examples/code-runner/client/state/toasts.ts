import { signal } from "@preact/signals";
import { failureOf } from "../api.js";

const SHOWN_MS = 4000;
const MAX_TOASTS = 3;

export interface Toast {
  id: number;
  tone: "good" | "bad";
  text: string;
}

export const toasts = signal<Toast[]>([]);
let lastId = 0;

export function dismiss(id: number): void {
  toasts.value = toasts.value.filter((toast) => toast.id !== id);
}

/** Bad news stays until it is dismissed. */
export function notify(text: string, tone: Toast["tone"] = "good"): void {
  const id = ++lastId;
  toasts.value = [...toasts.value, { id, tone, text }].slice(-MAX_TOASTS);
  if (tone === "good") setTimeout(() => dismiss(id), SHOWN_MS);
}

export function report(error: unknown): void {
  notify(failureOf(error).message, "bad");
}
