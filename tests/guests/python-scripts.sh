### arguments, environment and directory
mkdir sub; cd sub
GREETING='hé llo' python3 -c 'import os, sys; print(sys.argv, os.environ["GREETING"], os.getcwd(), __name__)' -x 'a b' ''
python3 - one <<< 'import sys; print(sys.argv, __file__, sys.path[0] == "")'

### exit codes
for code in '' 3 256 None True '"it broke"'; do python3 -c "import sys; sys.exit($code)"; echo $?; done
python3 -c 'import os; print("lost", end=""); os._exit(7)' | cat; echo "${PIPESTATUS[0]}"
python3 -c 'raise KeyboardInterrupt' 2>/dev/null; echo $?

### a missing script
python3 nothing.py; echo $?

### a shebang
printf '#!/usr/bin/env python3\nimport sys\nprint(sys.argv, __file__.endswith("/tool"))\n' > tool
chmod +x tool; ./tool a b

### a traceback through two files
printf 'def check(n):\n    raise ValueError(f"bad {n}")\n' > helper.py
printf 'import helper\nprint("before")\nhelper.check(3)\n' > main.py
python3 main.py 2>&1 | grep -v '^ *[~^]*$'

### a syntax error
printf 'x = 1\nif x\n  pass\n' > bad.py; python3 bad.py

### packages in the workspace, and -m
mkdir -p app/util; touch app/__init__.py app/util/__init__.py
echo 'def twice(x): return 2 * x' > app/util/maths.py
printf 'import sys\nfrom .util.maths import twice\nprint(twice(21), __package__, sys.argv[1:])\n' > app/__main__.py
python3 -B -m app x; (cd app && PYTHONPATH=.. python3 -B -c 'import app.util.maths as m; print(m.twice("a"))')

### a module of the workspace wins over the library's
echo 'def mean(x): return "mine"' > statistics.py
python3 -B -c 'import statistics; print(statistics.mean([1]))'

### json.tool
echo '{"b": [1, 2.5, null], "a": "é"}' | python3 -m json.tool --sort-keys
echo '{bad' | python3 -m json.tool; echo $?

### json lines through a pipeline
seq 5 | python3 -c '
import json, sys
for line in sys.stdin: print(json.dumps({"n": int(line), "square": int(line) ** 2}))' |
  python3 -c 'import json, sys; print(sum(json.loads(line)["square"] for line in sys.stdin))'

### a closed pipe
python3 -c '
import signal; signal.signal(signal.SIGPIPE, signal.SIG_DFL)
while True: print("y")' | head -2; echo "${PIPESTATUS[@]}"
python3 -c '
import os, sys
try:
    while True: print("y")
except BrokenPipeError as error:
    print(error, file=sys.stderr); os._exit(0)' | head -1
yes | python3 -c 'print(input(), input())'

### binary streams
printf '\xff\x00\xfe' | python3 -c 'import sys; sys.stdout.buffer.write(sys.stdin.buffer.read()[::-1])' | od -An -tx1

### -u and -O
python3 -u -c 'import sys; print(1); print(2, file=sys.stderr); print(3)' 2>&1 | cat
python3 -O -c 'assert False; print(__debug__)'

### a csv report
printf 'region,item,amount\neast,"a, b",10.10\nwest,c,5\neast,d,0.20\n' > sales.csv
python3 <<'PY'
import collections, csv, decimal, sys
totals = collections.defaultdict(decimal.Decimal)
with open("sales.csv", newline="") as file:
    for row in csv.DictReader(file):
        totals[row["region"]] += decimal.Decimal(row["amount"])
csv.writer(sys.stdout, lineterminator="\n").writerows(sorted(totals.items()))
PY

### log analysis
printf '%s\n' '2024-03-01 10:00:01 ERROR db: timeout' '2024-03-01 10:00:09 INFO web: ok' '2024-03-02 11:30:00 ERROR db: lost' > app.log
python3 <<'PY'
import re
from collections import Counter
from datetime import datetime
rows = [re.match(r"(?P<at>\S+ \S+) (?P<level>\w+) (\w+):", line) for line in open("app.log")]
print(Counter(row["level"] for row in rows).most_common())
times = [datetime.strptime(row["at"], "%Y-%m-%d %H:%M:%S") for row in rows]
print(max(times) - min(times), times[0].strftime("%a %d %b %Y, week %V"))
PY

### time zones
python3 <<'PY'
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError
start = datetime(2024, 3, 10, 6, 30, tzinfo=timezone.utc)
for hours in (0, 1):
    print((start + timedelta(hours=hours)).astimezone(ZoneInfo("America/New_York")).isoformat())
try: ZoneInfo("Mars/Base")
except ZoneInfoNotFoundError as error: print(error)
PY

