"""Reports what a program did not catch."""

import os
import signal
import sys

OWN_FILES = os.path.dirname(__file__)
MISSING = (
    "{} is missing here: it is not available in this sandbox, which has most of the standard library, requests and "
    "httpx, and cannot install packages. Use those, or put a pure-Python module in the workspace."
)


def status_after(error):
    """Says what CPython would, and gives the exit status."""
    if isinstance(error, SystemExit):
        return status_of_exit(error)
    if isinstance(error, BrokenPipeError) and signal.getsignal(signal.SIGPIPE) == signal.SIG_DFL:
        os._exit(128 + signal.SIGPIPE)
    note_missing_module(error)
    error.__traceback__ = without_own_frames(error.__traceback__)
    try:
        sys.excepthook(type(error), error, error.__traceback__)
    except SystemExit as request:
        return status_of_exit(request)
    return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


def status_of_exit(request):
    if request.code is None or isinstance(request.code, int):
        return (request.code or 0) & 0xFF
    print(request.code, file=sys.stderr)
    # This is how `-m` fails.
    _, found, name = str(request.code).partition(f"{sys.executable}: No module named ")
    if found and name.replace(".", "").isidentifier():
        print(MISSING.format(name), file=sys.stderr)
    return 1


def note_missing_module(error):
    if isinstance(error, ModuleNotFoundError) and error.name:
        package = error.name.partition(".")[0]
        if package == error.name or package in sys.stdlib_module_names:
            error.add_note(MISSING.format(error.name))


def without_own_frames(traceback):
    kept = []
    while traceback:
        if not traceback.tb_frame.f_code.co_filename.startswith(OWN_FILES):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        entry.tb_next, traceback = traceback, entry
    return traceback
