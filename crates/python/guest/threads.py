"""Threads, in an interpreter that has only one.

A started thread runs when another waits, or at exit, and then runs to its end. If it waits too, the next one runs on
top of it. That serves code that fans work out and gathers it. Threads that must take turns get a RuntimeError.
"""

import asyncio
import collections
import contextvars
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor

from .host import provide

waiting_to_run = collections.deque()
unfinished = []
running = [threading.main_thread()]


def run_next():
    thread = waiting_to_run.popleft()
    running.append(thread)
    try:
        contextvars.Context().run(thread.run)
    except BaseException:
        thread._invoke_excepthook(thread)
    finally:
        unfinished.remove(running.pop())


def run_until(is_over, timeout):
    """Says whether the wait ended before the timeout."""
    started = time.monotonic()
    while waiting_to_run and not is_over():
        run_next()
    if is_over():
        return True
    if timeout is not None:
        time.sleep(max(started + timeout - time.monotonic(), 0))
        return False
    if running[-1].daemon:
        # It is a worker with nothing left to do, and would have waited until the program ended.
        raise SystemExit
    raise RuntimeError("this wait can never end: in this sandbox threads run one after another, and cannot take turns")


def finish():
    run_until(lambda: all(thread.daemon for thread in waiting_to_run), None)


@provide(threading)
def current_thread():
    return running[-1]


@provide(threading)
def enumerate():
    return [threading.main_thread(), *unfinished]


@provide(threading)
def active_count():
    return len(unfinished) + 1


@provide(threading.Thread)
def start(self):
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    self._ident = id(self)
    self._started.set()
    waiting_to_run.append(self)
    unfinished.append(self)


@provide(threading.Thread)
def join(self, timeout=None):
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    run_until(lambda: self not in unfinished, timeout)


@provide(threading.Thread)
def is_alive(self):
    """Whoever asks is likely to ask again until the answer is no, so the thread gets its turn."""
    while self in waiting_to_run and not self.daemon:
        run_next()
    return self in unfinished or self is threading.main_thread()


@provide(threading.Condition)
def wait(self, timeout=None):
    if not self._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    waiter = threading.Lock()
    waiter.acquire()
    self._waiters.append(waiter)
    state = self._release_save()
    try:
        return run_until(lambda: not waiter.locked(), timeout)
    finally:
        self._acquire_restore(state)
        if waiter.locked():
            self._waiters.remove(waiter)


@provide(ThreadPoolExecutor)
def submit(self, function, /, *arguments, **keywords):
    if self._shutdown:
        raise RuntimeError("cannot schedule new futures after shutdown")
    if not hasattr(self, "_context"):
        self._context = self._create_worker_context()
        self._context.initialize()
    future = Future()
    try:
        future.set_result(function(*arguments, **keywords))
    except BaseException as error:
        future.set_exception(error)
    return future


@provide(asyncio.BaseEventLoop)
async def shutdown_default_executor(self, timeout=None):
    self._executor_shutdown_called = True