### sqlite3 on a file, over two runs
python3 <<'PY'
import sqlite3
with sqlite3.connect("shop.db") as db:
    db.execute("create table item (name text unique, price real)")
    db.executemany("insert into item values (?, ?)", [(f"n{i}", i / 2) for i in range(2000)])
PY
python3 <<'PY'
import sqlite3
db = sqlite3.connect("shop.db")
try: db.execute("insert into item values ('n1', 0)")
except sqlite3.IntegrityError as error: print(error)
db.execute("delete from item")
db.rollback()
print(db.execute("select count(*), sum(price) from item").fetchone())
db.execute("delete from item")
PY
ls; python3 -c 'import sqlite3; print(*sqlite3.connect("shop.db").execute("select count(*) from item"))'

### hashes and encodings
python3 <<'PY'
import base64, binascii, hashlib, hmac, uuid, zlib
for name in ("md5", "sha1", "sha256", "sha3_256", "blake2b"): print(hashlib.new(name, b"abc").hexdigest()[:16])
print(hmac.new(b"key", b"text", "sha256").hexdigest(), zlib.crc32(b"abc"), base64.urlsafe_b64encode(b"\xff\xfe"))
print(uuid.uuid5(uuid.NAMESPACE_DNS, "example.com"), "é€".encode("cp1252"), "日本".encode("shift_jis"))
print(binascii.hexlify(hashlib.pbkdf2_hmac("sha256", b"password", b"salt", 100)))
PY

### archives
mkdir d; echo one > d/a; echo two > d/b; chmod 755 d/b
python3 <<'PY'
import gzip, shutil, tarfile, zipfile
with tarfile.open("d.tgz", "w:gz") as tar: tar.add("d")
with gzip.open("note.gz", "wt") as file: file.write("packed\n")
print(sorted(zipfile.ZipFile(shutil.make_archive("d", "zip", "d")).namelist()))
with tarfile.open("d.tgz") as tar: tar.extraction_filter = lambda member, _: member; tar.extractall("out")
PY
tar tzf d.tgz; zcat note.gz; stat -c '%a %n' out/d/*

### pathlib and glob
python3 <<'PY'
import glob, os
from pathlib import Path
for name in ("src/a.py", "src/deep/b.py", "src/c.txt"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(name)
Path("link").symlink_to("src/deep")
print(sorted(map(str, Path("src").rglob("*.py"))), sorted(glob.glob("src/**/*.*", recursive=True)))
print(Path("link/b.py").resolve(), Path("link").is_symlink(), Path("src/c.txt").stat().st_size, os.path.exists(""))
print(sorted((root, sorted(files)) for root, _, files in os.walk("src")))
os.chdir("link"); os.chdir(".."); print(os.getcwd())
PY

### shutil and tempfile
mkdir -p a/b; echo x > a/b/f; chmod 750 a/b/f; touch -d '2020-01-02 03:04:05' a/b/f
python3 <<'PY'
import os, shutil, tempfile
shutil.copytree("a", "c")
with tempfile.TemporaryDirectory() as folder:
    shutil.move("a", folder)
    print(os.listdir(folder), oct(os.stat(folder).st_mode))
    shutil.move(f"{folder}/a", "back")
shutil.rmtree("back/b")
with tempfile.NamedTemporaryFile("w+") as file:
    file.write("kept"); file.seek(0); print(file.read(), oct(os.stat(file.name).st_mode))
with tempfile.NamedTemporaryFile(delete=False) as file: file.write(b"whole")
os.replace(file.name, "done"); print(open("done").read(), os.path.exists(file.name))
with tempfile.TemporaryFile() as file: print(file.write(b"abc"))
print(os.path.exists(folder), os.path.basename(shutil.which("sort")), shutil.which("no-such-program"))
PY
stat -c '%a %y %n' c/b/f; ls back

### modes
python3 <<'PY'
import os, stat
from pathlib import Path
Path("run.sh").write_text("echo ran\n")
print(os.access("run.sh", os.X_OK), stat.filemode(os.stat("run.sh").st_mode))
Path("run.sh").chmod(Path("run.sh").stat().st_mode | stat.S_IXUSR)
print(os.access("run.sh", os.X_OK), [oct(entry.stat().st_mode) for entry in os.scandir()], oct(os.umask(0o077)))
open("private", "w").close()
PY
./run.sh; stat -c %a private

### errors of the system
mkdir -p full/x; touch file; chmod 000 file
python3 <<'PY'
import errno, os
attempts = [lambda: open("nothing"), lambda: open("full"), lambda: open("file"), lambda: os.rmdir("full"),
            lambda: os.mkdir("full"), lambda: os.listdir("file"), lambda: os.rename("a", "b"), lambda: os.read(99, 1),
            lambda: os.chdir("file"), lambda: os.chmod("nothing", 0), lambda: os.readlink("full")]
