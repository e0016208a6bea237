import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { Remote } from "../state/remote.js";

const NEAR_END_PIXELS = 40;

/** Loads something once, when the component appears. */
export function useRemote<Value>(fetch: () => Promise<Value>): Remote<Value> {
  const remote = useMemo(() => new Remote(fetch), []);
  useEffect(() => void remote.load(), [remote]);
  return remote;
}

/** Props that keep an element scrolled to its end as it grows, unless the user has scrolled up. */
export function useFollowEnd() {
  const ref = useRef<HTMLDivElement>(null);
  const isFollowing = useRef(true);
  useLayoutEffect(() => {
    if (isFollowing.current) ref.current?.scrollTo({ top: ref.current.scrollHeight });
  });
  function onScroll() {
    if (!ref.current) return;
    const { scrollHeight, scrollTop, clientHeight } = ref.current;
    isFollowing.current = scrollHeight - scrollTop - clientHeight < NEAR_END_PIXELS;
  }
  return { ref, onScroll };
}
