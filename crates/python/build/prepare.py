"""Runs once, inside the upstream interpreter. What it leaves in memory is where every call starts."""

import atexit
import gc
import importlib
import importlib.util
import linecache
import marshal
import runpy
import struct
import sys
import zipfile
import zipimport

import _bashkit

LIBRARY = "/usr/local/lib/python314.zip"
PACKAGE = "_tenantbox"
OWN_MODULES = "cli error_numbers files hashes host options processes shutdown sockets threads tracebacks zones".split()

# Upstream leaves these out to keep its crate small.
ADDED = """
    _pyrepl bdb cProfile cmd compileall doctest mailbox modulefinder netrc pdb pickletools plistlib profile pstats
    pyclbr pydoc tabnanny this trace unittest wave zipapp
""".split()

# On top of upstream's. Any other module costs its import in each call that wants it.
PRELOADED = """
    _strptime array concurrent.futures.thread email.mime.text encodings.ascii encodings.cp1252 encodings.idna
    encodings.latin_1 encodings.utf_16 encodings.utf_8_sig filecmp fileinput getopt getpass graphlib hmac html.parser
    importlib.util mimetypes pickle platform queue secrets tarfile timeit unittest unittest.mock zoneinfo
""".split()

# Where the pinned module keeps the top of its C stack, and the soft and hard limits.
STACK_LIMITS_ADDRESS = 19827804
# About 3,400 levels of Python called from C, which is what a fiber of 8 MiB has room for.
C_STACK_BYTES = 1792 << 10
REHEARSALS = 100
MOST_HOLES = 100_000


def added_sources():
    with zipfile.ZipFile("/build/sources.zip") as sources:
        for name in sorted(set(sources.namelist())):
            if name.endswith(".py") and name.removesuffix(".py").split("/")[0] in ADDED:
                yield name, sources.read(name)
    yield f"{PACKAGE}/__init__.py", b""
    for name in OWN_MODULES:
        with open(f"/guest/{name}.py", "rb") as source:
            yield f"{PACKAGE}/{name}.py", source.read()


def bytecode(name, source):
    unchecked_hash = (1).to_bytes(4, "little") + bytes(8)
    code = compile(source, f"{LIBRARY}/{name}", "exec", dont_inherit=True)
    return importlib.util.MAGIC_NUMBER + unchecked_hash + marshal.dumps(code)


def extend_library():
    with open(LIBRARY, "r+b") as file, zipfile.ZipFile(file, "a") as library:
        library.filelist = [entry for entry in library.filelist if entry.filename != "pdb.pyc"]
        del library.NameToInfo["pdb.pyc"]
        for name, source in added_sources():
            library.writestr(zipfile.ZipInfo(name + "c"), bytecode(name, source), zipfile.ZIP_DEFLATED)
    zipimport._zip_directory_cache.clear()


def preload():
    for name in PRELOADED:
        importlib.import_module(name)
    for name in OWN_MODULES:
        module = importlib.import_module(f"{PACKAGE}.{name}")
        if hasattr(module, "install"):
            module.install()


def limit_recursion_in_c():
    """CPython watches the stack that is in its memory. The native one must not run out first, which ends the run."""
    with open("/build/memory", "r+b", buffering=0) as memory:
        memory.seek(STACK_LIMITS_ADDRESS)
        top, soft, hard = struct.unpack("<III", memory.read(12))
        assert top == 16 << 20 and top > soft > hard, "the upstream module has changed"
        memory.seek(STACK_LIMITS_ADDRESS)
        memory.write(struct.pack("<III", top, top - C_STACK_BYTES, hard))


def rehearse(cli):
    """Code that has run often enough no longer counts its runs, and so no longer writes to the pages that hold it."""
    mock = sys.modules["unittest.mock"]
    with (
        mock.patch("_bashkit.argv", lambda: ["python3", "-c", "x = [str(1 + 2)]; print(*x[1:], end='')"]),
        mock.patch("_bashkit.http", lambda *_: (0, [], b"1 0 0 /")),
        mock.patch("posix.chdir", len),
        mock.patch("os.listdir", list),
        mock.patch("atexit._run_exitfuncs", list),
    ):
        for _ in range(REHEARSALS):
            assert cli.main() == 0
            sys.path.remove("")
    linecache._interactive_cache.clear()


def freeze():
    """Neither the collector nor a reference count will write to these objects, so calls share their pages."""
    gc.collect()
    objects = gc.get_objects()
    _bashkit.immortalize(objects)
    _bashkit.immortalize(gc.get_referents(*objects))
    gc.freeze()


def fill_holes():
    """Uses up the heap's free pieces, so that what a call allocates lies side by side and touches few pages."""
    filler = [None] * MOST_HOLES
    end = id(bytes(1 << 20))
    count = 0
    for size in (65536, 4096, 1024, 256, 128, 64, 48, 32, 16, 2, 0):
        while id(piece := bytes(size) if size else object()) < end:
            filler[count] = piece
            count += 1
    _bashkit.immortalize([filler])


def main():
    sys.path.remove("/build")
    extend_library()
    preload()
    runpy.run_path("/build/renumber_errors.py", run_name="__main__")
    limit_recursion_in_c()
    upstream, cli = sys.modules["_bashkit_boot"], sys.modules[f"{PACKAGE}.cli"]
    cli.remember_modules()
    rehearse(cli)
    # The exported function calls `main` in upstream's module, so it will call this once more.
    upstream.main = lambda: finish(upstream, cli)
    # Upstream's ending would run the exit handlers of logging and weakref, and empty this module.
    sys.modules["atexit"] = None
    upstream._release_main = list


def finish(upstream, cli):
    """Runs with nothing of upstream's on the stack, since what is freed after it leaves holes."""
    sys.modules["atexit"] = atexit
    upstream.main = cli.main
    freeze()
    fill_holes()
    return 0


main()
