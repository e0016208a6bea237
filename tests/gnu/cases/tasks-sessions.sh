### a release script from start to end
cat > release.sh <<'END'
#!/usr/bin/env bash
set -euo pipefail
IFS=$'\n\t'
readonly ROOT=${0%/*} DIST=dist
die() { printf >&2 '%s: %s\n' "${0##*/}" "$*"; exit 1; }
(($#)) || die "usage: ${0##*/} VERSION"
[[ $1 =~ ^[0-9]+(\.[0-9]+){2}$ ]] || die "bad version" "$1"
rm -rf "${DIST:?}"/*; install -d "$DIST/app-$1/bin"
sed "s/@VERSION@/$1/" "$ROOT/app.in" | install -m 0755 /dev/stdin "$DIST/app-$1/bin/app"
tar -C "$DIST" -czf "$DIST/app-$1.tar.gz" "app-$1"
(cd "$DIST" && sha256sum -- *.gz > SHA256SUMS && sha256sum -c --quiet SHA256SUMS)
tar -xzOf "$DIST"/*.gz --wildcards '*/bin/app' | bash
END
echo 'echo app @VERSION@' > app.in; chmod +x release.sh; ./release.sh; ./release.sh 1.2; ./release.sh 1.2.3; find dist -type f -printf '%m %P\n' | sort -k2

### usage text taken from the script's own comments
cat > t.sh <<'END'
#!/bin/bash
## Usage: t.sh [-h] [--out FILE]
##   -h  show help
opts=$(getopt -o ho: -l help,out: -n t.sh -- "$@") || exit 2
eval set -- "$opts"
while :; do case $1 in -h|--help) sed -n 's/^## \?//p' "$0"; exit;; -o|--out) echo "out=$2"; shift 2;; --) shift; break;; esac; done
printf 'rest=%s\n' "$@"
END
bash t.sh -h; bash t.sh 'a b' --ou="x y" c; bash t.sh --bad; echo $?

