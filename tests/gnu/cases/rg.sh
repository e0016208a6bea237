### selection and prefixes
printf 'one a\ntwo\nThree a a\nfoo.bar' > f
rg a f; rg -n -v a f; rg -i three f; rg -S three f; rg -S THREE f; rg -w -c a f; rg -x two f; rg -F o.b f; rg -e one -e two f
rg --column -b a f; rg -ob --column 'a\b' f; rg --vimgrep ' a' f; rg -H -m1 a f; rg -q a f; echo $?; rg zzz f; echo $?

### standard input is searched only if it is a pipe or a file
echo a > f; echo 'a piped' | rg a; rg a < f; rg a < /dev/null; echo a | rg -H a; echo a | rg -l a -; echo a | rg -f - f

### counts and lists of files
printf 'a a\na\n' > f; echo b > g
for options in -c --count-matches '-c -o' '-c --include-zero' -l --files-without-match '-c -I' '-cv'; do rg --sort path $options a; done
rg -l0 a | od -c; rg --files --sortr path; rg --files-without-match . ; echo $?

### context, headings and passing through
seq 9 > f; seq 3 > g
rg -j1 -C1 '[28]' f g; rg -j1 --heading -n -A1 '[28]' f g; rg -B1 --context-separator=.. '[28]' f; rg --passthru -n 2 g
rg -A1 --no-context-separator '[28]' f; rg -o -A1 2 g; rg -n --field-match-separator='\t' 2 g

### replacement
echo 'key=value x=1' > f
rg -r '$2=$1' '(\w+)=(\w+)' f; rg -o -r '${k}_$$ $1x $0 $' '(?P<k>\w+)=' f; rg -r '' '=\w+' f; echo none | rg --passthru -r X y

### matches that span lines
printf 'fn a() {\n  x\n}\nfn b() { y }\nend\n' > f
rg -U -n 'fn \w+\(\) \{[^}]*\}' f; rg -Uon 'x\n\}' f; rg -U --multiline-dotall -n 'a\(.*?\}' f; rg -U -c '\{[^}]*\}' f; rg -U -n -A1 'x\n' f
rg -Ul '\}\nend' f; rg -Uv -n '\{\n.*\n\}' f; rg -Un '^end$' f; rg -U --vimgrep '\{\s+x' f; rg 'a\nb' f

### Perl syntax, and errors in patterns
echo 'id=42 éa aa' > f
rg -oP '(?<=id=)\d+' f; rg -oP '(a)\1' f; echo '1٣½' | rg -o '\d+'; rg -oP '\b\w\w\b' f; printf 'a\314\204b c' | rg -o '\w+'; rg -o '\b\w\w\b' f; rg -o '[\w&&[^a-z]]+' f; rg -o '\p{Ll}{2}' f; rg --engine auto -o 'id(?==)' f
rg '(' f; echo $?; rg '(?=a)' f; rg '(a)\1' f; rg 'a{' f

### hidden and ignored files
mkdir -p src/gen build docs .hid; for f in src/a.js src/gen/b.js src/keep.log build/c.js x.log docs/d.md .hid/e .dot top.txt src/top.txt; do echo hit > $f; done
printf 'build/\n*.log\n!keep.log\n/top.txt\n# note\n' > .gitignore; echo gen > src/.gitignore; echo 'docs/**' > .ignore
list() { echo "$*:" $(rg --files --sort path "$@"); }
list; mkdir -p .git/info; list; list --hidden; list -u; list -uu; list --no-ignore-vcs; list --no-ignore-dot; list build; list x.log; list .
echo a.js > .git/info/exclude; list; echo '!x.log' > .rgignore; list; cd src; echo hit > y.log; list; list --no-ignore-parent; list ..

### globs, types and depth
mkdir -p src/deep test; for f in a.py b.JS src/c.ts src/c.test.ts src/deep/d.py test/e.ts .f.py; do echo hit > $f; done
list() { echo "$*:" $(rg --files --sort path "$@"); }
list -g '*.ts'; list -g '*.ts' -g '!*.test.ts'; list -g '!test'; list -g '!test/**'; list -g '*.{py,ts}'; list -g 'src/*'; list -g '**/deep/**'; list --iglob '*.js'
list -tpy; list -Tpy; list -t py -t ts src; list --type-add 'web:*.JS' -t web; list --max-depth 1; list -g 'src/**/*.[p]y' .; list --max-filesize 3
rg -t nope hit; rg -g '[' hit; echo '*.ts' > rules; list --ignore-file rules

### symlinks, and files that cannot be read
mkdir d; echo a > d/f; ln -s d link; ln -s d/f flink
rg a; rg -L --sort path a; rg a link; rg a missing d; echo $?; rg --no-messages a missing; echo $?; rg -q a missing d; echo $?; rg a ''

### binary files and encodings
printf 'a\n\0a\n' > b; printf '\357\273\277a\n' > bom; printf '\377\376a\0\n\0' > wide; printf 'a\351\r\n' > latin
rg --sort path '^a$'; rg a b; rg -c a b; rg -a a b | od -c; rg --binary -l --sort path a; rg -E latin1 -c é latin; rg -c 'a$' latin
printf 'a\r\n' | rg --crlf 'a$'; printf 'a\0b\0' | rg --null-data b | od -c

### long lines, trimming and colour
printf '  a long line\na\n' > f
rg -M5 a f; rg -M5 --max-columns-preview a f; rg -M5 --column a f; rg --trim a f; rg -p --color=always -H long f | cat -v; rg --color=always -o --column 'l\w+' f | cat -v

### JSON and totals
printf 'x\na "a"\n\351a\n' > f
rg --json -B1 a f | sed -n '1,4p'; rg --json a f | grep -o '"matches":[0-9]*'; rg --stats a f | grep -av seconds | cat -v
