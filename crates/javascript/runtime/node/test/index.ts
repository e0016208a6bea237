// `node:test`. Tests run one at a time, in the order in which they were declared.
import { assert } from "../assert";
import { process } from "../process";
import { timers } from "../timers";
import { MockTracker } from "./mock";
import { print, type Result, reportResult, reportTotals } from "./report";

type Body = (context: object, done?: (error?: unknown) => void) => unknown;
type Options = { skip?: unknown; todo?: unknown; timeout?: number };
type HookName = "before" | "after" | "beforeEach" | "afterEach";

const HOOKS: HookName[] = ["before", "after", "beforeEach", "afterEach"];

/** Rejects the body that is running, if the script runs out of things to wait for. */
let cancelRunning: ((reason: Error) => void) | undefined;

async function invoke(body: Body, context: object, timeout?: number): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers();
  const outer = cancelRunning;
  cancelRunning = reject;
  const timer = timeout && timers.setTimeout(() => reject(new Error(`test timed out after ${timeout}ms`)), timeout);
  try {
    if (body.length > 1) body(context, (error) => (error ? reject(error) : resolve(undefined)));
    else Promise.resolve(body(context)).then(resolve, reject);
    return await promise;
  } finally {
    cancelRunning = outer;
    timers.clearTimeout(timer);
  }
}

/** A test, a suite, or the root of them all. */
class Test {
  readonly hooks: Record<HookName, Body[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly depth: number;
  readonly #errors: unknown[] = [];
  readonly #started = Promise.withResolvers<void>();
  /** Settles when the children that have been declared so far have run. */
  #children: Promise<unknown> = this.#started.promise;
  #hasBegunChildren = false;
  #hasFailed = false;

  constructor(
    readonly name: string,
    readonly isSuite: boolean,
    private readonly options: Options,
    private readonly parent?: Test,
  ) {
    this.depth = parent ? parent.depth + 1 : -1;
  }

  add(isSuite: boolean, args: unknown[], forced?: Options): Promise<unknown> {
    const body = args.find((argument) => typeof argument === "function") as Body | undefined;
    const name = args.find((argument) => typeof argument === "string") ?? (body?.name || "<anonymous>");
    const options = { ...(args.find((argument) => typeof argument === "object") as Options), ...forced };
    const child = new Test(name, isSuite, options, this);
    // A suite's body runs at once, and only declares its children.
    const declared = isSuite && body && !options.skip ? within(child, () => child.#attempt([body], {})) : undefined;
    this.#children = Promise.all([this.#children, declared])
      .then(() => this.#beginChildren())
      .then(() => child.#run(isSuite ? undefined : body));
    return this.#children;
  }

  async #beginChildren(): Promise<void> {
    if (!this.#hasBegunChildren && this.parent) print(this.depth, `▶ ${this.name}`);
    this.#hasBegunChildren = true;
    await this.#attempt(this.hooks.before.splice(0), {});
  }

  async #attempt(bodies: Body[], context: object): Promise<void> {
    try {
      for (const body of bodies) await invoke(body, context, this.options.timeout);
    } catch (error) {
      this.#errors.push(error);
    }
  }

  #inherited(hook: HookName): Body[] {
    if (!this.parent) return [];
    const [outer, own] = [this.parent.#inherited(hook), this.parent.hooks[hook]];
    return hook === "beforeEach" ? [...outer, ...own] : [...own, ...outer];
  }

  #context(mock: MockTracker): object {
    return {
      ...Object.fromEntries(HOOKS.map((hook) => [hook, (body: Body) => this.hooks[hook].push(body)])),
      ...{ name: this.name, assert, mock },
      test: (...args: unknown[]) => this.add(false, args),
      skip: () => Object.assign(this.options, { skip: true }),
      todo: () => Object.assign(this.options, { todo: true }),
      diagnostic: (message: string) => print(this.depth, `ℹ ${message}`),
    };
  }

  async #run(body?: Body): Promise<void> {
    const mock = new MockTracker();
    const context = this.#context(mock);
    const runs = body && !this.options.skip;
    this.start();
    if (runs) await within(this, () => this.#attempt([...this.#inherited("beforeEach"), body], context));
    await this.finish();
    if (runs) await this.#attempt(this.#inherited("afterEach"), context);
    mock.restoreAll();
    const result = this.#result();
    if (result === "fail" && this.parent) this.parent.#hasFailed = true;
    reportResult(this, result, this.#errors);
  }

  #result(): Result {
    if (this.options.skip || this.options.todo) return this.options.skip ? "skipped" : "todo";
    return this.#hasFailed || this.#errors.length > 0 ? "fail" : "pass";
  }

  start(): void {
    this.#started.resolve();
  }

  async finish(): Promise<void> {
    await this.#children;
    await this.#attempt(this.hooks.after.splice(0), {});
    if (!this.parent && this.#errors.length > 0)
      reportResult({ name: "hooks", depth: 0, isSuite: true }, "fail", this.#errors);
  }

  /** The root ends the run once nothing else keeps the script alive. */
  static onIdle = (): void => {
    if (cancelRunning) {
      cancelRunning(new Error("Promise resolution is still pending but the event loop has already resolved"));
      timers.setImmediate(() => {});
      return;
    }
    process.removeListener("beforeExit", Test.onIdle);
    root.finish().then(reportTotals);
  };
}

const root = new Test("", true, {});
let current = root;
let hasBegun = false;

function within<T>(test: Test, work: () => T): T {
  const outer = current;
  current = test;
  try {
    return work();
  } finally {
    current = outer;
  }
}

function declarer(isSuite: boolean) {
  const declare =
    (forced?: Options) =>
    (...args: unknown[]) => {
      if (!hasBegun) process.on("beforeExit", Test.onIdle);
      hasBegun = true;
      root.start();
      const ending = current.add(isSuite, args, forced);
      // A suite's children run only after its body, which must not wait for them.
      return current.isSuite && current !== root ? Promise.resolve() : ending;
    };
  return Object.assign(declare(), { skip: declare({ skip: true }), todo: declare({ todo: true }), only: declare() });
}

export const [test, describe] = [declarer(false), declarer(true)];
Object.assign(test, { test, it: test, describe, suite: describe, mock: new MockTracker() });
for (const hook of HOOKS) Reflect.set(test, hook, (body: Body) => void current.hooks[hook].push(body));

/** Declares a file's tests in a suite of their own, so that its hooks stay its own. */
export function describeFile(name: string, load: () => Promise<unknown>): Promise<unknown> {
  return describe(name, async () => {
    const suite = current;
    // A module loads later than `within` lasts, so the suite is made current again once that has returned.
    await undefined;
    current = suite;
    await load().finally(() => {
      current = root;
    });
  });
}
