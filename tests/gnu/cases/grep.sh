### selection, inversion, counting and numbering
printf 'one\ntwo\nthree\nTwo\n' > f
grep t f; grep -v t f; grep -c t f; grep -in two f; grep -b e f; grep -vc t f; grep -y TWO f
grep -i --no-ignore-case two f; grep zzz f; echo $?

### names of files, and standard input among them
echo a > f; echo b > g
grep a f g; grep -h a f g; grep -H a f; echo a | grep a - f; echo a | grep -H --label=in a
grep -l a f g; grep -L a f g; grep -c a f g; grep -L a f; echo $?; grep -lZ . f g | od -c; grep -Zn a f g | od -c

### whole words and whole lines
printf 'foo\nfoobar\nbar foo\nfoo_x\nfoobar foo\né foo\néfoo\n\n-\n' > f
grep -w foo f; grep -x foo f; grep -wo 'foo[a-z]*' f; grep -nw '' f; grep -nx '' f; grep -Fwx foo f; grep -wE 'foo|foobar' f

### only the matches, longest first
echo 'abcd abc ab' | grep -obE 'a|ab|abc'
echo 'aaa' | grep -o '^a'; echo abab | grep -o 'b*'; echo 'x1y22' | grep -no '[0-9]*'; echo abc | grep -Fo -e a -e abc
echo abc | grep -ov x; echo $?; echo 'ab ab' | grep -oc ab

### context
seq 20 > f
grep -A1 '^[15]$' f; echo; grep -B2 -n '^[26]$' f; echo; grep -1 10 f f; echo; grep -n2 '^3' f; echo
grep -C1 --group-separator=XX '^[15]$' f; grep -C1 --no-group-separator '^[15]$' f; grep -A0 '^[124]$' f
grep -v -n -C1 '^[0-9]$' f | head -3; grep -on -C1 '^[15]$' f; grep -A1 -C3 '^9' f; grep -c -C1 5 f

### context and line numbers across chunks
seq 200000 > f
grep -n -B3 -A2 -E '^(12775|65536|199999)$' f; grep -B100000 '^150000$' f | sed -n '1p;$p;$='; cat f | grep -bn '77777'

### -m stops, and leaves a file at the next line
seq 10 > f
grep -m2 . f; grep -m1 -A2 '[12]' f; grep -m2 -c . f; grep -m2 -v 1 f; grep -m0 . f; echo $?; grep -m-1 -c . f
{ grep -m1 7; cat; } < f; yes | grep -m1 y; yes | grep -q y; yes | grep -l y

### several patterns
printf 'a\nb\nc\n\n' > f; printf 'a\nc' > p; : > none; echo > blank
grep -e a -e b f; grep $'a\nc' f; grep -f p f; grep -vf p f; grep -f none f; echo $?; grep -vcf none f; grep -cf blank f
echo b | grep -f - f; grep -e '\(a\)\1*' -e '\(b\)\1*' f; echo -x | grep -e -x; echo -5 | grep -- -5; echo -5 | grep -e -5

### long lists of fixed strings
seq 1 3 30000 > p; seq 30000 > f
grep -cFxf p f; grep -cFwf p f; grep -cvFxf p f; grep -cFf p f; grep -oFf p f | cksum; grep -cixf p f

### recursion, with globs to include and exclude
mkdir -p d/sub d/node_modules d/.git; for f in d/a.js d/b.py d/sub/c.js d/node_modules/m.js d/.git/x; do echo hit > $f; done
ln -s a.js d/link; ln -s sub d/sublink
for options in -r -R '-r --include=*.js' '-r --exclude=*.js' '-r --exclude-dir=node_modules --exclude-dir=.git/' \
  '-r --include=*.js --exclude=a*' '-r --exclude=a* --include=*.js' '-d recurse -h'; do
  set -f; echo "$options:" $(grep $options hit d | sort); set +f
done
cd d; grep -r hit | sort; grep -rl hit . | sort; grep -r hit sub/; grep -r hit sub//; grep -r hit a.js; grep -r hit sublink
grep --include='*.py' hit a.js b.py; grep -r --exclude-dir=sub hit sub; echo '*.js' > ../ex; grep -rl --exclude-from=../ex hit | sort

