// Remembers each proxy's target, so that printing one springs none of its traps.
import { defineHidden } from "./objects";

export const proxyTargets = new WeakMap<object, object>();

export function installProxyTracking(): void {
  const tracked = new Proxy(Proxy, {
    construct(native, [target, handler]) {
      const proxy = new native(target, handler);
      proxyTargets.set(proxy, proxyTargets.get(target) ?? target);
      return proxy;
    },
  });
  defineHidden(globalThis, { Proxy: tracked });
}
