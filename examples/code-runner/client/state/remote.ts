import { batch, signal } from "@preact/signals";
import type { Failure } from "../../shared/protocol.js";
import { failureOf } from "../api.js";

/** Something that the server has. It keeps its last value while it loads again. */
export class Remote<Value> {
  readonly data = signal<Value>();
  readonly failure = signal<Failure>();
  private latest = 0;

  constructor(private readonly fetch: () => Promise<Value>) {}

  /** Only the answer to the latest request counts, since a slow, older one may come after it. */
  readonly load = async (): Promise<void> => {
    const request = ++this.latest;
    const outcome = await this.fetch().then(
      (data) => ({ data, failure: undefined }),
      (error) => ({ data: this.data.peek(), failure: failureOf(error) }),
    );
    if (request !== this.latest) return;
    batch(() => {
      this.data.value = outcome.data;
      this.failure.value = outcome.failure;
    });
  };
}
