"""The training environments' HTTP API, on the listening socket whose descriptor is the argument.

A session's calls run in order, so it answers one request at a time.
"""

import json
import socket
import sys
import time
import uuid
from http.server import BaseHTTPRequestHandler
from typing import Any

from instance import Instance
from protocol import Failure, Json

MOST_INSTANCES = 32
IDLE_SECONDS = 3600
DEFAULT_TIMEOUT_SECONDS = 120

instances: dict[str, Instance] = {}


def ask_once(body: Json, seconds: float, method: str, *args: object) -> Any:
    instance = Instance(body["env_type"])
    try:
        return instance.ask(seconds, method, *args)
    finally:
        instance.end()


def create(body: Json, seconds: float) -> Json:
    if len(instances) >= MOST_INSTANCES:
        raise Failure(429, f"The sandbox has {MOST_INSTANCES} instances. Release one, or use another session.")
    instance, instance_id = Instance(body["env_type"]), uuid.uuid4().hex
    try:
        state = instance.ask(seconds, "start", body["task_id"])
    except Failure:
        instance.end()
        raise
    instances[instance_id] = instance
    return {"state": state, "info": {"instance_id": instance_id, "task_id": body["task_id"]}}


def find(body: Json) -> Instance:
    if body["instance_id"] in instances:
        return instances[body["instance_id"]]
    cause = "It was released, was idle for an hour, or ended with the sandbox's machine"
    raise Failure(404, f"There is no such instance. {cause}. Create another.")


def answer(route: str, body: Json, seconds: float) -> Any:
    params = body.get("params", {})
    match route:
        case "/check":
            return ask_once(body, seconds, "check")
        case "/get_env_profile":
            return ask_once(body, seconds, "task_ids", params.get("split"))
        case "/create":
            return create(body, seconds)
        case "/step":
            return find(body).ask(seconds, "step", body["messages"])
        case "/evaluate":
            return find(body).ask(seconds, "evaluate", bool(params.get("sparse")))
        case "/get_info":
            return find(body).ask(seconds, "info")
        case "/release":
            return find(body).end()
    raise Failure(404, f"There is no route {route}.")


def sweep() -> None:
    for instance_id, instance in list(instances.items()):
        if instance.has_ended or time.monotonic() - instance.used_at > IDLE_SECONDS:
            instances.pop(instance_id).end()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.reply(*((200, {"success": True}) if self.path == "/healthz" else (405, {"detail": "Use POST."})))

    def do_POST(self) -> None:
        try:
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            seconds = float(body.get("timeout", DEFAULT_TIMEOUT_SECONDS))
            self.reply(200, {"success": True, "data": answer(self.path, body, seconds)})
        except Failure as failure:
            self.reply(failure.status, {"detail": str(failure)})
        except (AttributeError, KeyError, TypeError, ValueError) as fault:
            self.reply(400, {"detail": f"The request is malformed: {fault!r}"})

    def reply(self, status: int, body: Json) -> None:
        content = json.dumps(body).encode()
        self.send_response_only(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


def main() -> None:
    listener = socket.socket(fileno=int(sys.argv[1]))
    listener.settimeout(IDLE_SECONDS)
    while True:
        try:
            connection, _ = listener.accept()
        except TimeoutError:
            return sweep()
        sweep()
        with connection:
            try:
                Handler(connection, ("local", 0), None)  # type: ignore[arg-type]
            except OSError:
                pass  # The caller was aborted.


main()
