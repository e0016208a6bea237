"""subprocess and its relatives in os and asyncio, on the sandbox's own commands."""

import asyncio
import errno
import os
import signal
import subprocess
import sys
from asyncio import unix_events

from . import host
from .host import provide

SHELL = "/bin/sh"
WATCH_SECONDS = 0.002
plain_get_handles = subprocess.Popen._get_handles


def install():
    os.getlogin = lambda: "user"
    os.WNOHANG = 1
    os.WIFSTOPPED = lambda status: False
    os.WIFEXITED = lambda status: status & 0x7F == 0
    os.WIFSIGNALED = lambda status: status & 0x7F != 0
    os.WEXITSTATUS = os.WSTOPSIG = lambda status: status >> 8 & 0xFF
    os.WTERMSIG = lambda status: status & 0x7F
    os.waitstatus_to_exitcode = lambda status: -os.WTERMSIG(status) or os.WEXITSTATUS(status)
    subprocess._can_fork_exec = True
    subprocess._del_safe.ECHILD = errno.ECHILD
    for name in ("waitpid", "waitstatus_to_exitcode", "WIFSTOPPED", "WSTOPSIG", "WNOHANG"):
        setattr(subprocess._del_safe, name, getattr(os, name))


def spawn(program, argv, cwd=None, env=None, streams=(0, 1, 2)):
    variables = [part for variable in (os.environb if env is None else env).items() for part in variable]
    directory = host.absolute(cwd or ".")
    culprit = program if os.path.isdir(directory) else cwd
    argv = [os.fspath(word) for word in argv]
    return host.numbers("spawn", program, directory, *streams, len(argv), *argv, *variables, filename=culprit)[0]


def wait(pid, seconds):
    """The child's status, or None if it is still running after `seconds`, which may be None too."""
    try:
        status = host.numbers("wait", pid, "" if seconds is None else max(round(seconds * 1000), 0))
    except FileNotFoundError:
        raise OSError(errno.ECHILD, os.strerror(errno.ECHILD)) from None
    return status[0] if status else None


@provide(os)
def waitpid(pid, options, /):
    status = wait(pid, 0 if options & os.WNOHANG else None)
    return (0, 0) if status is None else (pid, status)


@provide(os)
def kill(pid, number, /):
    if pid == os.getpid():
        return signal_self(number)
    try:
        host.call("kill", pid, number)
    except FileNotFoundError:
        raise OSError(errno.ESRCH, os.strerror(errno.ESRCH)) from None


def signal_self(number):
    handler = signal.getsignal(number) if number else signal.SIG_IGN
    if callable(handler):
        handler(number, sys._getframe(2))
    elif handler != signal.SIG_IGN:
        if number == signal.SIGINT:
            raise KeyboardInterrupt
        os._exit(128 + number)


@provide(os)
def system(command):
    return wait(spawn(SHELL, [SHELL, "-c", command]), None)


@provide(os)
def execve(path, argv, env):
    status = wait(spawn(host.absolute(path), argv, env=env), None)
    os._exit(os.WEXITSTATUS(status) if os.WIFEXITED(status) else 128 + os.WTERMSIG(status))


@provide(os)
def execv(path, argv, /):
    execve(path, argv, None)


@provide(subprocess.Popen)
def _get_handles(self, stdin, stdout, stderr):
    """A stream always polls as writable. So the child's input has no bound, or `communicate` could wait for ever."""
    if stdin != subprocess.PIPE:
        return plain_get_handles(self, stdin, stdout, stderr)
    _, _, *outputs = plain_get_handles(self, None, stdout, stderr)
    return *host.numbers("pipe", "unbounded"), *outputs


@provide(subprocess.Popen)
def _execute_child(self, args, executable, preexec_fn, close_fds, pass_fds, cwd, env, startupinfo, flags, shell, *rest):
    if preexec_fn or pass_fds:
        raise ValueError("preexec_fn and pass_fds are not supported in this sandbox")
    pipe_ends = stdin, _, _, stdout, _, stderr = rest[:6]
    argv = [args] if isinstance(args, (str, bytes, os.PathLike)) else list(args)
    if shell:
        argv = [executable or SHELL, "-c", *argv]
    streams = [inherited if fd == -1 else fd for inherited, fd in enumerate((stdin, stdout, stderr))]
    self.pid = spawn(executable or argv[0], argv, cwd, env, streams)
    self._child_created = True
    self._close_pipe_fds(*pipe_ends)


@provide(unix_events._ThreadedChildWatcher)
def add_child_handler(self, pid, callback, *arguments):
    def look():
        status = wait(pid, 0)
        if status is None:
            loop.call_later(WATCH_SECONDS, look)
        else:
            callback(pid, os.waitstatus_to_exitcode(status), *arguments)

    loop = asyncio.get_running_loop()
    loop.call_soon(look)


@provide(unix_events._UnixWritePipeTransport)
def _read_ready(self):
    """The writing end of a pipe always polls as readable here, which does not mean that the reader has gone."""
    self._loop._remove_reader(self._fileno)
