### profile the columns of a CSV
printf '%s\n' id,city,score 1,Oslo,7 2,,9 3,Oslo, 4,Lima,3 > d.csv
head -1 d.csv | tr , '\n' | nl -w1 -s' ' | while read -r i name; do
  values=$(tail -n +2 d.csv | cut -d, -f"$i")
  printf '%-6s distinct=%s empty=%s\n' "$name" "$(grep . <<<"$values" | sort -u | wc -l)" "$(grep -c '^$' <<<"$values")"
done

### median and percentiles
seq 1 37 | awk '{print ($1 * 7919) % 101}' | sort -n | awk '{v[NR]=$1; s+=$1; q+=$1^2} END {m=s/NR; printf "p50=%d p95=%d mean=%.3f sd=%.3f\n", v[int((NR+1)/2)], v[int(NR*.95)], m, sqrt(q/NR-m*m); print m, s/3, 2^53, 1e6, 1/3e6}'

### a histogram with bars
printf '%s\n' 3 12 14 27 21 25 8 29 | awk '{print int($1/10)*10}' | sort -n | uniq -c | while read -r n b; do printf '%2d-%-2d %s\n' "$b" $((b+9)) "$(printf '█%.0s' $(seq "$n"))"; done

### transpose a table
printf 'a\tb\tc\n1\t2\t3\n' > t.tsv
for i in $(seq "$(head -1 t.tsv | awk -F'\t' '{print NF}')"); do cut -f"$i" t.tsv | paste -s; done

