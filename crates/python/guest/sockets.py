"""Has the functions that would start a connection say why they cannot."""

import errno
import socket


def refuse(*arguments, **keywords):
    raise OSError(errno.ENOTSUP, "This sandbox has no sockets. Use urllib.request, requests or httpx for HTTP")


def install():
    socket.gethostname = lambda: "sandbox"
    socket.socket.__init__ = socket.getaddrinfo = socket.gethostbyname = socket.socketpair = refuse