### files that cannot be read
mkdir d; echo a > f; echo a > locked; chmod 0 locked
grep a missing f; echo $?; grep -s a missing f; echo $?; grep -q a missing f; echo $?; grep a d; echo $?; grep -c a d
grep -d skip a d; echo $?; grep a locked; grep -f missing f; grep a f >> f; echo $?
ln -s . d/loop; grep -R a d; echo $?

### binary files
printf 'a\n\0a\n' > nul; printf 'a\n\351a\nab\n' > latin
grep a nul; grep -c a nul; grep -a a nul | od -c; grep -I a nul; echo $?; grep -l a nul; grep --binary-files=text -c a nul
grep a latin; grep -o a latin; grep -I a latin; LC_ALL=C grep a latin | od -c; grep -c '^.a' latin; LC_ALL=C grep -c '^.a' latin

### NUL-terminated lines, CRLF and no last newline
printf 'a\nb\0c\0' | grep -z b | od -c; printf 'a\nb\0' | grep -zc '^b'; printf 'a\nb\0' | grep -Pzo 'a\nb' | od -c
printf 'a\r\nb' > f; grep -c 'a$' f; grep b f; grep -c $'\r$' f; printf '' | grep -c ''

### characters beyond ASCII
echo 'École été Ωmega 日本語' > f
grep -oi 'éCOLE' f; grep -o '\<.t.\>' f; grep -oE '[[:upper:]]\w+' f; grep -o '[^ -~]*$' f; grep -ciF 'ΩMEGA' f; grep -oE '.{2}$' f
LC_ALL=C grep -o '[[:alpha:]]*' f; LC_ALL=C grep -cP '[\x80-\xff]' f; grep -oP '[^\x00-\x7f]+' f

### colour
printf 'x\nab a\r\ny\nz\nw\nab' > f
grep -Hnb -C1 --color=always a f | cat -v; grep -v -A1 --colour=always a f | cat -v; grep --color a f | cat -v
grep -oc --color=always a f f | cat -v; GREP_COLORS='mt=4:sl=1:cx=2:ne:ln=' grep -nA1 --color=always b f | cat -v

### an initial tab
seq 12 > f; grep -Tn '[15]$' f | cat -A; echo a | grep -Tb a | cat -A

### Perl syntax
echo 'key="v 1" id=42 (a(b)c) foo.bar aa' > f
grep -oP 'key="\K[^"]*' f; grep -oP '(?<=id=)\d+' f; grep -oP '\w+(?==)' f; grep -oP '".*?"' f; grep -oP '\((?:[^()]++|(?R))*\)' f
grep -oP '(?i)FOO\Q.\Ebar' f; grep -oP '(?<c>\w)\k<c>' f; grep -oP '(?<!\w)\d(?!\d)' f; grep -oP 'a|aa' f | wc -l; grep -oP '(?x) i d \h* =' f
grep -oP '\p{Ll}{3}\b' f; grep -wP 'id|i' -o f; grep -xcP 'key.*' f; grep -oP '\G\w' f; grep -oP '(\w)\g-1$' f; grep -oP '[[:digit:]\x22]+' f

### errors in Perl syntax
for pattern in '(' ')' '[a' '*a' 'a{2,1}' '(?<=a+)b' '\' '\2' '[z-a]' '\p{Nope}' '\y' '(?z)' '[:alpha:]' '[\w-a]' '\u0041'; do
  grep -P "$pattern" /dev/null; echo $?
done 2>&1
grep -P -e a -e b /dev/null

### errors and warnings in POSIX syntax
for pattern in '\(' '\)' '[' '[a' 'a\' '\1' 'a\{1' 'a\{2,1\}' 'a\{x\}' '[z-a]' '[[:foo:]]' '[:space:]' '[[.ab.]]' 'a\{40000\}'; do
  grep "$pattern" /dev/null; echo $?
done 2>&1
for pattern in '(' ')' '*a' 'a|+b' '(?a)' 'a{' 'a{}' 'a{1,2,3}' '{1}a' 'a{,2}'; do echo a | grep -E "$pattern"; echo $?; done 2>&1
printf 'a\n\\(\n' > p; grep -f p /dev/null

### errors in options
grep; grep -k; grep -A x a; grep -m x a; grep -EF a; grep --binary-files=x a; grep -D x a; grep --nope; grep -e

### egrep and fgrep
echo 'a.b|c' | egrep -o 'a.b|c'; echo 'a.b|c' | fgrep -o '.b|'; egrep a missing
