"""Runs once, inside the upstream interpreter. What it leaves in memory is where every call starts."""

import gc
import importlib
import importlib.util
import marshal
import runpy
import sys
import zipfile
import zipimport

import _bashkit

LIBRARY = "/usr/local/lib/python314.zip"
PACKAGE = "_tenantbox"
OWN_MODULES = "cli error_numbers files host options processes shutdown threads tracebacks zones".split()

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


def freeze():
    """Neither the collector nor a reference count will write to these objects, so calls share their pages."""
    gc.collect()
    objects = gc.get_objects()
    _bashkit.immortalize(objects)
    _bashkit.immortalize(gc.get_referents(*objects))
    gc.freeze()


def main():
    sys.path.remove("/build")
    extend_library()
    preload()
    runpy.run_path("/build/renumber_errors.py", run_name="__main__")
    # The exported function calls `main` in the module of this name.
    upstream, cli = sys.modules["_bashkit_boot"], sys.modules[f"{PACKAGE}.cli"]
    upstream.main = cli.main
    # Upstream's own ending would run the exit handlers that logging and weakref have registered.
    sys.modules["atexit"], atexit = None, sys.modules["atexit"]
    upstream._release_main = lambda: (sys.modules.update(atexit=atexit), cli.remember_modules(), freeze())


main()
