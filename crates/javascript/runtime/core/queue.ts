/** First in, first out. An array's own `shift` moves every element in QuickJS. */
export class Queue<T> {
  #back: T[] = [];
  /** In reverse. */
  #front: T[] = [];

  push(item: T): void {
    this.#back.push(item);
  }

  shift(): T | undefined {
    if (this.#front.length === 0) [this.#front, this.#back] = [this.#back.reverse(), this.#front];
    return this.#front.pop();
  }
}
