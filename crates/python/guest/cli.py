"""The `python3` command, in an interpreter that has already started."""

import _random
import builtins
import importlib.machinery
import linecache
import logging
import os
import posix
import random
import runpy
import signal
import sys
import textwrap
import time
import warnings
import zipfile

import _bashkit

from . import host, options, shutdown, tracebacks

UNUSABLE_DIRECTORY = "/usr/local/sbin"
ModuleType = type(sys)
preloaded = set()
# A file of the same name beside the program would be imported in place of one of these, had it not been preloaded.
shadowable = {}


def install():
    sys.executable = sys._base_executable = "/usr/bin/python3"
    signal.signal(signal.SIGPIPE, signal.SIG_IGN)
    # Upstream seeds on first use, and again at each use of a function that was imported by name.
    random._inst.__class__ = random.Random
    for name in random.__all__:
        if hasattr(random._inst, name):
            setattr(random, name, getattr(random._inst, name))


def remember_modules():
    preloaded.update(name for name in sys.modules if name != "__main__")
    for name in preloaded - {"encodings"}:
        if "." not in name and ".zip/" in (getattr(sys.modules[name].__spec__, "origin", None) or ""):
            shadowable[name] = shadowable[f"{name}.py"] = name


def main():
    try:
        given = start()
    except options.UsageError as error:
        os.write(2, f"{error}\n{options.USAGE}\nTry `python -h' for more information.\n".encode())
        return 2
    try:
        run(given)
        status = 0
    except BaseException as error:
        shutdown.flush(sys.stdout)
        status = tracebacks.status_after(error)
    return shutdown.finish(status, ["__main__"] if len(sys.modules) <= len(preloaded) + 1 else loaded_modules())


def loaded_modules():
    return [name for name in sys.modules if name not in preloaded]


def start():
    """Renews all that the snapshot froze."""
    os.environ._data = os.environb._data = _bashkit.load_environ()
    pid, is_input_a_file, is_output_direct, directory = _bashkit.http("", "start", (), None, None)[2].split(b" ", 3)
    os.getpid = int(pid).__index__
    try:
        posix.chdir(directory)
    except OSError:
        # It has been removed. Nothing can be found or made under this one either.
        posix.chdir(UNUSABLE_DIRECTORY)
    if is_input_a_file == b"1":
        sys.stdin = sys.__stdin__ = open(0, errors=sys.stdin.errors, newline="\n", closefd=False)
        sys.stdin.buffer.raw.name = "<stdin>"
    _random.Random.seed(random._inst, int.from_bytes(os.urandom(32)))
    logging._startTime = time.time_ns()
    sys.orig_argv = _bashkit.argv()
    given = options.Options(sys.orig_argv[1:])
    settings = {} if "E" in given.flags else os.environ._data
    if "u" in given.flags or settings.get(b"PYTHONUNBUFFERED"):
        unbuffer_output()
    elif is_output_direct == b"1":
        # As on a terminal: the caller sees each line at once, and still has it after a timeout.
        sys.stdout.reconfigure(line_buffering=True)
    if b"PYTHONWARNINGS" in settings:
        given.warnings[:0] = os.environ["PYTHONWARNINGS"].split(",")
    if given.warnings:
        sys.warnoptions += given.warnings
        warnings._processoptions(given.warnings)
    if settings.get(b"PYTHONSAFEPATH"):
        given.flags += "P"
    if settings.get(b"PYTHONPATH"):
        for folder in reversed(os.environ["PYTHONPATH"].split(":")):
            search_first(os.path.abspath(folder))
    return given


def unbuffer_output():
    for name, old in (("stdout", sys.stdout), ("stderr", sys.stderr)):
        new = type(old)(old.buffer.raw, old.encoding, old.errors, write_through=True)
        setattr(sys, name, new)
        setattr(sys, f"__{name}__", new)


def search_first(folder):
    sys.path.insert(0, folder)
    try:
        entries = shadowable.keys() & os.listdir(folder or ".")
    except OSError:
        return
    for entry in entries:
        if entry.endswith(".py") or os.path.isfile(os.path.join(folder, entry, "__init__.py")):
            for name in [name for name in preloaded if name.partition(".")[0] == shadowable[entry]]:
                preloaded.remove(name)
                del sys.modules[name]


def run(given):
    if "h" in given.flags:
        return print(options.HELP, end="")
    if "V" in given.flags:
        return print("Python", sys.version if given.flags.count("V") > 1 else sys.version.split()[0])
    optimize = min(given.flags.count("O"), 2)
    if optimize:
        importlib.machinery.SourceFileLoader.source_to_code.__kwdefaults__["_optimize"] = optimize
    sys.modules["__main__"] = module = ModuleType("__main__")
    module.__builtins__ = builtins
    sys.argv = [f"-{given.kind}" if given.kind in ("c", "m") else given.program or "", *given.rest]
    if given.kind == "m":
        search_beside(given, os.getcwd())
        runpy._run_module_as_main(given.program)
    elif given.kind == "file" and is_importable(given.program):
        search_first(os.path.abspath(given.program))
        runpy._run_module_as_main("__main__", alter_argv=False)
    else:
        source, filename = read_program(given, module)
        code = compile(source, filename, "exec", dont_inherit=True, optimize=optimize)
        if given.kind == "c":
            linecache._register_code(code, source, filename)
        exec(code, module.__dict__)


def is_importable(path):
    return not path.endswith(".py") and os.path.isfile(path) and zipfile.is_zipfile(path) or os.path.isdir(path)


def search_beside(given, folder):
    if "P" not in given.flags:
        search_first(folder)


def read_program(given, module):
    if given.kind == "c":
        search_beside(given, "")
        is_indented = given.program.lstrip("\n")[:1].isspace()
        return textwrap.dedent(given.program) if is_indented else given.program, "<string>"
    if given.kind == "stdin":
        search_beside(given, "")
        module.__file__ = "<stdin>"
        return sys.stdin.buffer.read(), "<stdin>"
    path = os.path.join(os.getcwd(), given.program)
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        print(f"{sys.orig_argv[0]}: can't open file {path!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        raise SystemExit(2) from None
    search_beside(given, os.path.dirname(os.fsdecode(host.call("realpath", path))))
    module.__file__, module.__cached__ = path, None
    module.__loader__ = importlib.machinery.SourceFileLoader("__main__", path)
    return b"\n" + source.partition(b"\n")[2] if "x" in given.flags else source, path
