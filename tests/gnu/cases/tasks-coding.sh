### find the longest source files
mkdir -p src/{api,ui}; seq 120 > src/api/server.go; seq 7 > src/api/doc.go; seq 45 > 'src/ui/main view.go'
find src -name '*.go' -print0 | sort -z | xargs -0 wc -l | sort -rn | sed 1d | head -2

### show a numbered slice of a file
printf 'line %s\n' {a..k} > f.txt
nl -ba f.txt | sed -n '4,6p'; cat -n f.txt | tail -n +10; awk 'NR>=2 && NR<=3 {printf "%4d| %s\n", NR, $0}' f.txt

### add a licence header where it is missing
mkdir lib; printf '#!/usr/bin/env python3\nprint(1)\n' > lib/a.py; printf '# SPDX: MIT\nx = 1\n' > lib/b.py; echo 'y = 2' > lib/c.py
for f in $(grep -L SPDX lib/*.py); do
  if head -c2 "$f" | grep -q '#!'; then sed -i '1a # SPDX: MIT' "$f"; else sed -i '1i # SPDX: MIT' "$f"; fi
done
tail -n +1 lib/*.py

### change the extension of many files
mkdir -p web/parts; touch web/app.js 'web/parts/nav bar.js' web/parts/x.test.js
find web -name '*.js' ! -name '*.test.js' -exec sh -c 'for f; do mv -v "$f" "${f%.js}.ts"; done' _ {} + | sort
find web -type f | sort

### resolve a merge conflict by keeping their side
printf '%s\n' top '<<<<<<< HEAD' ours '=======' theirs1 theirs2 '>>>>>>> topic' bottom > f
grep -nE '^(<{7}|={7}|>{7})' f
sed -i -e '/^<<<<<<< /,/^=======$/d' -e '/^>>>>>>> /d' f; cat f

### apply a git-style patch from a here-document
mkdir src; printf '%s\n' 'def add(a, b):' '    return a - b' '' 'def one():' '    return 1' > src/m.py
patch -p1 <<'END'
diff --git a/src/m.py b/src/m.py
index 1111111..2222222 100644
--- a/src/m.py
+++ b/src/m.py
@@ -1,3 +1,3 @@
 def add(a, b):
-    return a - b
+    return a + b
 
diff --git a/NOTES b/NOTES
new file mode 100644
--- /dev/null
+++ b/NOTES
@@ -0,0 +1 @@
+fixed
END
cat src/m.py NOTES

### a patch that no longer applies
seq 5 > a; sed s/3/three/ a > b; diff -u --label a --label a a b > p.diff; sed -i s/3/drei/ a
patch a p.diff; echo "rc=$?"; ls; cat a.rej

### list exported symbols that nobody uses
mkdir src; printf 'export function used() {}\nexport const spare = 1;\n' > src/lib.ts; echo 'import { used } from "./lib"; used();' > src/main.ts
grep -rhoP '(?<=export )(function|const) \K\w+' src | while read -r name; do
  (( $(grep -rw -- "$name" src | wc -l) < 2 )) && echo "unused: $name"
done

### strip trailing whitespace and ensure a last newline
printf 'a  \nb\t\nc' > one.txt; printf 'ok\n' > two.txt
grep -nE '[[:blank:]]+$' *.txt | cat -A
for f in *.txt; do sed -i 's/[ \t]*$//' "$f"; [ -n "$(tail -c1 "$f")" ] && echo >> "$f"; done
cat -A *.txt

### extract one function by counting braces
cat > m.c <<'END'
int a(void) { return 1; }
static int target(int x)
{
    if (x) { return 2; }
    return 3;
}
int z;
END
awk '/target\(/ {on=1} on {print FNR": "$0; d+=gsub(/{/,"{")-gsub(/}/,"}"); if (seen && !d) exit; if (d) seen=1}' m.c

### convert names between snake and camel case
printf '%s\n' user_id created_at_utc x | sed -E 's/_([a-z])/\U\1/g' | tee camel | sed -E 's/^./\u&/'
sed -E 's/([A-Z])/_\L\1/g' camel | tr a-z A-Z

### scaffold a project and show it
mkdir -p app/{src/{core,util},tests,docs} && touch app/src/{core,util}/__init__.py app/README.md app/.gitignore
tree app; tree -a -L 1 --dirsfirst --noreport app; tree -d -I tests app

### pick the newest release
printf '%s\n' v1.9.0 v1.10.2 v1.10.10 v2.0.0-rc1 v0.9.9 > tags
latest=$(grep -v -- - tags | sort -V | tail -1); echo "$latest"
at_least() { [ "$(printf '%s\n' "$2" "$1" | sort -V | head -n1)" = "$2" ]; }
at_least "${latest#v}" 1.10.3 && echo new enough
[[ $latest =~ ^v([0-9]+)\.([0-9]+) ]] && echo "next v${BASH_REMATCH[1]}.$((BASH_REMATCH[2] + 1)).0"

### write a changelog from commit subjects
printf '%s\n' 'feat(ui): dark mode' 'fix: crash on start' 'chore: deps' 'feat: export' > log
declare -A titles=([feat]=Features [fix]=Fixes)
for kind in feat fix; do
  printf '\n## %s\n' "${titles[$kind]}"
  sed -nE "s/^$kind(\(([^)]*)\))?: (.*)/- \u\3 \2/p" log | sed 's/ $//'
done

### compare two requirement files
printf '%s\n' flask==2.0 numpy==1.24 '# note' requests==2.31 > old; printf '%s\n' flask==3.0 pandas==2.1 requests==2.31 > new
norm() { grep -v '^#' "$1" | sed 's/==/ /' | sort; }
join -a1 -a2 -e none -o 0,1.2,2.2 <(norm old) <(norm new) | awk '$2 != $3' | column -t
diff -y -W 40 --suppress-common-lines old new

### replace a block between markers with a file
printf '%s\n' intro '<!-- start -->' stale '<!-- end -->' outro > README.md; printf 'fresh & new\n/path\n' > part
sed -i -e '/<!-- start -->/,/<!-- end -->/{//!d}' -e '/<!-- start -->/r part' README.md; cat README.md

### find broken links in documents
mkdir docs; echo 'See [a](a.md), [b](sub/b.md#top) and [web](https://example.com).' > docs/index.md; touch docs/a.md
grep -rnoE '\]\([^)]+\)' docs | while IFS=: read -r file line link; do
  link=${link:2:-1}; [[ $link == http* ]] && continue
  [ -e "${file%/*}/${link%%#*}" ] || echo "$file:$line: $link"
done

### summarise a test log
printf '\e[32mPASS\e[0m a.test (0.5s)\n\e[31mFAIL\e[0m b.test (1.25s)\n  expected 1\n\e[32mPASS\e[0m c.test (2s)\n' > out
sed 's/\x1b\[[0-9;]*m//g' out > plain
grep -A1 ^FAIL plain; cut -d' ' -f1 plain | grep . | sort | uniq -c
grep -oP '[\d.]+(?=s\))' plain | paste -sd+ | bc -l

### a script with long options
cat > deploy <<'END'
#!/bin/bash
set -eu
env=dev dry=false rest=()
while [[ $# -gt 0 ]]; do
  case "$1" in
    --env=*) env="${1#*=}" ;;
    -e|--env) env="${2:?needs a value}"; shift ;;
    --dry-run) dry=true ;;
    --) shift; rest+=("$@"); break ;;
    -*) echo "unknown: $1" >&2; exit 64 ;;
    *) rest+=("$1") ;;
  esac; shift
done
$dry && echo -n '[dry] '; echo "$env ${#rest[@]} ${rest[*]@Q}"
END
./deploy; chmod +x deploy; ./deploy --env=prod 'a b' --dry-run -- -x; ./deploy -z; echo $?; ./deploy -e; echo $?

### report where a script failed
cat > build.sh <<'END'
set -Eeo pipefail
trap 'echo "failed at line $LINENO in ${FUNCNAME[0]:-main}: $BASH_COMMAND ($?)"' ERR
compile() {
  ls nowhere
}
compile
echo unreachable
END
bash build.sh; echo "rc=$?"

### source a library relative to the script
mkdir -p tools/lib; echo 'log() { printf "[%s] %s\n" "${1^^}" "${*:2}"; }' > tools/lib/log.sh
cat > tools/run.sh <<'END'
here="$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" &>/dev/null && pwd)"
source "$here/lib/log.sh"
main() { log info running in "$here"; }
if [[ "${BASH_SOURCE[0]}" == "$0" ]]; then main "$@"; fi
END
bash tools/run.sh; . tools/run.sh; type -t main; declare -f log

### search with ripgrep by type and context
mkdir -p src vendor; printf 'import os\n\ndef main():\n    os.exit(1)\n' > src/a.py; echo 'os.exit' > src/b.js; echo 'os.exit' > vendor/c.py
rg -n -C1 -t py --glob '!vendor' 'os\.exit' .; rg -c -F os.exit . | sort; rg --files . | sort; rg -i --no-heading -w MAIN src

### count lines of code by language
mkdir p; printf 'a\n\n// c\nb\n' > p/x.js; printf '# c\nz\n' > p/y.py; printf 'q\nr\ns\n' > p/z.js
shopt -s globstar nullglob
for ext in js py rs; do
  files=(**/*."$ext"); (( ${#files[@]} )) || { echo "$ext: none"; continue; }
  printf '%s: %d files, %d lines\n' $ext ${#files[@]} "$(cat "${files[@]}" | grep -cvE '^\s*(//|#|$)')"
done

### escape a value for sed
echo 'url = OLD' > conf; value='https://x.example/a?b=1&c=\2'
escaped=$(printf '%s\n' "$value" | sed -e 's/[\/&]/\\&/g'); sed -i "s/OLD/$escaped/" conf; cat conf
content=$(<conf); echo "${content/url/"a&b"}"

### sort the imports at the top of a file
printf '%s\n' 'import sys' 'import Abc' 'import os' 'import sys' '' 'main()' > m.py
end=$(grep -n -m1 '^$' m.py | cut -d: -f1)
{ head -n $((end - 1)) m.py | sort -fu; tail -n +"$end" m.py; } > m.new; diff -u m.py m.new | tail -n +3; mv m.new m.py

### change indentation from tabs to spaces
printf 'if x:\n\tif y:\n\t\tz\t# note\n' > f.py
grep -cP '^\t' f.py; expand -i -t4 f.py | tee g.py | cat -T; sed -E 's/^( +)\1/\1/' g.py

### insert a line after the last match
printf '%s\n' 'use a;' 'use b;' '' 'fn main() {}' > m.rs
tac m.rs | sed '0,/^use /s//use c;\n&/' | tac

### update a workflow with yq
cat > ci.yml <<'END'
# build
name: CI
on: [push]
jobs:
  test:
    steps:
      - uses: actions/checkout@v3 # pinned
      - run: make test
END
yq '.jobs.test.steps[].uses | select(.)' ci.yml
yq -i '.jobs.test.steps[0].uses = "actions/checkout@v4" | .jobs.test.steps += [{"run": "make lint"}]' ci.yml; cat ci.yml
yq -o=json -I0 '.on' ci.yml

### list the scripts of every package
mkdir -p packages/{a,b}; echo '{"name":"@x/a","scripts":{"build":"tsc","test":"jest"}}' > packages/a/package.json; echo '{"name":"@x/b"}' > packages/b/package.json
jq -r '.name as $n | (.scripts // {}) | to_entries[] | [$n, .key, .value] | @tsv' packages/*/package.json | column -t -s $'\t'
jq -s 'map({(.name): (.scripts | length)}) | add' packages/*/package.json

### find translations that are missing
echo '{"home":{"title":"Home","cta":"Go"},"bye":"Bye"}' > en.json; echo '{"home":{"title":"Start"}}' > de.json
keys() { jq -r 'paths(scalars) | join(".")' "$1" | sort; }
comm -23 <(keys en.json) <(keys de.json) | sed 's/^/missing: /'

### order packages by their dependencies
echo '{"app":["ui","core"],"ui":["core"],"core":["util"]}' | jq -r 'to_entries[] | .key as $k | .value[] | "\(.) \($k)"' | tsort | nl -w1 -s'. '

### clean build products
mkdir -p a/__pycache__ b/empty node_modules/x; touch a/__pycache__/m.pyc a/m.py b/x.o node_modules/x/y.o
find . -name node_modules -prune -o \( -name '*.o' -o -name __pycache__ \) -print | sort
find . -type d -name __pycache__ -exec rm -rf {} +; find b -name '*.o' -delete; find . -type d -empty -delete; find . | sort

### commands that are not there
for tool in jq definitely-not-here; do command -v "$tool" >/dev/null 2>&1 && echo "have $tool" || echo "lack $tool"; done
definitely-not-here --version; echo $?; type cd; which definitely-not-here; echo $?; hash nope 2>/dev/null || echo no hash

### write a file that holds shell syntax
cat > run.sh <<'OUTER'
cat <<-INNER
	home is \$HOME, args are $# and `echo ticks`
	INNER
echo 'it'"'"'s' "a \"quote\"" $'tab\there' \\
OUTER
sh run.sh 1 2 | head -1; bash run.sh | tail -1; wc run.sh

### a byte-exact copy through a variable
printf 'a\n\n\n' > f; v=$(cat f; echo x); printf %s "${v%x}" | cmp - f && echo same
IFS= read -r -d '' w < f; echo "${#w}"; mapfile -t lines < f; echo "${#lines[@]}"

### lines that are too long
{ echo short; printf 'x%.0s' {1..90}; echo; printf 'é%.0s' {1..60}; echo; } > f.md
awk 'length > 80 {print FILENAME ":" FNR ": " length}' f.md; grep -nE '.{61,}' f.md | cut -c1-12; wc -L f.md

### rewrap a comment
printf '// %s\n' 'This comment was written on one very long line and has to be wrapped to fit the style guide.' > c.js; echo 'let x = 1;' >> c.js
fmt -w 44 -p '//' c.js

### diff statistics
mkdir a b; seq 10 > a/f; seq 3 12 > b/f; echo new > b/g
diff -ruN a b | awk '/^\+\+\+/ {f=$2; next} /^---/ {next} /^\+/ {add[f]++} /^-/ {del[f]++} END {for (f in add) print f, "+" add[f], "-" del[f]+0}' | sort
diff a/f b/f; diff -q a b; echo $?

### next migration number
mkdir m; touch m/0007_a.sql m/0008_b.sql m/0009_c.sql
last=$(ls m | sort | tail -1 | grep -o '^[0-9]*'); printf -v next '%04d' $((10#$last + 1)); touch "m/${next}_d.sql"; ls -1r m | head -2
echo $((last + 1))

### read a TOML section
printf '%s\n' '[package]' 'name = "demo"' 'version = "0.3.1"' '' '[dependencies]' 'serde = { version = "1", features = ["derive"] }' 'log = "0.4"' > Cargo.toml
sed -n 's/^version *= *"\(.*\)"/\1/p' Cargo.toml
awk -F' = ' '/^\[/ {in_deps = ($0 == "[dependencies]"); next} in_deps && NF {print $1}' Cargo.toml | xargs

### extract code blocks from markdown
printf '%s\n' text '```bash' 'echo one' '```' more '```js' 'x()' '```' '```bash' 'echo two' '```' > d.md
awk '/^```bash/ {f = sprintf("block%02d.sh", ++n); next} /^```/ {close(f); f = ""} f {print > f}' d.md
for b in block*.sh; do echo "$b: $(bash "$b")"; done

### a tiny test runner
test_sum() { [ $((2 + 2)) -eq 4 ]; }; test_text() { [[ abc == a*d ]]; }; test_exit() { exit 3; }
failed=0
for t in $(declare -F | awk '$3 ~ /^test_/ {print $3}'); do
  if ( "$t" ); then echo "ok $t"; else echo "not ok $t ($?)"; ((++failed)); fi
done
compgen -A function test_ | wc -l; exit $failed

### a script saved with CRLF
printf 'name=x\r\necho "[$name]"\r\n\r\n' > s.sh; file s.sh
bash s.sh 2>&1 | cat -v; tr -d '\r' < s.sh | bash

### permissions of scripts
mkdir bin; printf '#!/bin/sh\n' > bin/a; echo data > bin/b; chmod 600 bin/b
grep -rl '^#!' bin | xargs chmod u+x,go-r; stat -c '%A %a %n' bin/*; find bin -type f -perm -u+x; ls -l bin | cut -c1-10 | tail -n +2

### trace a few commands
x='a b'; set -x; y=$(echo "$x"); set +x
PS4='+${LINENO}: '; ( set -x; for i in 1 2; do [ $i = 2 ] && : "$y"; done; arr=(1 "$x"); (( 1 + 1 )) )

### search across lines with grep
printf 'try {\n  go();\n} catch (e) {\n}\nend\n' > a.js
grep -Pzo 'catch \(\w+\) \{\s*\}' a.js | tr '\0' '\n'; grep -n -e try -e end --color=never a.js; grep -c '' a.js; grep -b -o go a.js

### back up before editing
echo v1 > c; cp c{,.orig}; cp --backup=numbered c.orig c; cp --backup=numbered c.orig c; cp -n c.orig c; mv -v c.orig old; ls; install -Dm644 c out/etc/c; find out -type f -printf '%p %m %s\n'

### embed a file as a C array and as JSON
printf 'Hi "you"\n\t' > msg.txt; xxd -i msg.txt; jq -Rs '{content: .}' msg.txt; jq -n --rawfile t msg.txt '$t | @base64' -r | base64 -d | cmp - msg.txt

### pull attributes out of XML
echo '<suite><case name="a" time="0.5"/><case name="b &amp; c" time="1.5"><failure/></case></suite>' > r.xml
sed 's/></>\n</g' r.xml | sed -nE 's/.*name="([^"]*)" time="([^"]*)".*/\2\t\1/p' | sed 's/&amp;/\&/g' | sort -rg
grep -o '<failure' r.xml | wc -l

### the difference between two texts by word
a='the quick brown fox'; b='the slow brown dog'
diff <(tr ' ' '\n' <<<"$a") <(tr ' ' '\n' <<<"$b") --unchanged-line-format='' --old-line-format='-%L' --new-line-format='+%L'
cmp <(echo "$a") <(echo "$b") | sed 's/.*differ: //'
