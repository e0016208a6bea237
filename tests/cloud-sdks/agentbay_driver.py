"""Drives AgentBay's SDK for a test. A request is a JSON line with Python code, and its answer has the code's value."""

import ast
import json
import sys
import traceback
from unittest.mock import MagicMock

allowed, strays = [], []


def guard(event, arguments):
    """Stops a connection, a datagram or a name's look-up before it is made, unless it is for a stand-in."""
    if event in ("socket.connect", "socket.sendto", "socket.sendmsg"):
        address = arguments[1]
    elif event == "socket.getaddrinfo":
        address = arguments[:2]
    elif event in ("socket.gethostbyname", "socket.gethostbyaddr", "socket.getnameinfo"):
        address = arguments[0]
    else:
        return
    place = ":".join(map(str, address[:2])) if isinstance(address, tuple) else str(address)
    if place not in allowed:
        strays.append(place)
        raise PermissionError(f"{place} is not a stand-in")


def run(code, variables):
    """Gives the value of a last expression."""
    module = ast.parse(code)
    last = module.body.pop() if isinstance(module.body[-1], ast.Expr) else None
    exec(compile(module, "<test>", "exec"), variables)
    return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), variables)


def plain(value):
    """Bytes become hex, and a result its fields. A session is only its id."""
    if isinstance(value, bytes):
        return value.hex()
    return value.session_id if type(value).__name__ == "Session" else vars(value)


def main():
    sys.addaudithook(guard)
    # The SDK imports its telemetry client whether or not it is used, and has no switch for it.
    for name in ("aliyun", "aliyun.log", "aliyun.log.logitem", "aliyun.log.putlogsrequest"):
        sys.modules[name] = MagicMock()
    answers, sys.stdout = sys.stdout, sys.stderr
    variables = {}
    for line in sys.stdin:
        request = json.loads(line)
        allowed[:] = request["allowed"]
        variables.update(request["variables"])
        try:
            answer = {"value": run(request["code"], variables)}
        except Exception:
            answer = {"error": traceback.format_exc()}
        print(json.dumps({**answer, "strays": strays}, default=plain), file=answers, flush=True)
        strays.clear()


main()
