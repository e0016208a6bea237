// The timers that are waiting, in a binary heap.
import { now } from "./clock";

/**
 * QuickJS is far slower than V8, and shares its thread. So that this does not reorder timers, the time that a script
 * spends counts towards their order only beyond this much. It always counts towards how long they wait.
 */
const SLACK_MS = 30;

export interface Timer {
  readonly run: () => void;
  readonly dueAt: number;
  readonly rank: number;
  readonly serial: number;
  isCancelled: boolean;
}

const heap: Timer[] = [];
let serial = 0;
/** What the time would be if running code took none. */
let idealTime = 0;

function precedes(first: Timer, second: Timer): boolean {
  return first.rank === second.rank ? first.serial < second.serial : first.rank < second.rank;
}

export function addTimer(delay: number, run: () => void): Timer {
  const time = now();
  if (heap.length === 0 || time - idealTime > SLACK_MS) idealTime = time;
  const timer = { run, dueAt: time + delay, rank: idealTime + delay, serial: serial++, isCancelled: false };
  let index = heap.length;
  for (let parent = heap[(index - 1) >> 1]; parent && precedes(timer, parent); parent = heap[(index - 1) >> 1]) {
    heap[index] = parent;
    index = (index - 1) >> 1;
  }
  heap[index] = timer;
  return timer;
}

function removeFirst(): void {
  const last = heap.pop();
  if (!last || heap.length === 0) return;
  let index = 0;
  for (let left = heap[1]; left; left = heap[2 * index + 1]) {
    const right = heap[2 * index + 2];
    const child = right && precedes(right, left) ? right : left;
    if (!precedes(child, last)) break;
    heap[index] = child;
    index = 2 * index + (child === left ? 1 : 2);
  }
  heap[index] = last;
}

export function nextTimer(): Timer | undefined {
  while (heap[0]?.isCancelled) removeFirst();
  return heap[0];
}

export function takeTimerDueBy(time: number): Timer | undefined {
  const timer = nextTimer();
  if (!timer || timer.dueAt > time) return undefined;
  removeFirst();
  idealTime = Math.max(idealTime, timer.rank);
  return timer;
}
