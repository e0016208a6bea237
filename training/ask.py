"""Makes one request of the environment server, which it starts if need be. JSON on stdin, and on stdout."""

import json
import os
import socket
import subprocess
import sys
from http.client import HTTPConnection

from protocol import SOCKET, TIMEOUT_HEADER


def start_server() -> None:
    """The socket listens from now on, so nothing has to wait for the server to be ready."""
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
    server = HTTPConnection("localhost")
    server.sock = connect()
    headers = {"Content-Type": "application/json", TIMEOUT_HEADER: str(request["seconds"])}
    server.request("POST", request["route"], json.dumps(request["body"]), headers)
    response = server.getresponse()
    json.dump({"status": response.status, **json.load(response)}, sys.stdout)


main()
