// A run's output. All of it is kept, but only its end is drawn, and only now and then, so the page stays quick.
import { signal } from "@preact/signals";
import type { Chunk } from "../../shared/protocol.js";

const MAX_CHARACTERS = 100_000;
const MAX_LINES = 1000;
const DRAW_EVERY_MS = 50;

// biome-ignore lint/suspicious/noControlCharactersInRegex: a terminal's codes start with the escape character.
const TERMINAL_CODES = /\x1b\[[0-?]*[ -/]*[@-~]/g;

interface Tail {
  chunks: Chunk[];
  isCut: boolean;
}

function tailOf(all: Chunk[]): Tail {
  const chunks: Chunk[] = [];
  let characters = MAX_CHARACTERS;
  let lines = MAX_LINES;
  for (const { stream, text: whole } of all.toReversed()) {
    if (characters <= 0 || lines <= 0) return { chunks, isCut: true };
    const kept = whole.slice(-characters).split("\n").slice(-lines);
    const text = kept.join("\n");
    chunks.unshift({ stream, text: text.replace(TERMINAL_CODES, "") });
    if (text.length < whole.length) return { chunks, isCut: true };
    characters -= text.length;
    lines -= Math.max(kept.length - 1, 1);
  }
  return { chunks, isCut: false };
}

export class Output {
  readonly tail = signal<Tail>({ chunks: [], isCut: false });
  private readonly chunks: Chunk[] = [];
  private timer: number | undefined;

  add({ stream, text }: Chunk): void {
    const last = this.chunks.at(-1);
    if (last?.stream === stream) last.text += text;
    else this.chunks.push({ stream, text });
    this.timer ??= setTimeout(() => this.publish(), DRAW_EVERY_MS);
  }

  publish(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.tail.value = tailOf(this.chunks);
  }

  text(): string {
    return this.chunks.map(({ text }) => text).join("");
  }
}
