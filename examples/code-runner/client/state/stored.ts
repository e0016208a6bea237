import { type Signal, signal } from "@preact/signals";

/** Storage may be off or full. The page then works all the same, and forgets. */
function tryStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** A text that outlives the page. With `allowed`, anything else that is found is dropped. */
export function stored<Text extends string>(key: string, initial: Text, allowed?: readonly Text[]): Signal<Text> {
  const name = `code-runner:${key}`;
  const found = tryStorage((storage) => storage.getItem(name) as Text | null) ?? initial;
  const text = signal(allowed && !allowed.includes(found) ? initial : found);
  text.subscribe((value) =>
    tryStorage((storage) => (value === initial ? storage.removeItem(name) : storage.setItem(name, value))),
  );
  return text;
}
