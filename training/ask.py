"""Makes one request of the environment server, which it starts if need be. JSON on stdin, and on stdout.

It starts anew for each step, so it imports little: http.client would double its time.
"""

import json
import os
import socket
import sys

SOCKET = "server.sock"


def start_server() -> None:
    """The socket listens from now on, so nothing has to wait for the server to be ready."""
    import subprocess

    if os.path.exists(SOCKET):
        os.unlink(SOCKET)
    with socket.socket(socket.AF_UNIX) as listener, open("server.log", "w") as log:
        listener.bind(SOCKET)
        listener.listen()
        subprocess.Popen(
            [sys.executable, "server.py", str(listener.fileno())],
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )


def connect() -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    if connection.connect_ex(SOCKET) != 0:
        start_server()
        connection = socket.socket(socket.AF_UNIX)
        connection.connect(SOCKET)
    return connection


def main() -> None:
    request = json.load(sys.stdin.buffer)
    # A socket's whole path may be too long for the OS.
    os.chdir(os.path.dirname(os.path.abspath(__file__)))
    body = json.dumps(request["body"]).encode()
    with connect() as server, server.makefile("rb") as answer:
        server.sendall(f"POST {request['route']} HTTP/1.0\r\nContent-Length: {len(body)}\r\n\r\n".encode() + body)
        head, _, content = answer.read().partition(b"\r\n\r\n")
    if not content:
        sys.exit("Its server has ended, and its instances with it. Create another.")
    json.dump({"status": int(head.split()[1]), **json.loads(content)}, sys.stdout)


main()
