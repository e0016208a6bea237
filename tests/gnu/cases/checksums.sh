### each algorithm
echo one > a; echo two > 'b c'
for c in md5sum sha1sum sha224sum sha256sum sha384sum sha512sum b2sum shasum 'shasum -a 256' 'b2sum -l 128'; do $c a - <'b c'; $c --tag a | tee t; $c -c t; $c -b a | $c -c; done

### cksum
echo one > a; echo two > 'b c'
cksum a 'b c'; cksum <a; cksum </dev/null; seq 100000 | cksum; cksum -a sha256 a | tee t; cksum -c t; cksum -a md5 --untagged a

### awkward names
echo one > a; echo two > 'b c'
touch $'new\nline' 'back\slash'; md5sum new* back* | tee t; md5sum -c t; md5sum -z new* | od -c | tail -3; md5sum --tag back* | md5sum -c

### failures in a list
echo one > a; echo two > 'b c'
sha1sum a 'b c' > t; echo junk >> t; echo x >> a; sha1sum -c t; echo $?; rm 'b c'
for o in '' --quiet --status --ignore-missing -w; do sha1sum -c $o t; echo $?; done

### forms of a line
echo one > a; echo two > 'b c'
s=$(md5sum <a | cut -c1-32); echo "$s a" | md5sum -c; printf '# note\n\n%s  a\r\n' "${s^^}" | md5sum -c; printf '%s  a\nx\n' $s | md5sum -c --strict; echo $?; echo "$s  nope" | md5sum -c --ignore-missing; echo x | md5sum -c

### misuse
echo one > a; echo two > 'b c'
md5sum nope . a; echo $?; md5sum --quiet a; md5sum -c --tag a; b2sum -l 7 a; md5sum -c nope
