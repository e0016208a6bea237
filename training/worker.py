"""Runs one episode of the environment that the argument names. A line of JSON in, and a line out."""

import importlib
import json
import os
import sys
from typing import Any

from protocol import Environment, Episode, Failure, Json


class Worker:
    episode: Episode

    def __init__(self, environment: Environment) -> None:
        self.environment = environment

    def call(self, method: str, *args: Any) -> Any:
        if method in ("check", "task_ids"):
            return getattr(self.environment, method)(*args)
        if method == "start":
            self.episode = self.environment.start(*args)
            return self.episode.opening()
        return getattr(self.episode, method)(*args)

    def reply_to(self, line: str) -> Json:
        try:
            return {"data": self.call(*json.loads(line))}
        except Failure as failure:
            return {"status": failure.status, "detail": str(failure)}
        except Exception as fault:
            return {"status": 500, "detail": f"The environment failed: {fault!r}"}


def main() -> None:
    requests, replies = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    # The benchmarks print, and a model's code may read or print too.
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1):
        os.dup2(nothing, descriptor)
    worker = Worker(importlib.import_module(f"{sys.argv[1]}_episode").ENVIRONMENT)
    for line in requests:
        print(json.dumps(worker.reply_to(line), default=str), file=replies, flush=True)


main()
