"""Reads CPython's command line."""

USAGE = "usage: python3 [option] ... [-c cmd | -m mod | file | -] [arg] ..."
HELP = f"""{USAGE}
Options (and corresponding environment variables):
-c cmd : program passed in as string (terminates option list)
-E     : ignore PYTHON* environment variables (such as PYTHONPATH)
-h     : print this help message and exit (also -? or --help)
-I     : isolate Python from the user's environment (implies -E and -P)
-m mod : run library module as a script (terminates option list)
-O     : remove assert statements; given twice, docstrings too
-P     : don't prepend a potentially unsafe path to sys.path; also PYTHONSAFEPATH
-u     : force the stdout and stderr streams to be unbuffered; also PYTHONUNBUFFERED=x
-V     : print the Python version number and exit (also --version)
-W arg : warning control; also PYTHONWARNINGS=arg
-x     : skip first line of source
-B, -q, -R, -s, -S and -X utf8 ask for what is always so here.

Arguments:
file   : program read from script file
-      : program read from stdin (default)
arg ...: arguments passed to program in sys.argv[1:]
"""
FLAGS = "BEhIOPqRsSuVx?"
WITH_VALUE = "cmWX"
UNSUPPORTED = "bdiv"
LONG = {"--help": "-h", "--version": "-V"}


class UsageError(Exception):
    pass


class Options:
    """`kind` is "c", "m", "file" or "stdin", and `program` is the code, the module or the path."""

    def __init__(self, arguments):
        self.flags, self.warnings, self.kind = "", [], None
        self.rest = list(arguments)
        while not self.kind and self.rest and self.rest[0].startswith("-") and self.rest[0] != "-":
            word = self.rest.pop(0)
            if word == "--":
                break
            self.read_word(LONG.get(word, word))
        if not self.kind:
            self.program = self.rest.pop(0) if self.rest else None
            self.kind = "stdin" if self.program in (None, "-") else "file"

    def read_word(self, word):
        if word.startswith("--"):
            raise UsageError(f"Unknown option: {word}")
        for end, letter in enumerate(word[1:], 2):
            if letter in WITH_VALUE:
                if end == len(word) and not self.rest:
                    raise UsageError(f"Argument expected for the -{letter} option")
                return self.read_value(letter, word[end:] or self.rest.pop(0))
            if letter in UNSUPPORTED:
                raise UsageError(f"The -{letter} option is not supported in this sandbox")
            if letter not in FLAGS:
                raise UsageError(f"Unknown option: -{letter}")
            self.flags += {"I": "EP", "?": "h"}.get(letter, letter)

    def read_value(self, letter, value):
        if letter == "W":
            self.warnings.append(value)
        elif letter != "X":
            self.kind, self.program = letter, value
        elif value not in ("utf8", "utf8=1"):
            raise UsageError(f"The -X {value} option is not supported in this sandbox")
