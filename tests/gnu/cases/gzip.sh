### there and back
seq 1000 > f
chmod 640 f; touch -d 2020-01-01 f; gzip f; stat -c '%n %a %Y' f*; gunzip f; stat -c '%n %a %Y' f*; gzip -k9 f; ls; zcat f.gz f | wc -l; gzip -1 <f | gzip -d | cmp - f

### the header
seq 1000 > f
touch -d 2020-01-01 f; gzip -c f | head -c 12 | xxd; gzip -nc f | head -c 10 | xxd; gzip -c f | tail -c 8 | xxd; gzip </dev/null | xxd
gzip f; mv f.gz g.gz; touch g.gz; gunzip -N g.gz; stat -c '%n %Y' *

### what is passed over
seq 1000 > f
mkdir d; ln -s f l; gzip -k f; gzip f; echo $?; gzip f.gz; echo $?; gzip d nope l; echo $?; gunzip -k f; gunzip nope; ln f h; gzip h; echo $?; gzip -f f; ls

### suffixes and directories
seq 1000 > f
gzip -S .x f; gunzip -S .x f.x; gzip <f >a.tgz; gunzip a.tgz; mkdir -p d/e; cp f d; cp f d/e; gzip -r d; find . -type f | sort; cp f d/plain; gunzip -r d; echo $?; find d -type f | sort

### reports
printf aaaa > s; echo abc > t; gzip -v t; gzip -l t.gz t.gz; gzip -tv t.gz; gunzip -kv t.gz; gzip -lq t.gz

### damage
seq 1000 > f
gzip -k f; head -c 100 f.gz | zcat >/dev/null; echo $?; (cat f.gz; echo junk) | zcat | wc -l; (cat f.gz; head -c 9 /dev/zero) | zcat | wc -l; gzip -t f; zcat </dev/null; cp f bad.gz; gunzip bad.gz; head -c 50 f.gz > cut.gz; gunzip cut.gz; ls

### several members, and plain text
seq 1000 > f
gzip -c f f | zcat | wc -l; zcat -f f | wc -l; echo a | gzip -cdf

### a file that GNU gzip made
echo H4sIAAAAAAAAA8tIzcnJV8gAkVwApWoKRAwAAAA= | base64 -d | zcat

### zgrep
seq 1000 > f
gzip -k f; zgrep 999 f.gz; zgrep -n 999 f.gz f; zgrep -hc 9 f.gz f; zgrep -l -e 1000 f.gz; zgrep -A 1 -E '^99$' f.gz; zgrep -iw nope f.gz; echo $?; zgrep 1000 <f.gz; zgrep 1 nope; echo $?; zgrep -m1 1 f.gz
