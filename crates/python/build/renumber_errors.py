"""Gives OSError the numbers and messages of Linux. With WASI's, a missing file would be "[Errno 44]".

The C library goes on using WASI's numbers. CPython turns one into an exception in a single function, which is changed
to look it up in a table. The two places below belong to the pinned module, and are checked before they are used.
"""

import errno
import types

from _tenantbox import error_numbers

# In PyErr_SetFromErrnoWithFilenameObjects, where local 5 is errno: "if it is EINTR, check for signals; strerror(errno)".
CODE_OFFSET = 0x1F8DD5
CODE = bytes.fromhex("0240 2005 411b 47 0d00 108ab6808000 0d03 0b 2005 10dacf808000")
# The interpreter's pointer to the dict that chooses a subclass of OSError by number.
CLASSES_POINTER = 19753716
# An entry of the table is the number on Linux, and then the message as a C string.
ENTRY_SHIFT = 6
BYTES_CONTENT_OFFSET, CELL_CONTENT_OFFSET = 16, 8


def make_table():
    entries = (bytes([number]) + message.encode() for number, message in error_numbers.BY_WASI_NUMBER)
    return b"".join(entry.ljust(1 << ENTRY_SHIFT, b"\0") for entry in entries)


def lookup_code(table_address):
    address = bytes(table_address >> shift & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7))
    entry = b"\x20\x05\x41%c\x74\x41%b\x6a\x22\x05" % (ENTRY_SHIFT, address)  # local 5 = table + (errno << shift)
    message = b"\x41\x01\x6a"  # Left on the stack: local 5 + 1
    number = b"\x20\x05\x2d\x00\x00\x21\x05"  # local 5 = the byte at local 5
    return (entry + message + number).ljust(len(CODE), b"\x01")  # nop


def patch_code():
    error_numbers.table = make_table()
    with open("/build/python.wasm", "r+b", buffering=0) as module:
        module.seek(CODE_OFFSET)
        assert module.read(len(CODE)) == CODE, "the upstream module has changed"
        module.seek(CODE_OFFSET)
        module.write(lookup_code(id(error_numbers.table) + BYTES_CONTENT_OFFSET))


def renumber_classes():
    # It must outlive the call, since it holds the dict without having counted a reference to it.
    error_numbers.classes = cell = types.CellType(None)
    with open("/build/memory", "r+b", buffering=0) as memory:
        memory.seek(CLASSES_POINTER)
        pointer = memory.read(4)
        memory.seek(id(cell) + CELL_CONTENT_OFFSET)
        memory.write(pointer)
    classes = cell.cell_contents
    assert classes[44] is FileNotFoundError, "the upstream module has changed"
    renumbered = {error_numbers.BY_WASI_NUMBER[number][0]: subclass for number, subclass in classes.items()}
    classes.clear()
    classes.update(renumbered)


patch_code()
renumber_classes()
assert type(OSError(errno.ENOENT, "")) is FileNotFoundError
