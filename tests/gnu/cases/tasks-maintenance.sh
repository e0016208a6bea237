### bump a version across files and show the diff
mkdir -p pkg/{a,b}; for p in a b; do printf '{\n  "name": "%s",\n  "version": "1.9.9"\n}\n' $p > pkg/$p/package.json; done; cp -a pkg old
for f in pkg/*/package.json; do IFS=. read -r x y z < <(jq -r .version "$f"); jq --arg v "$x.$((y+1)).0" '.version=$v' "$f" > "$f.tmp" && mv "$f.tmp" "$f"; done
diff -ru old pkg | grep -v '^\(---\|+++\)'
### rotate logs and keep three
for i in 1 2 3 4 5; do echo "run $i" > app.log; for n in 2 1; do [ -f app.log.$n.gz ] && mv app.log.$n.gz app.log.$((n+1)).gz; done; gzip -c app.log > app.log.1.gz; : > app.log; done; ls; zcat app.log.*.gz
### a markdown table from CSV
printf 'name,qty\nwidget,3\n"big, gadget",12\n' > d.csv
awk -v FPAT='[^,]*|"[^"]*"' '{gsub(/"/,"",$1); printf "| %-12s | %4s |\n",$1,$2} NR==1{print "|---|---|"}' d.csv
### find duplicate files
mkdir -p a b; echo x > a/1; echo x > 'b/two words'; echo y > b/3
find . -type f -exec sha256sum {} + | sort | uniq -w64 -D | cut -c67-
### retry with backoff
n=0; flaky() { ((++n >= 3)); }; delay=1
for try in {1..5}; do flaky && { echo "ok on $try"; break; }; echo "wait $delay" >&2; sleep 0.0$delay; ((delay*=2)); done
### parse an INI file into an array
printf '[db]\nhost = localhost ; c\nport=5432\n\n[web]\nport = 80\n' > c.ini; declare -A c
while IFS='= ' read -r k v; do case $k in \[*\]) s=${k//[][]/};; ''|\;*) ;; *) c[$s.$k]=${v%% ;*};; esac; done < c.ini
for k in $(printf '%s\n' "${!c[@]}" | sort); do echo "$k=${c[$k]}"; done
### a table of contents
printf '# Top\n## Getting Started!\n```\n# not\n```\n### API & CLI\n' > R.md
awk '/^```/{f=!f} !f&&/^#+ /{l=length($1); $1=""; t=substr($0,2); a=tolower(t); gsub(/[^a-z0-9 -]/,"",a); gsub(/ /,"-",a); printf "%*s- [%s](#%s)\n",2*(l-1),"",t,a}' R.md
### percentiles of latencies
seq 1 200 | awk '{print ($1*37)%101}' | sort -n > l; n=$(wc -l < l); for p in 50 95 99; do echo "p$p $(sed -n "$(( (n*p+99)/100 ))p" l)"; done; paste -sd+ l | bc
### rename files to kebab case
touch 'My File.TXT' someCamelCase.js snake_case.py
for f in *; do n=$(sed -E 's/([a-z])([A-Z])/\1-\2/g; s/[ _]/-/g; s/.*/\L&/' <<< "$f"); [ "$f" = "$n" ] || mv -v -- "$f" "$n"; done
### merge JSON configs
echo '{"a":{"x":1,"l":[1]},"b":1}' > 1.json; echo '{"a":{"y":2,"l":[2]},"b":null}' > 2.json
jq -S -s 'reduce .[] as $o ({}; . * $o) | del(..|nulls)' ?.json
### flatten JSON to env lines
echo '{"db":{"host":"h x","ports":[1,2]},"on":true}' | jq -r 'paths(scalars) as $p | "\($p|map(tostring)|join("_")|ascii_upcase)=\(getpath($p)|@sh)"' > e; . ./e; echo "$DB_HOST $DB_PORTS_1 $ON"
### insert an import after the last one
printf 'import a\nimport b\n\nmain()\n' > m.py; n=$(grep -n '^import' m.py | tail -1 | cut -d: -f1); sed -i "${n}a import c" m.py; cat -A m.py
### replace a marked block
printf 'a\n# BEGIN\nold\n# END\nz\n' > f; printf 'new/1 &\nnew2\n' > n; sed -i -e '/# BEGIN/,/# END/{//!d}' -e '/# BEGIN/r n' f; cat f
### apply a patch, and take it back
seq 10 > n; sed 's/5/five/' n > m; diff -u --label a/n --label b/n n m > p; patch -p1 --dry-run < p; patch -p1 -b < p; patch -R -p1 < p; cmp n n.orig && echo same
### lines of code by extension
mkdir -p s/node_modules; seq 3 > s/a.ts; seq 5 > s/b.ts; seq 2 > s/c.md; seq 9 > s/node_modules/x.ts
find s -name node_modules -prune -o -type f -print0 | xargs -0 wc -l | awk '$2!="total"{n=split($2,p,"."); t[p[n]]+=$1} END{for(e in t) print t[e], e}' | sort -rn | column -t
### a cleanup trap in strict mode
cat > s.sh <<'END'
set -Eeuo pipefail
t=$(mktemp -d); trap 'rm -rf "$t"; echo cleaned' EXIT; trap 'echo "failed at $LINENO: $BASH_COMMAND" >&2' ERR
echo a > "$t/f"; grep -q b "$t/f"; echo no
END
bash s.sh; echo $?
### long options by hand
p() { local v=0 o= a=(); while (($#)); do case $1 in -v|--verbose) ((++v));; --out=*) o=${1#*=};; -o) o=${2:?}; shift;; --) shift; a+=("$@"); break;; -*) echo "bad $1" >&2; return 2;; *) a+=("$1");; esac; shift; done; declare -p v o a; }; p -v x --out='a b' -v -- -y; p -z
### a range of dates
d=2024-02-27; while [[ $d < 2024-03-02 ]]; do date -d $d '+%a %d %b week %V'; d=$(date -I -d "$d + 1 day"); done; echo $(( ($(date -d 2025-01-01 +%s) - $(date -d 2024-01-01 +%s)) / 86400 ))
### join two CSV files
printf 'id,n\n2,bo\n1,al\n3,cy\n' > u; printf 'id,t\n1,5\n1,7\n3,2\n' > o
join -t, --header -a1 -e0 -o auto <(head -1 u; tail -n+2 u | sort) o
### load CSV into SQLite
printf 'k,v\na,1\nb,2\na,4\n' > d.csv; sqlite3 d.db '.import --csv d.csv t'; sqlite3 -header -column d.db 'select k, sum(v) s, rank() over (order by sum(v) desc) r from t group by k'; sqlite3 -json d.db 'select * from t limit 1' | jq -c .
### split a file and check the pieces
seq 1000 > big; split -l 300 -d --additional-suffix=.txt big part_; wc -l part_*; md5sum big > sum; cat part_* > big; md5sum -c sum
### an archive without some files
mkdir -p p/{src,.git,build}; touch p/src/{a.c,a.o} p/.git/HEAD p/build/x; tar --exclude-vcs --exclude='*.o' --exclude=build --sort=name -czf p.tgz p; tar tzf p.tgz; zip -qr p.zip p -x '*.git*' '*.o'; unzip -Z1 p.zip | sort
### normalise line endings and trailing blanks
printf 'a  \r\nb\t\r\n\r\n\r\n' > f; grep -lU $'\r' f; sed -i 's/\r$//; s/[[:blank:]]*$//' f; sed -i -e :a -e '/^\n*$/{$d;N;ba' -e '}' f; od -c f
### decode a token's payload
t=x.$(printf '{"sub":"ü1","exp":1700000000}' | base64 -w0 | tr '+/' '-_' | tr -d =).y; p=$(cut -d. -f2 <<< $t | tr -- '-_' '+/'); while (( ${#p} % 4 )); do p+==; done; base64 -d <<< $p | jq -r '"\(.sub) \(.exp|todate)"'
### errors per minute
printf '%s\n' '10:01:05 ERROR a' '10:01:44 INFO b' '10:01:59 ERROR c' '10:03:00 ERROR a' > l; grep ERROR l | cut -c1-5 | uniq -c | while read -r n m; do printf '%s %s\n' $m "$(printf '#%.0s' $(seq $n))"; done
### stack traces after a match
printf 'ok\nException: x\n  at a\n  at b\nok\nException: y\n  at c\n' > l; awk '/^Exception/{p=1;print;next} p&&/^ /{print;next} {p=0}' l; grep -Pzo 'Exception: y\n(  at .*\n)+' l | tr -d '\0'; grep -A1 -n --no-group-separator Exc l
### a bounded pool of jobs
for i in {1..6}; do while (( $(jobs -rp | wc -l) >= 2 )); do wait -n; done; { sleep 0.02; echo $((i*i)) > r$i; } & done; wait; cat r? | paste -sd' '
### a lock made of a folder
w() { until mkdir lock 2>/dev/null; do sleep 0.01; done; echo $(( $(<n) + 1 )) > n; rmdir lock; }; echo 0 > n; for i in {1..8}; do w & done; wait; cat n
### render a template
export NAME=api PORT=80; echo 'server $NAME:${PORT} $host' > t; envsubst '$NAME $PORT' < t; t=$(<t); echo "${t//\$NAME/web}"
### compare versions
printf '%s\n' 1.10.0 1.2.10 1.2.9 1.2.9-rc1 v2 | sort -V; ge() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -1)" = "$2" ]; }; ge 1.10 1.9 && echo newer
### broken links in Markdown
mkdir d; touch d/a.md; echo '[a](d/a.md) [b](d/b.md#x) [c](https://e.x)' > R.md; grep -oP '\]\(\K(?!https?:)[^)#]+' R.md | while read -r l; do [ -e "$l" ] || echo "broken $l"; done
### unused exports
mkdir s; printf 'export function used() {}\nexport const spare = 1\n' > s/a.ts; echo 'used()' > s/b.ts
grep -rhoE 'export (function|const) \w+' s | awk '{print $3}' | while read n; do [ $(grep -rw -- "$n" s | wc -l) -lt 2 ] && echo "$n"; done; true
### transpose a table
printf 'a b c\n1 2 3\n' | awk '{for(i=1;i<=NF;i++) m[i][NR]=$i} END{for(i=1;i in m;i++){s=""; for(j=1;j<=NR;j++) s=s (j>1?"\t":"") m[i][j]; print s}}'
### human sizes
truncate -s 1536 a; head -c 2500000 /dev/zero > b; stat -c '%s %n' a b | numfmt --to=iec --padding=6; find . -size +1M -printf '%f %s\n'; du -b a b --total
### permissions audit
mkdir b; touch b/{x.sh,y}; chmod 777 b/y; find b -type f -perm -o+w -exec chmod o-w {} \; -print; find b -name '*.sh' ! -perm -u+x | xargs -r chmod +x; stat -c '%A %n' b/*
### an atomic symlink switch
mkdir -p r/{1,2}; ln -s r/1 cur; ln -sfn r/2 cur.new; mv -T cur.new cur; readlink cur; realpath --relative-to=r/1 cur; ls -F
### old files by date
touch -d '2020-01-01' o; touch -d '2021-06-01 12:00' m; touch n; find . -type f ! -newermt 2021-01-01 -printf '%TF %p\n'; ls -tr; find . -type f -mtime +30 -delete; ls
### word frequencies
echo "The cat, the hat; THE end. It's it" | tr -cs "[:alpha:]'" '\n' | tr '[:upper:]' '[:lower:]' | sort | uniq -c | sort -k1,1nr -k2 | head -3
### URL encoding in the shell
e() { local LC_ALL=C s=$1 i c; for ((i=0;i<${#s};i++)); do c=${s:i:1}; [[ $c == [a-zA-Z0-9.~_-] ]] && printf %s $c || printf '%%%02X' "'$c"; done; }; u=$(e 'a b&é'); echo $u; printf '%b\n' "${u//%/\\x}"
### an address range
IFS=. read a b c d <<< 10.1.130.7; ip=$((a<<24|b<<16|c<<8|d)); m=$((~0<<(32-20)&0xffffffff)); n=$((ip&m)); echo $((n>>24)).$((n>>16&255)).$((n>>8&255)).$((n&255)); echo "obase=2; $((m>>8&255))" | bc
### validate JSON lines
printf '{"a":1}\n{bad\n[2]\n' > j; n=0; while IFS= read -r l; do ((++n)); jq -e 'type=="object"' <<< "$l" &>/dev/null || echo "line $n"; done < j; jq -cR 'fromjson? // empty' j
### CSV to JSON
printf 'id,name\r\n1,Ann\r\n2,Bo\r\n' | jq -Rsc 'split("\r\n")|map(select(length>0)|split(","))|.[0] as $h|.[1:]|map([$h,.]|transpose|map({key:.[0],value:(.[1]|tonumber? // .)})|from_entries)'
### log to a file and the screen
exec > >(tee log) 2>&1; echo one; echo two >&2
### a progress line and a box
for i in 1 2; do printf '\r[%-4s] %3d%%' "$(printf '=%.0s' $(seq $((i*2))))" $((i*50)); done; echo; t='héllo'; printf '+%s+\n|%s|\n' "$(printf '%*s' ${#t} | tr ' ' -)" "$t"
### dependency order
printf 'app lib\nlib core\napp util\nutil core\n' | tsort | tac | paste -sd'<'
### set a key, or append it
printf 'A=1\n#B=2\n' > c; s() { grep -qE "^#?$1=" c && sed -i -E "s|^#?$1=.*|$1=$2|" c || echo "$1=$2" >> c; }; s B /x; s C 3; s A 9; cat c
### a changelog from commit lines
printf '%s\n' 'feat(ui): a' 'fix: b' 'feat!: c' chore > c; re='^(\w+)(\((.+)\))?(!)?: (.*)$'; while read -r l; do [[ $l =~ $re ]] && echo "${BASH_REMATCH[1]^}|${BASH_REMATCH[3]:-all}|${BASH_REMATCH[5]}${BASH_REMATCH[4]:+ BREAKING}"; done < c | sort | column -ts'|'
### sync one folder to another
mkdir -p s/d t; echo 1 > s/a; echo 2 > s/d/b; echo 0 > t/gone; (cd s; find . -type f -exec cp --parents -t ../t {} +); comm -13 <(cd s; find . | sort) <(cd t; find . | sort) | sed 's|^.|t|' | xargs rm -v; diff -r s t && tree --noreport t
### money with rounding
printf '19.99 3\n0.105 10\n1234.5 1\n' | while read p q; do printf '%10.2f\n' "$(bc -l <<< "$p*$q*1.075")"; done | tee t; awk '{s+=$1} END{printf "%10.2f\n", s}' t | sed -E ':a; s/([0-9])([0-9]{3})([.,])/\1,\2\3/; ta'
### resolve merge conflicts in favour of theirs
printf 'a\n<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> b\nz\n' > f; grep -c '^[<=>]\{7\}' f; sed -i.orig '/^<<<<<<< /,/^=======$/d; /^>>>>>>> /d' f; diff f.orig f | cat -n