### concatenate files with one header
for m in 01 02 03; do printf 'day,n\n2024-%s-01,%d\n' $m $((10#$m * 5)) > "m$m.csv"; done
awk 'FNR > 1 || NR == 1' m*.csv > all; { head -1 m01.csv; tail -qn +2 m*.csv; } | diff - all && column -s, -t all

### split a table by a column
printf '%s\n' team,who red,a blue,b red,c > t.csv; mkdir out
awk -F, 'NR==1 {h=$0; next} {f="out/" $1 ".csv"} !(f in seen) {seen[f]; print h > f} {print >> f}' t.csv; wc -l out/*; head out/red.csv

### load a CSV into SQLite and query it
printf '%s\n' name,dept,pay '"Lee, A",eng,120' Bo,eng,100 Cy,ops,90 > p.csv
sqlite3 db.sqlite <<'END'
.mode csv
.import p.csv people
.headers on
SELECT name, pay FROM people WHERE pay + 0 >= 100 ORDER BY 1;
.mode column
SELECT dept, avg(pay) AS mean, count(*) n FROM people GROUP BY dept;
.schema
END
sqlite3 -json db.sqlite 'select name, rank() over (order by pay+0 desc) r from people' | jq -c '.[0]'

### dump and restore a database
sqlite3 a.db "create table t(id integer primary key, v text); insert into t(v) values ('it''s'), (null);"
sqlite3 a.db .dump | tee dump.sql | sqlite3 b.db; cat dump.sql; sqlite3 -header -markdown b.db 'select * from t'; sqlite3 b.db .tables
sqlite3 b.db 'select * from nope'; echo $?

### JSON lines to CSV
printf '%s\n' '{"id":1,"u":{"n":"A \"x\""},"tags":["p","q"]}' '{"id":2,"u":{"n":null},"tags":[]}' > e.jsonl
jq -rs '["id","name","tags"], (.[] | [.id, .u.n, (.tags | join(";"))]) | @csv' e.jsonl

### skip the bad lines of a JSON log
printf '%s\n' '{"l":"error","ms":12}' 'not json' '{"l":"info","ms":3.50}' '{"l":"error","ms":30}' > log
jq -cR 'fromjson? | select(.l == "error")' log | jq -s '{n: length, max: (max_by(.ms).ms), avg: (map(.ms) | add / length)}'
jq -c . log; echo "rc=$?"

### loop over JSON objects in the shell
echo '[{"name":"a b","size":1536},{"name":"c","size":7340032}]' > f.json
jq -c '.[]' f.json | while IFS= read -r row; do
  eval "$(jq -r '@sh "name=\(.name) size=\(.size)"' <<<"$row")"; printf '%-5s %s\n' "$name" "$(numfmt --to=iec-i --suffix=B "$size")"
done

### join two JSON files
echo '[{"id":1,"n":"a"},{"id":2,"n":"b"}]' > u.json; echo '[{"u":2,"t":5},{"u":2,"t":1},{"u":3,"t":9}]' > o.json
jq -c --slurpfile u u.json 'INDEX($u[0][]; .id) as $by | map(. + {n: ($by[.u | tostring].n // "?")}) | reduce .[] as $o ({}; .[$o.n] += $o.t)' o.json

### redact secrets anywhere in JSON
echo '{"a":{"api_key":"x","list":[{"Password":"y","ok":1}]},"big":12345678901234567890}' | jq --indent 1 'walk(if type == "object" then with_entries(if .key | test("key|password"; "i") then .value = "***" else . end) else . end)'

### requests for each minute
printf '2024-05-01T10:%s\n' '00:01Z 200' '00:30Z 500' '01:02Z 200' '03:59Z 503' '03:10Z 200' > l
cut -c12-16 l | sort | uniq -c | awk '{print $2, $1}'; awk '$1 >= "2024-05-01T10:01" && $2 ~ /^5/' l
s=$(date -d "$(head -1 l | cut -d' ' -f1)" +%s); e=$(date -d "$(sort l | tail -1 | cut -d' ' -f1)" +%s); date -ud "@$((e - s))" +%T

### durations between start and end events
printf '%s\n' '2024-01-31 23:59:50 start a' '2024-02-01 00:00:05 start b' '2024-02-01 00:01:00 end a' > ev
awk '{t = $1 " " $2; gsub(/[-:]/, " ", t); t = mktime(t)} $3=="start" {s[$4]=t} $3=="end" {print $4, t-s[$4], strftime("%a %j", t); delete s[$4]} END {for (k in s) print k, "open"}' ev

### normalise dates of several forms
for d in 'March 5, 2024' 03/06/2024 '7 Mar 2024 14:00 +0200' 20240308 2024-02-30; do date -u -d "$d" +%FT%R || echo "bad: $d"; done
TZ=Asia/Tokyo date -d '2024-03-10 12:00 UTC' '+%F %R %Z'; date -d '2024-03-01 -1 day' +%d; date -d '2024-12-30' +%G-W%V

### keep the latest row for each key
printf '%s\n' a,2024-01-02,x b,2024-01-01,y a,2024-03-01,z > r
sort -t, -k1,1 -k2,2r r | sort -t, -u -k1,1; tac r | awk -F, '!s[$1]++' | tac

### fixed-width records
printf '%-6s%-8s%5s\n' A1 bolt 00120 B22 'hex nut' 00007 > f.dat
awk 'BEGIN {FIELDWIDTHS = "6 8 5"; OFS = ","} {for (i = 1; i < 3; i++) sub(/ +$/, "", $i); print $1, $2, $3 + 0}' f.dat; cut -c1-6,15- --output-delimiter='|' f.dat

### a Latin-1 export with semicolons
printf 'Name;Preis\r\nK\xe4se;1.234,50\r\n\xd6l;3,20\r\n' > x.csv; file x.csv; file -bi x.csv; grep -c 'K.se' x.csv
iconv -f ISO-8859-1 -t UTF-8 x.csv | tr -d '\r' | awk -F';' 'NR > 1 {gsub(/\./, "", $2); sub(/,/, ".", $2); printf "%-5s|%8.2f|%s\n", $1, $2, toupper($1)}'

### a UTF-16 export
printf 'a\tb\r\n1\tü\r\n' | iconv -t UTF-16 > u.txt; file u.txt; head -c 8 u.txt | hexdump -C; iconv -f UTF-16 -t UTF-8 u.txt | sed 's/\r//; s/\t/,/g'

### money with bc
rate=0.0425; echo "scale=2; 1000 * (1 + $rate)^10 / 1" | bc; bc -l <<<'s=l(2)/l(1.07); scale=1; s/1'; printf '%.2f\n' "$(bc -l <<<'22/7')"
(( $(echo "$rate > 0.04" | bc -l) )) && echo high; echo 'obase=16; 48879' | bc; echo 'scale=3; 1/8' | bc; expr 7 \* 6 % 5

### thousands separators
n=1234567; sed -E ':a; s/([0-9])([0-9]{3})($|,)/\1,\2\3/; ta' <<<$n; rev <<<$n | fold -w3 | paste -sd, | rev; printf "%'d\n" $n; numfmt --to=si $n

### a running total and a moving average
printf '%s\n' 4 8 15 16 23 | awk '{t += $1; w[NR % 3] = $1; s = 0; for (i in w) s += w[i]; print $1, t, (NR >= 3 ? s / 3 : "-")}' OFS='\t' OFMT=%.1f

### gaps in a sequence of ids
printf '%s\n' 1 2 4 7 8 10 > ids; comm -13 <(sort ids) <(seq 10 | sort) | sort -n | paste -sd,
awk 'NR > 1 && $1 != p + 1 {print p + 1 (($1 - p > 2) ? "-" $1 - 1 : "")} {p = $1}' ids

### a reproducible split into train and test
seq -f 'row%g' 20 > all; shuf --random-source=<(yes 42) all > mixed; head -n 16 mixed > train; tail -n +17 mixed > test; wc -l train test; sort -V test | xargs

### split a large file and keep its header
{ echo h; seq 25; } > big; tail -n +2 big | split -l 10 - part_ --filter='{ echo h; cat; } > $FILE.csv'; wc -l part_*; split -n l/2 -d big half; wc -l half*

### split at separators
printf '%s\n' 'a: 1' --- 'b: 2' --- 'c: 3' > all.yml; csplit -sz -f doc -b %d.yml all.yml '/^---$/' '{*}'; head doc*; yq ea '[.] | length' all.yml

### YAML to JSON to environment lines
printf 'db:\n  host: h\n  ports: [1, 2]\ndebug: true\n' > c.yml; yq -o json c.yml | jq -r 'paths(scalars) as $p | "\($p | join("_") | ascii_upcase)=\(getpath($p))"'; echo '{"a":[{"b":"1"}]}' | yq -P

### extract addresses and count domains
echo 'Mail a.b@x.org, C@Y.com; bad@, and d+e@x.org. From 10.0.0.12 and 9.1.1.300' > t
grep -oiE '[a-z0-9._+-]+@[a-z0-9.-]+\.[a-z]{2,}' t | awk -F@ '{print tolower($2)}' | sort | uniq -c | sort -nr; grep -oE '\b([0-9]{1,3}\.){3}[0-9]{1,3}\b' t | sort -V

### decode and encode a URL
q='name=J%C3%BCrgen+M&x=a%26b'; IFS='&' read -ra pairs <<<"$q"
for p in "${pairs[@]}"; do v=${p#*=}; v=${v//+/ }; printf '%s=%b\n' "${p%%=*}" "${v//%/\\x}"; done; jq -rn --arg s 'a b/ü' '$s | @uri'

### pseudonymise a column
printf '%s\n' ann,3 bob,4 > d; while IFS=, read -r who n; do echo "$(printf %s "salt$who" | sha256sum | cut -c1-8),$n"; done < d
awk -F, '{c = "printf %s " $1 " | md5sum"; c | getline h; close(c); print substr(h, 1, 6), $2}' d

### records separated by empty lines
printf 'Name: a\nAge: 3\n\n\nName: b\nRole: x: y\n' | awk 'BEGIN {RS = ""; FS = "\n"} {s = ""; for (i = 1; i <= NF; i++) {p = index($i, ": "); s = s (i > 1 ? "," : "") "\"" substr($i, 1, p - 1) "\":\"" substr($i, p + 2) "\""} print "{" s "}"}' | jq -sc .

### explode and collapse a list column
printf '%s\n' 'a x;y' 'b y' | awk '{n = split($2, t, ";"); for (i = 1; i <= n; i++) print t[i], $1}' | sort | tee long | awk '{g[$1] = g[$1] ? g[$1] "," $2 : $2} END {for (k in g) print k ": " g[k]}' | sort; cat long

### the top two of each group
printf '%s\n' 'x 5' 'y 1' 'x 9' 'x 7' 'y 3' | sort -k1,1 -k2,2nr | awk 'c[$1]++ < 2' | pr -2 -t -s' | '

### bigrams
echo 'To be, or not to be: that is it.' | tr -d '[:punct:]' | tr '[:upper:] ' '[:lower:]\n' > w; paste -d' ' w <(tail -n +2 w) | head -n -1 | sort | uniq -c | sort -k1,1nr -k2 | head -3; fold -w1 w | grep . | sort | uniq -c | sort -rn | head -2

### sizes of folders
mkdir -p d/{a,b}; head -c 3000 /dev/zero > d/a/x; truncate -s 2M d/b/y
find d -type f -printf '%s %p\n' | sort -rn | numfmt --to=iec --padding=6; du -b d/a/x d/b/y | sort -h; find d -size +1M; du -cb d/*/* | tail -1

### a zipped delivery
mkdir in; seq 3 > in/a.csv; echo x > 'in/b c.txt'; zip -q pack.zip in/a.csv 'in/b c.txt'; unzip -Z1 pack.zip; unzip -p pack.zip '*.csv' | wc -l; unzip -oj pack.zip -d flat; unzip -tq pack.zip

### compressed JSON lines
seq 5 | jq -c '{n: ., even: (. % 2 == 0)}' | gzip -9 > d.jsonl.gz; gzip -t d.jsonl.gz && zcat d.jsonl.gz | jq -n '[inputs | select(.even).n] | add'; gunzip -k d.jsonl.gz; ls; echo junk | gunzip; echo $?

### read the fields of a binary header
printf 'RIFF\x24\x08\x00\x00WAVE\x44\xac\x00\x00' > a.wav; od -An -tu4 -j4 -N4 a.wav; dd if=a.wav bs=1 skip=8 count=4 status=none; echo; hexdump -s12 -e '1/4 "%d\n"' a.wav; printf X | dd of=a.wav conv=notrunc 2>/dev/null; strings a.wav

### look up a column by its name
printf '%s\n' a,price,c 1,2.5,3 4,10,6 > t; col=$(head -1 t | tr , '\n' | grep -nx price | cut -d: -f1); (head -1 t; tail -n +2 t | sort -t, -k"$col,$col"gr) | cut -d, -f"$col" --complement

### rows that changed between two snapshots
printf '%s\n' 1,a 2,b 3,c > old; printf '%s\n' 1,a 2,B 4,d > new
echo "added: $(join -t, -v2 old new)"; echo "gone: $(join -t, -v1 old new)"; join -t, old new | awk -F, '$2 != $3 {print "changed:", $1, $2 " -> " $3}'

### fill empty cells from above
printf '%s\n' a,1 ,2 b, ,4 | awk -F, -v OFS=, '{for (i = 1; i <= NF; i++) if ($i == "") $i = last[i]; else last[i] = $i} 1'

### an HTML table from a CSV
printf '%s\n' 'a,b' '1<2,x&y' | jq -Rr 'split(",") | map(@html "<td>\(.)</td>") | "<tr>" + add + "</tr>"' | { echo '<table>'; sed 's/^/  /'; echo '</table>'; }

### a last line without a newline
printf 'a 1\nb 2' > f; wc -l < f; while read -r k v; do echo "$k"; done < f; while read -r k v || [ -n "$k" ]; do echo "$v"; done < f; sed -n '$=' f; sed s/b/c/ f; echo; awk 'END {print NR}' f

### empty fields between tabs
printf 'a\t\tc\n' > f; IFS=$'\t' read -r x y z < f; echo "[$x][$y][$z]"; readarray -td $'\t' cells < <(tr -d '\n' < f); declare -p cells; cut -f3 f; awk -F'\t' '{print NF}' f

### a FASTA file
printf '>s1 x\nACGT\nGGC\n>s2\nAT\n' > s.fa; awk '/^>/ {if (s) print s; printf "%s\t", substr($1, 2); s = ""; next} {s = s $0} END {print s}' s.fa | while read -r id seq; do gc=${seq//[AT]}; echo "$id ${#seq} $((100 * ${#gc} / ${#seq}))% $(rev <<<"$seq" | tr ACGT TGCA)"; done

### a larger generated table
awk 'BEGIN {for (i = 1; i <= 30000; i++) printf "%d,k%d,%.2f\n", i, i % 97, (i * 31) % 1000 / 7}' > big.csv
sort -t, -k3,3nr -k1,1n big.csv | head -2; cut -d, -f2 big.csv | sort -u | wc -l; sed -n '15000{p;q}' big.csv; awk -F, '{s += $3} END {print s; printf "%d\n", s}' big.csv; md5sum < big.csv

### key=value logs
echo 'ts=1 level=warn msg="disk almost full" pct=91' > l; grep -oP '\w+=("[^"]*"|\S+)' l | tr -d '"' | jq -Rn '[inputs | capture("(?<key>[^=]+)=(?<value>.*)") | .value |= (tonumber? // .)] | from_entries' -c

### join the lines of a stack trace
printf '%s\n' '10:00 ERROR boom' '  at a()' '  at b()' '10:01 INFO ok' > l; sed -e ':a' -e '$!N;s/\n  */ | /;ta' -e 'P;D' l; awk '/^[0-9]/ {p = /ERROR/} p' l | wc -l

### wide to long
printf '%s\n' id,q1,q2 a,1,2 b,3, | awk -F, 'NR == 1 {split($0, h); next} {for (i = 2; i <= NF; i++) if (length($i)) print $1, h[i], $i | "sort -k2,2 -k1,1r"}'
