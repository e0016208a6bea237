"""What a program can see of the interpreter's end. The rest is left undone, since the memory is thrown away."""

import _io
import atexit
import gc
import sys

from . import threads

FLUSH_FAILED = 120


def finish(status, own_modules):
    """`own_modules` names those that the program loaded."""
    if threads.waiting_to_run:
        threads.finish()
    atexit._run_exitfuncs()
    is_flushed = flush_standard_streams()
    # The collector may close a file ahead of the buffer that wraps it. It lists no object of the snapshot.
    for file in filter(_io._IOBase.__instancecheck__, gc.get_objects()):
        flush(file)
    for name in own_modules:
        sys.modules.pop(name, None)
    gc.collect()
    return status if is_flushed and flush_standard_streams() else FLUSH_FAILED


def flush_standard_streams():
    error = flush(sys.stdout) or flush(sys.__stdout__)
    if isinstance(error, OSError):
        print(f"Exception ignored while flushing sys.stdout:\n{type(error).__name__}: {error}", file=sys.__stderr__)
    flush(sys.stderr)
    flush(sys.__stderr__)
    return not isinstance(error, OSError)


def flush(file):
    try:
        file.flush()
    except Exception as error:
        return error