### an INI parser in plain shell
printf '%s\r\n' '; note' '[db]' 'host = a b ; inline' 'port=1' '' '[ui]' 'title = "x=y"' > c.ini
declare -A conf; while IFS='= ' read -r key value; do
  key=${key%$'\r'} value=${value%$'\r'}
  case $key in ''|\;*) ;; \[*\]) section=${key//[][]/};; *) value=${value%% ;*}; value=${value#\"}; conf[$section.$key]=${value%\"};; esac
done < c.ini
for k in "${!conf[@]}"; do printf '%s\t%s\n' "$k" "${conf[$k]}"; done | sort; echo "${conf[@]@K}" | wc -w

### quoted CSV parsed with a regular expression
line='1,"a, ""b""",,x'; re='^("([^"]|"")*"|[^,]*)(,|$)'
while [[ -n $line && $line =~ $re ]]; do f=${BASH_REMATCH[1]}; line=${line:${#BASH_REMATCH[0]}}; f=${f#\"} f=${f%\"}; echo "[${f//\"\"/\"}]"; done

### breadth-first search through includes
echo 'include b
include c' > a; echo 'include c' > b; echo 'include a' > c
queue=(a); declare -A depth=([a]=0)
while ((${#queue[@]})); do n=${queue[0]}; queue=("${queue[@]:1}")
  for m in $(awk '/^include/ {print $2}' "$n"); do [[ ${depth[$m]+set} ]] && { echo "seen $m"; continue; }; depth[$m]=$((depth[$n] + 1)); queue+=("$m"); done
done; declare -p depth

### a report with awk functions and sorted output
printf '%s\n' 'b 30 2' 'a 5 1' 'c 1200.5 4' 'a 7 3' > d
awk 'function bar(n,   s) {while (n-- > 0) s = s "*"; return s}
function commas(x,   s) {s = sprintf("%.2f", x); while (s ~ /[0-9]{4}/) sub(/[0-9]{3}[,.]/, ",&", s); return s}
function by_value(i1, v1, i2, v2) {return v2 - v1}
{t[$1] += $2; n[$1] += $3}
END {PROCINFO["sorted_in"] = "by_value"; for (k in t) printf "%-*s %10s %s\n", 3, k, commas(t[k]), bar(n[k]); print length(t), asort(n), n[1], typeof(n), isarray(t)}' d

### awk across several files
printf 'a\nb\n' > 1.txt; : > 2.txt; echo c > 3.txt
awk 'BEGINFILE {n = 0} {n++} ENDFILE {print FILENAME, n, tag}' tag=x 1.txt 2.txt tag=y 3.txt; awk 'FNR == 1 {print ARGIND, $0; nextfile}' ?.txt
awk 'BEGIN {while ((getline l < ARGV[1]) > 0) s = s l; print s, (getline l < "nope"), ERRNO; print "e" > "/dev/stderr"}' 1.txt; awk 1 nope 3.txt; echo $?

### awk with a pattern for records and a switch
printf 'a=1;;b=22;c=x' | awk -v RS=';+' -F= '{switch ($2) {case /^[0-9]$/: k = "digit"; break; case 22: k = "pair"; break; default: k = "other"}; printf "%s %s [%s]\n", $1, k, RT}'
echo 'Foo BAR' | awk 'BEGIN {IGNORECASE = 1} /bar/ {n = patsplit($0, p, /o+|a/); print n, p[2], strtonum("0x1f"), and(6, 3), lshift(1, 4), match($0, /O+/), RLENGTH}'

### mistakes in awk programs [ignore stderr]
echo a | awk '{print $1'; echo $?; echo a | awk '{prnt $1}'; echo $?; echo a | awk '{nope($1)}'; echo $?; echo a b | awk "{print $1}"; echo a | awk '{x[1]; x = 2}'; echo $?

### the hold space
printf '%s\n' '[a]' x=1 y=2 '' '[b]' x=3 > f
sed -n '/^\[/{h;d}; /=/{G;s/\(.*\)\n\[\(.*\)\]/\2.\1/p}' f; sed -n '/y=2/{x;p;x};h' f; sed '/./{H;$!d};x;/x=3/!d' f; sed -n '1!G;h;$p' f | head -2; sed '$!N;/^\(.*\)\n\1$/!P;D' <<<$'q\nq\nr'; sed = f | sed 'N;s/\n/: /;2q'; sed -n '/x=1/,+1w out' f; sed -s -n '$F;$l' f out

### delete a function and squeeze empty lines
printf '%s\n' 'keep() {' '}' '' 'old() {' '  if x; then' '    y' '  fi' '}' '' '' 'end' > s.sh
sed -i '/^old() {/,/^}/d' s.sh; cat -s s.sh; sed '/^$/N;/^\n$/D' s.sh | wc -l; sed -e :a -e '/^\n*$/{$d;N;ba' -e '}' <<<$'a\n\n'; sed '/^keep/,/^}/c\replaced' s.sh | head -1; sed '1,2s/^/# /;$a tail' s.sh | cat -n

### sed with a variable that breaks it
echo 'path=X' > f; v=/usr/bin; sed "s/X/$v/" f; v=$'a\nb'; sed "s|X|$v|" f; n=; sed -n "${n},3p" f; sed -n 0p f; sed '/X/{p' f; sed -E 's/(X/y/' f; sed 'y/ab/c/' f; sed -i s/a/b/; sed k f; sed -E 's/.*?=//' f

### revert one file of a patch
mkdir -p a/d b/d; seq 20 > a/d/x; seq 20 | sed '2s/$/!/; 18d' > b/d/x; echo gone > a/y; printf 'no newline' > b/z
diff -ruN a b | sed -E 's/^(---|\+\+\+) ([^\t]*)\t20.*/\1 \2/' | tee p | grep -v '^[-+]\{3\}'; cp -r a w; sed -i '1i extra' w/d/x; patch -d w -p1 < p; patch -d w -p1 -N -r - < p; echo $?; find w -type f | sort

### a patch with wrong counts
seq 5 > f; printf '%s\n' '--- f' '+++ f' '@@ -1,5 +1,5 @@' ' 1' '-2' '+two' ' 3' 'text' > p; patch < p; echo $?
printf '%s\n' '--- a/nope' '+++ b/nope' '@@ -1 +1 @@' -x +y | patch -p1 --batch; printf '%s\n' '*** Begin Patch' '*** Update File: f' '@@' -1 +one '*** End Patch' | patch f; echo $?

### diffs that ignore noise
printf 'int  a;\n\nB\r\n// 2023\n' > x; printf 'int a;\nb\n// 2024\n' > y; diff -wBi -I '^//' x y; echo $?; diff -U0 --strip-trailing-cr x y | tail -n +3; diff -c x y | tail -n +3 | cat -A; diff -s x x; diff --color=always x y | head -2 | cat -v; cmp -l x y | head -2

### ripgrep and ignore files
mkdir -p .git src/gen .cfg; printf 'gen/\n*.log\n' > .gitignore; for f in src/a.rs src/gen/b.rs x.log .cfg/c; do echo 'let Needle = needle;' > $f; done
s() { rg --sort path "$@" .; }; s -l needle; s -l --hidden needle; s -l --no-ignore needle; s --count-matches -S needle; s --vimgrep Needle; s -o --column -e 'n\w+' -trust; s --json Needle | jq -c 'select(.type == "match").data | [.path.text, .submatches[0].start]'; s 'let (' ; s -P 'let (?=N)' -M 5; s nothing; echo $?

### context groups across files
printf '%s\n' a ERR b c d ERR > 1.log; printf '%s\n' ERR z > 2.log; grep -n -C1 ERR *.log; grep -h -A1 --no-group-separator ERR *.log | xargs; grep -m1 -B9 ERR 1.log; grep -lZ z *.log | xargs -0 echo; grep -vc ERR *.log; grep --color=always -n z 2.log | cat -v; egrep -x 'a|z' *.log; grep -1 d 1.log

### a pivot in jq
echo '[{"d":"mon","k":"a","v":1},{"d":"mon","k":"b","v":2.5},{"d":"tue","k":"a","v":4}]' | jq -r '(map(.k) | unique) as $ks | ["day"] + $ks, (group_by(.d)[] | (map({(.k): .v}) | add) as $r | [.[0].d] + [$ks[] | $r[.] // 0]) | @tsv' | column -t -R 2,3

### recursion and definitions in jq
echo '{"n":"r","c":[{"n":"a","c":[{"n":"b"}]},{"n":"z","c":[]}]}' > t.json
jq -r 'def show($d): ("  " * $d // "") + .n, (.c[]? | show($d + 1)); show(0)' t.json; jq -c '[.. | objects | .n], [paths(. == "b")], del(.. | select(. == [])), (.c |= map(select(has("c") and (.c | any(.n | startswith("b")))))), pick(.c[0].n), ([tostream] | length)' t.json
jq -n 'try error({code: 1}) catch .code, (label $out | foreach range(9) as $i (0; . + $i; if . > 2 then ., break $out else empty end)), (12.3456 * 100 | round / 100), ("x" | ltrimstr("y") | ascii_downcase | tojson)'; jq -n '"bad\n" | halt_error(3)'; echo $?

### edit a lock file in place
echo '{"packages":{"":{"v":"1"},"node_modules/a":{"v":"1.0.0","dev":true},"node_modules/b/node_modules/a":{"v":"2.1.0"}}}' > l.json
jq -r '.packages | to_entries | map(select(.key != "") | {n: (.key | split("node_modules/") | last), v: .value.v}) | group_by(.n)[] | select(length > 1) | "\(.[0].n): \(map(.v) | sort_by(split(".") | map(tonumber)) | join(", "))"' l.json
cat <<<"$(jq '.packages |= with_entries(select(.value.dev | not))' l.json)" > l.json; jq '.packages | keys_unsorted' -c l.json; jq . l.json > l.json; wc -c l.json

### merge YAML with anchors
printf '%s\n' 'base: &b' '  image: "app:1"' '  env: {A: 1}' 'web:' '  <<: *b' '  cmd: |' '    run' '    now' '  ports:' '  - 80:80' > a.yml; printf 'web:\n  replicas: 2\n' > b.yml
yq '.web.image, (.web.cmd | length), (keys | join(","))' a.yml 2>/dev/null; yq eval-all 'select(fi == 0) * select(fi == 1) | .web | pick(["cmd", "ports", "replicas"])' a.yml b.yml 2>/dev/null; yq -o=props b.yml; yq -e '.nope' b.yml; echo $?; yq '.web | to_entries | .[] | .key + "=" + .value' b.yml

### tables converted by yq
printf 'n,age\nAl,3\n"B, o",4\n' > p.csv; yq -p csv -o json -I0 p.csv; yq -p csv -o yaml 'map(select(.age > 3))' p.csv; echo '- {a: 1, b: x}' | yq -o csv; printf -- '---\ntitle: T\n---\nbody\n' > post.md; yq --front-matter=extract .title post.md

### schema changes in a transaction
sqlite3 app.db <<'END'
PRAGMA foreign_keys = ON;
CREATE TABLE u(id INTEGER PRIMARY KEY, email TEXT UNIQUE NOT NULL, meta TEXT);
INSERT INTO u(email, meta) VALUES ('a@x', '{"p":"pro"}'), ('b@x', NULL);
BEGIN; ALTER TABLE u ADD COLUMN n INT DEFAULT 0; ROLLBACK;
INSERT INTO u(email) VALUES ('a@x');
INSERT INTO u(email) VALUES ('a@x') ON CONFLICT(email) DO UPDATE SET meta = json_set(meta, '$.seen', 1) RETURNING meta;
.nullvalue NULL
.mode box
SELECT email, meta ->> 'p' AS plan FROM u;
.mode line
PRAGMA integrity_check;
END
echo "rc=$?"; sqlite3 -separator $'\t' app.db 'pragma table_info(u)'; file -b app.db | cut -d, -f1

### export a query and read it in a loop
printf 'd\tv\n2024-01-30\t1.5\n2024-02-02\t2\n2024-02-09\t4\n' > t.tsv
sqlite3 :memory: -cmd '.mode tabs' -cmd '.import t.tsv t' -csv -header "select strftime('%Y-%m', d) m, sum(v) s, printf('%.1f%%', 100.0 * sum(v) / (select sum(v) from t)) p from t group by 1"
sqlite3 :memory: 'with recursive c(x) as (select 1 union all select x + 1 from c limit 3) select x, x / 2.0 from c' | while IFS='|' read -r a b; do echo "$a:$b"; done; sqlite3 x.db '.once o.txt' 'select 1' '.mode insert t' "select 'a''b', null"; cat o.txt

### sessions from a web log
printf '%s\n' '1.1.1.1 - - [10/Oct/2023:13:55:36 +0000] "GET /a?x=1 HTTP/1.1" 200 512 "-" "Mozilla/5.0 (X11)"' '2.2.2.2 - bo [10/Oct/2023:14:01:00 +0000] "POST /b HTTP/1.1" 500 - "http://r/" "curl/8"' > a.log
awk -F'"' '{print $6}' a.log | cut -d/ -f1; sed -E 's/.*\[([0-9]+)\/(\w+)\/([0-9]+):([^ ]+).*/\1 \2 \3 \4/' a.log | date -f - +%s; awk '{gsub(/[][]/, ""); split($4, t, /[\/:]/); printf "%s-%02d %sh %.1fK\n", t[3], (index("JanFebMarAprMayJunJulAugSepOct", t[2]) + 2) / 3, t[4], $10 / 1024}' a.log; sort -t' ' -k4.9,4.12n -k4.5,4.7M -k4.14r a.log | cut -c1-7

### unpack whatever arrives
mkdir s; echo x > s/f; tar cf a.tar s; tar czf b.tgz s; zip -qr c.zip s; seq 200 | gzip > d.gz; echo text > e.zip
for a in a.tar b.tgz c.zip d.gz e.zip; do t=$(file -b --mime-type $a); echo "$a $t"; case $t in */x-tar) tar tf $a;; */zip) unzip -qql $a | awk '{print $1, $4}';; */gzip) tar tzf $a 2>/dev/null || zcat $a | tail -1;; *) unzip -q $a 2>&1 | head -1; tar xzf $a;; esac; done

### update an archive
mkdir p; echo 1 > p/a; echo 2 > p/b; find p -type f | sort | tar cf x.tar -T -; echo 3 > c; tar rf x.tar c; tar --delete -f x.tar p/a; tar xvf x.tar --transform 's,^p/,q/,' --show-transformed-names; tar xf x.tar nope; echo $?; zip -q z.zip p/a c; zip z.zip p/b; zip -d z.zip c; unzip -n z.zip; zipinfo -1 z.zip

### recognise source files
echo '{"a":1}' > a.json; printf 'a,b\n1,2\n3,4\n' > b.csv; printf '#!/usr/bin/env python3\nprint(1)\n' > c.py; echo '<!DOCTYPE html><html></html>' > d.html; echo 'é' > e.md; : > f; printf '%%PDF-1.4\n' > g.pdf; printf '#include <stdio.h>\nint main() {}\n' > h.c; printf '\xef\xbb\xbfx' > i; echo '<?xml version="1.0"?><a/>' > j; ln -s f k; mkdir l; file * nope

### sizes as du and stat give them
mkdir -p p/{a,b/c}; head -c 5000 /dev/zero > p/a/f; head -c 100 /dev/zero > p/b/c/g; head -c 2000000 /dev/zero > p/h
du -h --apparent-size p/h p/a/f; du -k p/h p/a/f p/b/c/g; stat --printf '%s\t%F\t%n\n' p/h p/a/f; find p -type f -size -2k -o -type f -size +1000k | sort; find p -type f -exec cat {} + | wc -c | numfmt --to=iec; ls -lS p/h | awk '{print $5}'; df -P . | head -1 | awk '{print $1, $NF}'

### numbered renames without collisions
for n in 'IMG 10.JPG' 'IMG 9.JPG' 'img 1.jpeg'; do echo "$n" > "$n"; done; i=0
printf '%s\0' * | sort -zVf | while IFS= read -rd '' f; do mv -nv -- "$f" "$(printf 'photo_%03d.jpg' $((++i)))"; done; grep '' *

### a parallel map that keeps its order
seq 6 | xargs -P3 -I% sh -c 'sleep 0.0$((7 - %)); echo % $((% * %))' | sort -n | cut -d' ' -f2 | paste -sd' '; printf '%s\0' a 'b c' | xargs -0 -n1 -P2 bash -c 'echo "${1^^}" > "$1.out"' _; cat ./*.out; echo 1 | xargs nope; echo $?; seq 3 | xargs -n1 sh -c 'exit 255'; echo $?

### a watchdog for a slow step
run() { "${@:2}" & local p=$!; ( sleep "$1"; kill $p 2>/dev/null ) > /dev/null & local w=$!; wait $p 2>/dev/null; local s=$?; kill $w 2>/dev/null; return $s; }
run 0.1 sleep 3; echo $?; run 1 true; echo $?; timeout -s INT 0.1 sleep 2; echo $?; timeout --preserve-status 0.1 sleep 2; echo $?; timeout 1 run; echo $?; timeout 1s bash -c 'exit 5'; echo $?

### capture both streams and the status apart
f() { echo out; echo err >&2; return 3; }; { e=$(f 2>&1 >&3); s=$?; } 3> o; echo "$e $s $(<o)"; if ! r=$(f 2>/dev/null); then echo "failed: $r $?"; fi; f > >(sed 's/^/O /') 2> /dev/null; wait $!; f 2>&1 | while IFS= read -r l; do printf '[%s]\n' "$l"; done; echo "${PIPESTATUS[0]}"

### a stack trace from a trap
cat > t.sh <<'END'
set -E
trace() { local i; for ((i = 1; i < ${#FUNCNAME[@]}; i++)); do echo "  ${FUNCNAME[i]} ${BASH_SOURCE[i]}:${BASH_LINENO[i-1]}"; done; exit 1; }
trap trace ERR
inner() { grep -q x /dev/null; }
outer() {
  inner
}
outer
END
bash t.sh; bash -c 'trap "echo \"> \$BASH_COMMAND\"" DEBUG; a=1; echo $a'; bash -v <<<'echo v # c'

### save state and load it again
declare -A m=([k]="it's" ['a b']=$'x\ny'); l=(1 '2 3'); n=5; greet() { local who=${1:-you}; if [[ $who ]]; then echo "hi $who" >&2; fi; for i in 1; do :; done; }
{ declare -p m l n; declare -f greet; } > state; cat state; bash -c '. ./state; greet; echo "${m[a b]} ${l[1]}"'; echo "${n@A} ${l[*]@Q} ${m@a}"; export n; export -p | grep ' n='

### a grid in nested loops
declare -A g; for ((y = 0; y < 3; y++)); do for x in {0..3}; do ((x == 3)) && continue 2; ((g[$x,$y] = x ^ y)); ((y == 2 && x == 1)) && break 2; done; done
for y in 0 1 2; do for x in 0 1 2; do printf '%2s' "${g[$x,$y]-.}"; done; echo; done; i=0; until ((i >= 2)); do echo $((i++)); done

### edit distance in the shell
a=kitten b=sitting; prev=($(seq 0 ${#b}))
for ((i = 1; i <= ${#a}; i++)); do cur=($i); for ((j = 1; j <= ${#b}; j++)); do [[ ${a:i-1:1} == "${b:j-1:1}" ]]; c=$?; ((m = prev[j-1] + c, m = prev[j] + 1 < m ? prev[j] + 1 : m, cur[j] = cur[j-1] + 1 < m ? cur[j-1] + 1 : m)); done; prev=("${cur[@]}"); done; echo "${prev[-1]}"

### percent-encoding in the shell
enc() { local LC_ALL=C i c; for ((i = 0; i < ${#1}; i++)); do c=${1:i:1}; case $c in [a-zA-Z0-9.~_-]) printf %s "$c";; *) printf '%%%02X' "'$c";; esac; done; echo; }; enc 'a b/é✓'; s=é; echo ${#s}

### functions in bc
bc -q <<'END'
define f(n) { if (n < 2) return 1; return n * f(n - 1); }
f(60); 2^300
scale = 4; for (i = 1; i <= 2; i++) print i, ": ", sqrt(i), "\n"
-1/3; 10 % 3; ibase = 2; 1010
END
echo '1/0' | bc 2>&1 | grep -o 'Divide.*'; echo '1.5e3' | bc; echo '4*a(1)' | bc -l; BC_LINE_LENGTH=0 bc <<<'7^99'; expr abc123 : '[a-z]*\([0-9]*\)'; expr 1 + x; expr 0; echo $?

### business days and month ends
for m in 2023-02 2024-02 2024-12; do date -d "$m-01 +1 month -1 day" '+%F %a'; done; echo $(( ($(date -d 2024-12-25 +%s) - $(date -d '2024-01-01' +%s)) / 86400 )); date -d '2024-05-15 3 weeks ago' +%D; date -d '2024-05-15 yesterday 17:30' '+%A %B %-d, %Y %l:%M %P'; ms=1715731200123; date -ud "@${ms:0:-3}.${ms: -3}" +%FT%T.%3NZ; TZ=Europe/Berlin date -d 'TZ="America/Los_Angeles" 2024-03-31 09:00'

### patch bytes of a binary
printf 'HEAD\x00\x01\x02\x03TAIL' > b; off=$(grep -abo TAIL b | cut -d: -f1); printf '\xff' | dd of=b bs=1 seek=$((off - 1)) conv=notrunc status=none; xxd -g1 -c8 b; xxd b | sed 's/4845/6865/' | xxd -r | od -Ax -tx1z; truncate -s -4 b; xxd -b -l2 b; LC_ALL=C grep -c $'\xff' b; LC_ALL=C sed 's/\xff/!/' b | cat -v; dd if=/dev/zero of=z bs=1K count=2 2>&1 | head -2

### invisible characters
printf 'a\xc2\xa0b\xe2\x80\x8b c\xe2\x80\x99\x07\n\xff\n' > f; cat -A f; grep -naxv '.*' f | cut -d: -f1; grep -aoP '\x{200B}|\p{Zs}' f | od -An -tx1; sed 's/\xc2\xa0/ /g; s/[[:cntrl:]]//g' f | iconv -c -t ascii//TRANSLIT; sed -n l f; LC_ALL=C tr -cd '\11\12\40-\176' < f; awk '{print length}' f 2>/dev/null

### align a markdown table
printf '%s\n' '|name|qty|' '|-|-|' '|Äpfel|12|' '|kiwi|7|' | column -t -s'|' -o' | ' | sed 's/^ //; s/ $//; 2s/[^|]/-/g'

### words for each section of a document
printf '%s\n' '# T' 'one two' '## A' 'three' '```' '# not a heading' '```' '## B b' 'four five six' > d.md
awk '/^```/ {code = !code; next} code {next} /^#+ / {h[++n] = $0; next} {w[n] += NF} END {for (i = 1; i <= n; i++) printf "%3d %s\n", w[i], h[i]}' d.md; csplit -s d.md '/^## /' '{1}'; wc -l xx*; fold -sw 10 xx02 | sed 's/^/> /'

### text out of a web page
echo '<html><head><title>T &amp; U</title><script>var a = "<b>";</script></head><body><a href="/x?a=1" class=l>One</a><p>Two
lines</p><A HREF='"'y'"'>3</A></body></html>' > p.html
grep -oiP 'href=["\x27]\K[^"\x27]+' p.html; sed -n 's:.*<title>\(.*\)</title>.*:\1:p' p.html; tr '\n' ' ' < p.html | sed -E 's#<script>.*</script>##; s/<[^>]+>/ /g; s/ +/ /g'; grep -Pzo '(?s)<p>.*?</p>' p.html | tr -d '\0'

### files that belong to no test
mkdir -p src/x tests/x; touch src/{a,b,x/c}.py tests/{test_a,x/test_c}.py
comm -23 <(cd src; find . -name '*.py' | sort) <(cd tests; find . -name 'test_*' | sed 's|/test_|/|' | sort); find src -type d \! -exec test -e '{}/__init__.py' \; -print | sort; find . -type f -printf '%h\n' | sort | uniq -c; find src -name '*.py' | xargs -n1 basename -s .py | sort | xargs; find . -print | sort | sed -e 's;[^/]*/;|  ;g'

### a Makefile's logic by hand
echo a > in; build() { [[ $2 -nt $1 ]] && { echo "fresh $2"; return; }; tr a-z A-Z < "$1" > "$2"; echo "built $2"; }; touch -d '1 hour ago' in; build in out; build in out; touch -r out -d '+1 min' in; build in out; find . -mmin -5 -type f | sort; [ in -ef ./in ] && echo same

### spinners and colours without a terminal
if [ -t 1 ] && command -v tput > /dev/null; then red=$(tput setaf 1); else red=; fi; echo "${red}plain"; G='\033[0;32m' N=$'\e[0m'; printf "${G}ok%s\n" "$N" | cat -v; printf '%b\n' "${G}x" | cat -v; printf '=%.0s' {1..10}; printf '\n%*s\n' $(((20 + 5) / 2)) title; printf '%s\n' "${COLUMNS:-80}"; printf '%-10s' a | tr ' ' .; echo

### a counter shared by jobs
echo 0 > n; add() { until mkdir lock 2>/dev/null; do sleep 0.01; done; echo $(($(<n) + 1)) > n; rmdir lock; }; for i in {1..8}; do add & done; wait; cat n; for i in 1 2 3; do (for j in {1..50}; do echo "$i" >> log; done) & done; wait; sort log | uniq -c

### portable shell under sh
cat > p.sh <<'END'
n=`expr $# + 0`; for a; do case "$a" in *[!0-9]*|'') echo "not a number: $a";; *) s=$((${s:-0} + a));; esac; done
OLD=$IFS; IFS=.; v=1.2.3; set -- $v; IFS=$OLD; eval "last=\${$#}"; test "x$s" != x && printf '%s %s %s\n' "$n" "$s" "$last"
: > empty; [ -s empty ] || { echo empty; false; }
END
sh p.sh 4 x 5; echo $?
