"""The system calls that WASI lacks. src/system.rs is the other side."""

import os

import _bashkit

from .error_numbers import BY_WASI_NUMBER


def call(name, *arguments, filename=None):
    """Each argument is an int, a string or a path. Returns bytes."""
    fields = [b"%d" % argument if isinstance(argument, int) else os.fsencode(argument) for argument in arguments]
    if any(b"\0" in field for field in fields):
        raise ValueError("embedded null byte")
    status, _, body = _bashkit.http("", name, (), b"\0".join(fields), None)
    if status:
        raise OSError(*BY_WASI_NUMBER[status], *([] if filename is None else [os.fspath(filename)]))
    return body


def numbers(name, *arguments, filename=None):
    return tuple(map(int, call(name, *arguments, filename=filename).split()))


def absolute(path):
    """The working directory is the C library's own, so the host needs whole paths. An empty one stays empty."""
    path = os.fsencode(path)
    return path and os.path.join(os.getcwdb(), path)


def provide(target):
    """Makes the decorated function an attribute of a module or a class."""

    def decorate(function):
        setattr(target, function.__name__, function)
        return function

    return decorate