for attempt in attempts:
    try: attempt()
    except OSError as error: print(type(error).__name__, errno.errorcode[error.errno], error)
print(repr(OSError(errno.EEXIST, os.strerror(errno.EEXIST))))
PY

### seeking, appending and a file left open
python3 <<'PY'
with open("f", "w+b") as file:
    file.write(b"0123456789"); file.seek(-3, 2); print(file.read(2), file.tell()); file.truncate(5)
def keep(): pass
left_open = open("f", "a")
left_open.write("end\n")
PY
cat f

### editing in place
printf 'a=1\nb=2\n' > conf
python3 -c '
import fileinput
for line in fileinput.input("conf", inplace=True): print(line.replace("=", ": "), end="")'
cat conf; ls

### argparse
cat > tool.py <<'PY'
import argparse
parser = argparse.ArgumentParser(description="Adds.")
parser.add_argument("numbers", type=int, nargs="+")
parser.add_argument("--scale", type=float, default=1, help="a factor")
options = parser.parse_args()
print(sum(options.numbers) * options.scale)
PY
python3 tool.py 1 2 --scale 1.5; python3 tool.py --help; python3 tool.py x

### logging and warnings
cat > log.py <<'PY'
import logging, warnings
logging.basicConfig(level=logging.INFO, format="%(levelname)s %(name)s %(threadName)s %(lineno)d %(message)s")
logging.getLogger("app").info("%d items", 3)
warnings.warn("old", DeprecationWarning)
PY
python3 log.py; python3 -W ignore log.py

### asyncio
python3 <<'PY'
import asyncio
async def worker(queue, done):
    while True:
        done.append(await queue.get() * 2); queue.task_done()
async def main():
    queue, done = asyncio.Queue(), []
    task = asyncio.create_task(worker(queue, done))
    for n in range(3): await queue.put(n)
    await queue.join(); task.cancel()
    print(done, await asyncio.gather(asyncio.sleep(0.02, "slow"), asyncio.to_thread(pow, 2, 5)))
    try: await asyncio.wait_for(asyncio.sleep(30), 0.01)
    except asyncio.TimeoutError: print("timed out")
    child = await asyncio.create_subprocess_shell("tr a-z A-Z; exit 2", stdin=-1, stdout=-1)
    print(await child.communicate(b"abc"), child.returncode)
asyncio.run(main())
PY

### subprocess
mkdir sub
python3 <<'PY'
import os, subprocess, sys
print(subprocess.run(["sort", "-r"], input="a\nb\n", capture_output=True, text=True))
print(subprocess.check_output("echo $X; pwd; echo e >&2", shell=True, cwd="sub", env={"X": "1"}, stderr=subprocess.STDOUT))
print(subprocess.getstatusoutput("exit 3"), os.popen("echo piped").read(), flush=True)
print(os.system("echo direct; exit 2"), subprocess.check_output([sys.executable, "-c", "print(6 * 7)"]))
with open("out", "w") as file: subprocess.run(["echo", "to a file"], stdout=file, stdin=subprocess.DEVNULL)
for argv in (["false"], ["no-such-program"], ["sleep", "30"]):
    try: subprocess.run(argv, check=True, timeout=1 if "30" in argv else None)
    except (OSError, subprocess.SubprocessError) as error: print(type(error).__name__, str(error)[:41])
PY
cat out

### subprocess pipelines
python3 <<'PY'
from subprocess import PIPE, Popen, run
endless = Popen(["yes"], stdout=PIPE)
head = Popen(["head", "-2"], stdin=endless.stdout, stdout=PIPE)
endless.stdout.close()
print(head.communicate(), endless.wait() != 0)
print(len(run(["cat"], input=b"x" * 3_000_000, capture_output=True).stdout))
with Popen(["cat"], stdin=PIPE, stdout=PIPE, text=True) as talk:
    print("ping", file=talk.stdin, flush=True); print(talk.stdout.readline(), talk.poll())
sleeper = Popen(["sleep", "30"]); sleeper.terminate(); print(sleeper.wait())
PY

### threads and pools
python3 <<'PY'
import queue, threading
from concurrent.futures import ThreadPoolExecutor, as_completed
with ThreadPoolExecutor(4) as pool:
    print(list(pool.map(str.upper, "abc")), sorted(f.result() for f in as_completed(pool.submit(abs, -n) for n in range(3))))
    print(repr(pool.submit(int, "x").exception()))
jobs, results, lock = queue.Queue(), [], threading.Lock()
def work():
    while True:
        job = jobs.get()
        with lock: results.append(job * job)
        jobs.task_done()
