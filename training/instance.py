"""The server's end of a worker: a process that can be killed when a model's action runs away."""

import json
import os
import select
import shutil
import subprocess
import sys
import tempfile
import time
from typing import Any

from protocol import Failure

WORKER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker.py")


class Instance:
    def __init__(self, env_type: str) -> None:
        self.folder = tempfile.mkdtemp(prefix="episode-")
        command = [sys.executable, WORKER, env_type]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=self.folder)
        self.used_at = time.monotonic()
        self.has_ended = False

    def ask(self, seconds: float, method: str, *args: object) -> Any:
        line = self.exchange(json.dumps([method, *args]).encode() + b"\n", seconds)
        self.used_at = time.monotonic()
        if not line:
            self.end()
            raise Failure(500, f"The instance's process ended with {self.process.returncode}. Create another.")
        reply = json.loads(line)
        if "detail" in reply:
            raise Failure(reply["status"], reply["detail"])
        return reply["data"]

    def exchange(self, line: bytes, seconds: float) -> bytes:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        try:
            requests.write(line)
            requests.flush()
        except BrokenPipeError:
            return b""
        if select.select([replies], [], [], seconds)[0]:
            return replies.readline()
        self.end()
        raise Failure(504, f"The instance did not answer in {seconds:g} s, and was released. Create another.")

    def end(self) -> None:
        self.has_ended = True
        self.process.kill()
        self.process.wait()
        shutil.rmtree(self.folder, ignore_errors=True)