for _ in range(3): threading.Thread(target=work, daemon=True).start()
for n in range(5): jobs.put(n)
jobs.join()
thread = threading.Thread(target=lambda: print(threading.current_thread().name), name="mine")
thread.start(); thread.join(); print(sorted(results), thread.is_alive(), flush=True)
threading.Timer(0.01, print, ["at the end"]).start()
PY

### unittest and doctest
cat > test_maths.py <<'PY'
"""
>>> 1 + 1
2
"""
import unittest
from unittest import mock
class Maths(unittest.TestCase):
    def test_passes(self):
        with mock.patch("os.getcwd", return_value="x"): self.assertEqual(__import__("os").getcwd(), "x")
    def test_fails(self):
        self.assertEqual([1], [2])
PY
python3 -B -m unittest 2>&1 | grep -E '^(FAIL|Assert|F\.)'; echo "${PIPESTATUS[0]}"
python3 -B -m doctest test_maths.py; echo $?

### seeded random numbers
python3 -c '
from random import random, randint, seed, shuffle
seed(42); cards = list(range(6)); shuffle(cards); print(random(), random(), randint(1, 100), cards)'

### numbers
python3 <<'PY'
import math, statistics
from decimal import ROUND_HALF_UP, Decimal
from fractions import Fraction
print(Decimal("2.675").quantize(Decimal("0.01"), ROUND_HALF_UP), Fraction(3, 4) + Fraction(1, 6), 2**100, 0.1 + 0.2)
print(statistics.median([1, 5, 2]), round(statistics.stdev([1, 2, 3, 4]), 6), math.comb(50, 25), f"{1234567.891:,.2f}")
PY

### classes, matching and types
python3 <<'PY'
import enum, functools, itertools, pickle, pprint
from dataclasses import asdict, dataclass, field
class Colour(enum.Enum): RED = 1
@dataclass(order=True)
class Point:
    x: int
    tags: list[str] = field(default_factory=list)
match pickle.loads(pickle.dumps(Point(1, ["a"]))):
    case Point(x=1, tags=[tag]): print(tag, Colour(1))
fib = functools.cache(lambda n: n if n < 2 else fib(n - 1) + fib(n - 2))
pprint.pprint([asdict(Point(2)), fib(200), list(itertools.pairwise("abc"))], width=40)
PY

### configuration formats
printf '[db]\nport = 5432\n' > app.ini
python3 <<'PY'
import configparser, tomllib, xml.etree.ElementTree as ET
from html.parser import HTMLParser
from urllib.parse import parse_qs, urlsplit
config = configparser.ConfigParser(); config.read("app.ini")
print(config.getint("db", "port"), tomllib.load(open("app.ini", "rb")), parse_qs(urlsplit("//h/p?a=1&a=%20").query))
print([item.get("id") for item in ET.fromstring("<a><b id='1'/><b id='2'/></a>").iter("b")])
class Links(HTMLParser):
    def handle_starttag(self, tag, attributes): print(tag, attributes)
Links().feed('<a href="/x?a=1&amp;b">')
PY

### text
python3 <<'PY'
import difflib, shlex, string, textwrap, unicodedata
print("".join(difflib.unified_diff(["a\n", "b\n"], ["a\n", "c\n"], "old", "new")), end="")
print(textwrap.fill("the quick brown fox jumps", 12), shlex.split("a 'b c'"), string.Template("$x!").substitute(x=1))
print(unicodedata.normalize("NFKD", "café").encode("ascii", "ignore"), "straße".upper())
PY

### recursion
python3 <<'PY'
import functools, sys
def depth(n): return n and 1 + depth(n - 1)
try: depth(5000)
except RecursionError: print("too deep")
sys.setrecursionlimit(200_000)
cached = functools.cache(lambda n: n and 1 + cached(n - 1))
print(depth(100_000), cached(3000))
PY

### exit handlers and finalisers
python3 <<'PY'
import atexit
class Noisy:
    def __del__(self): print("finalised", LABEL)
LABEL, noisy = "last", Noisy()
atexit.register(print, "at exit")
raise SystemExit(4)
PY

### input at the end of stdin
echo Ada | python3 -c '
print("Hi", input("Name: "))
try: input()
except EOFError as error: print(error)
import sys; print(sys.stdin.isatty(), sys.stdout.isatty(), sys.stdout.encoding)'
python3 -c 'import sys; print(open(sys.argv[1]).read())' <(echo substituted)
echo twice > f; python3 -c 'import sys; sys.stdin.read(); sys.stdin.seek(0); print(sys.stdin.name, input())' < f
python3 -c 'import os; print(os.getpid())' > pid & wait; [ "$(cat pid)" = $! ] && echo same
