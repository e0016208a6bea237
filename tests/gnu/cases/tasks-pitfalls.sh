### binary data through pipes, files and substitutions
printf '%b' "$(printf '\\x%02x' {1..255})" > b; printf '\0' >> b; cat b | tee c | gzip | gunzip | base64 | base64 -d | cmp - b; sed '' b | cmp - c; tr -d x < b | wc -c; v=$(head -c 255 b); printf %s "$v" | md5sum; w=$(cat b); echo ${#w}

### characters in lengths, slices and case
s='naïve 日本語 👍'; echo "${#s} ${s:2:1} ${s: -1} ${s^^} ${s//[日本]/_}"; awk '{print length($0), substr($2, 2, 1), index($0, "語")}' <<<"$s"; sed 's/./[&]/3; y/ï/i/' <<<"$s"; grep -o '[[:alpha:]]\+' <<<"$s"; printf '%s' "$s" | wc -c; expr length "$s"; printf '%d \u00e9\n' "'é"

### names that are not ASCII
mkdir 'données été'; echo x > 'données été/résumé (1).txt'; ls -R; ls -b; find . -name '*é (?)*' -exec wc -c {} +; tar cf a.tar d*; tar tf a.tar; grep -r x d*; stat -c %N d*/*; cat d*/nö; echo d?nn?es*

### a here-document inside a substitution
msg=$(cat <<'END'
fix: don't (ever) run `this`

- a "quoted" $thing; case x in a) ;;
END
); echo "$msg"; echo "$(cat <<END
${msg%%:*} \$ \\ \` "x" \"y\" joined \
line
END
)"

### several here-documents on one line
paste - /dev/fd/3 <<A 3<<B | tr a-z A-Z && echo done
a
b
A
c
d
B
if cat <<X > f; then cat f; fi
body
X

### a here-document that never ends
cat <<END
  text
  END

### nested quotes in substitutions
d='my dir'; mkdir "$d"; echo "in $(basename "$(cd "$d" && echo "$PWD")") `echo "\`echo deep\`"` ${u:-"$d's"} ${u:-'q'} $(echo ')') $(case a in a) echo c;; esac)"; echo "${d#"my "}" "a"'b'$'c\x21'"\d\$"

### echo and its flags
echo -n a; echo -e 'b\tc\\n'; echo -ne 'd\n'; echo 'e\n'; echo -- -n; echo -x; v=-n; echo "$v"; echo -e '\0101\x42\e' | od -c; echo -E '\t'; printf -- '--%s\n' x; printf '%s %s\n' 1 2 3; printf '%5s|%-5s|%.2s|%c|%%|%05.1f\n' a b cde fg 2.55; printf '-x\n'

### globs that match nothing or hidden files
touch .h a.txt B.txt; echo *.none; echo * .*; for f in *.none; do echo "$f"; done; ls *.none; echo [a-z]* [[:upper:]]* "*".txt; shopt -s dotglob; echo *; shopt -s failglob; echo *.none; echo same line
echo next line

### braces
echo {a,b}{1..2} {01..10..3} {c..a} {x} {} a{,.bak} '{a,b}' {a,{b,c}d} {-1..1}; n=3; echo {1..$n}; eval echo {1..$n}; echo ~/x "~" a=~ | sed "s|$HOME|H|g"

### the order of redirections
f() { echo out; echo err >&2; }; f > a 2>&1; f 2>&1 > b; f 2> c >&2; f &> d; f 3>&1 1>&2 2>&3 | tr a-z A-Z; head a b c d; echo x > /dev/stderr; echo y > /dev/stdout; f 2>&-; > e; cat < nope; cat 2>/dev/null < nope; echo z >&7

### appending from loops and groups
for i in 1 2; do echo $i; done > f; { echo 3; echo 4 >> f; } >> f; while read -r l; do echo "<$l>"; done < f > g; if true; then cat g; fi | tail -2; f() { echo in; } > h; f; cat h; cat f >> f

### exit codes
sh -c 'exit 256'; echo $?; sh -c 'exit -1' 2>/dev/null; bash -c 'exit -1'; echo $?; mkdir d; ./d; echo $?; ./none; echo $?; ! true; echo $?; grep -q x /dev/null; echo $?; diff d none; echo $?; f() { return 300; }; f; echo $?; bash none.sh; echo $?; x=$(exit 9) y=1; echo $?

### unset variables under nounset
set -u; a=(); echo "${a[@]}" "${#a[@]}" "${u-d}" "${u:+x}" "$@" "${1:-none}"; declare -A m; echo "${m[k]:-no}"; ( echo "${m[k]}" ); ( echo $1 ); f() { local v; echo "$v"; }; ( f ); echo "$nope"; echo after

### splitting words
v=' a  b:c '; printf '<%s>' $v "$v"; echo; IFS=:; printf '<%s>' $v; echo; set -- 'x y' z; printf '<%s>' "$*" "$@" $*; echo; IFS=$'\n'; for l in $(printf 'p q\n\nr'); do echo "$l"; done; unset IFS; read a b <<<'1\ 2 3 4 '; echo "$a|$b"; IFS=, read -ra f <<<'a,,b,'; echo ${#f[@]}

### arithmetic corners
echo $((7 / 2)) $((-7 % 3)) $((2 ** 62 * 2)) $((010 + 0x10 + 2#11)) $((1 ? 2 : 3)) $((a = 2, a *= 3)); s='1+2'; echo $((s * 2)) $(($s * 2)); let 'i = 5' i++; declare -i n=i+1; n+=2; echo $n; c=' 3 '; echo $((c + 1)); echo $((1.5 + 1))
echo $((08))
[[ 10 > 9 ]] || echo text; [ 010 -eq 10 ] && echo decimal; echo $[1+1]

### regular expressions in conditions
re='^([a-z]+)-([0-9]+)(\.x)?$'; [[ ab-12 =~ $re ]] && declare -p BASH_REMATCH; [[ a.b =~ "a.b" && ! axb =~ "a.b" ]] && echo literal; [[ 'a b' =~ ^a\ (b|c)$ ]] && echo space; [[ 1 =~ \d ]] || echo 'no \d'; [[ 'x]' =~ [][] ]] && echo bracket; [[ foo == @(foo|bar) ]] && echo ext; bad='('; [[ a =~ $bad ]]; echo $?

### the order of an associative array
declare -A m=([apple]=1 [banana]=2 [cherry]=3 ['two words']=4 [10]=5); for k in "${!m[@]}"; do echo "$k=${m[$k]}"; done; unset 'm[banana]'; declare -p m; k='a]b'; m[$k]=6; ((m[apple]++)); echo "${m[$k]} ${m[apple]} ${#m[@]}"

### the order of an awk array
printf '%s\n' pear apple fig kiwi apple 10 2 | awk '{c[$1]++} END {for (k in c) print k, c[k]}'; seq 12 | awk '{c[$1 % 5] += $1} END {for (k in c) print k, c[k]}'

### numbers in awk
echo '0.1 0.2 1e3 0x1A 007 abc 3abc' | awk '{print $1 + $2, $3 + 0, $4 + 0, $5 + 0, $6 + 0, $7 * 2, ($5 == 7), ($6 > 5), 1e15 * 10, 100000 * 100000, 1/3, int(-2.7), 7 % -3; printf "%d %5.2e %c%c %s %i%%\n", 2^40, 1234.5, 65, "hey", 1e-5, 9.9}'; awk 'BEGIN {print 1/0}'; echo $?

### quoting inside awk
n='a\tb'; awk -v n="$n" 'BEGIN {print n, "it'\''s", "\047q\047", ENVIRON["HOME"] != ""}'; echo 'a|b.c' | awk -F'|' '{split($2, p, "."); print p[2]; sub(/\./, "\\&&"); print}'; echo 'a  b' | awk -F'[ ]' '{print NF}'; echo 'x y z' | awk '{$2 = ""; print; NF = 1; print}'; awk 'BEGIN {system("echo sys"); print "after"; exit 3} END {print "end"}'; echo $?

### alternation and classes in grep
printf '%s\n' 'a|b' a+ aa 'x(y)' 1.5 -v $'t\tu' > f; grep 'a|b' f; grep -c 'a\|x' f; grep 'a+' f; grep -E 'a{2}' f; grep -F 1.5 f; grep -- -v f; grep '\d' f; grep -P '\d\.\d|\t' f; grep '\t' f; grep -E '\<x\W' f; grep -ow a f; grep -e '' -c f; grep '*a' f; grep -E '(?i)A' f

### grep on binary files and folders
printf 'key\0\n' > b; printf 'key \xff\n' > l; mkdir d; echo key > d/t; grep key b l d; grep -a key l | wc -c; grep -rI key . | sort | cat -v; grep -rl key | sort; grep -s key nope; echo $?; grep -q key nope d/t; echo $?; grep -rc key d/; echo key | grep -H --label=in key

### newlines and special characters in sed
echo 'a,b' | sed 's/,/\n/; s/$/\t&\&/'; echo a/b | sed 's#/#\\#'; echo abc | sed -E 's/(x)?b/[\1]/; s/z*/-/g'; printf 'a\nb\n' | sed -z 's/\n/,/g'; echo; seq 6 | sed -n '2~2p;$=' | xargs; seq 3 | sed '2a\
one\
two'; echo 'a.b' | sed 's/\./\x27/; s/\w\+/<&>/2'; echo A | sed 's/a/b/I;T;s/b/c/'; echo x | sed 's/\(x\)/\2/'

### editing in place keeps the mode and breaks a link
echo a > f; chmod 750 f; ln -s f l; ln -s f m; sed -i --follow-symlinks s/a/b/ m; sed -i s/b/c/ l; stat -c '%n %F %a' f l m; cat f l; sed -ie s/b/d/ f; ls; sed -n -i 1d f; wc -c f; echo 1 > g; awk -i inplace '{print $1 + 1}' g; cat g

### precedence in find
mkdir -p s/t; touch s/a.js s/b.ts s/t/c.js; find s -name '*.js' -o -name '*.ts' -print; find s/ -iname '*.JS' -not -path '*/t/*'; find s -regextype posix-extended -regex '.*\.(js|ts)' | sort; find s -name c.js -execdir pwd \; ; find s -type f -name 'a*' -exec echo {}.bak \; -quit; find s -name x -maxdepth 1; touch x.js y.js; find . -name *.js; find nope; find s -exec ls

### copying and moving folders with slashes
mkdir -p a/x e; touch a/x/f; cp -r a b; cp -r a b; cp -r a/ e/; cp -rT a c; mv c d/; mv d e; mkdir -p g/a/y; mv a g; cp -r a a/x; mv a/x/f nope/; ln -s a l; rm l/; rm -r a/.; find . | sort | xargs

### the working folder and links
mkdir -p real/sub; ln -s real/sub l; cd l; pwd; pwd -P; ls ..; cd ..; pwd; cd -; cd -P .; echo "$OLDPWD"; cd ../..; pushd real; dirs -v; popd; mkdir gone; cd gone; rmdir ../gone; touch x; cd ..; pwd

### forms of ls
mkdir d; touch d/{a,B,.c,_d} 'd/e f'; head -c 1500 /dev/zero > d/big; ln -s a d/l; ls d; ls -a d | xargs; ls -m d; ls -C d; ls -S d | head -1; ls -lh d | awk 'NR > 1 {print $1, $2, $5, $9, $10, $11}'; ls -p; ls -d d/ d/.*; ls d/a d nope; ls -Q d | tail -2; ls --group-directories-first -r .

### variables of a function
g=1; f() { local g=2 l; h; declare d=3; declare -g e=4; echo "$g"; }; h() { g=$((g + 1)); unset l; }; f; echo "$g [$d] $e"; fact() { (( $1 < 2 )) && echo 1 || echo $(( $1 * $(fact $(($1 - 1))) )); }; fact 10; function k { echo "${FUNCNAME[*]} $#"; caller; }; k a; local x; my-fn.x() ( cd /; pwd ); my-fn.x

### early exits of readers
seq 1000000 | head -1; yes | sed 2q; seq 1000000 | awk 'NR == 2 {print; exit}'; seq 1000000 | grep -q 5; echo "${PIPESTATUS[1]}"; while :; do echo x; done | head -1; seq 3 | { read -r a; read -r b; echo "$b$a"; }; cat /dev/zero | cmp - /dev/null

### comments and continued lines
echo a#b # comment
echo one \
  two |
  # a comment between stages
  tr a-z A-Z &&
  echo 'x # y' \#z
arr=(
  a # first
  "b c"
); echo ${#arr[@]} $# ${#}; echo "a\
b" 'c\
d'; echo if then done; echo hi!there "wow!"

### a syntax error after good lines
echo before
if [ 1 = 1 ] then echo x; fi
echo after

### an unclosed quote
echo start
echo "never closed
echo more

### a missing space and a missing bracket
[1 = 1]; [ 1 = 1; [ a == a ] && echo ok; [ a -a '' ]; echo $?; [ ! -e f -o -d f ] && echo none; test; echo $?; [ -n ]; echo $?; [ a b c ]; echo ${a b}
echo next

### jq and shell quoting
echo '{"a-b":1,"c":null,"d":"x\ty","n":1.0,"e":1e3,"u":"\u00e9"}' > j; jq .a-b j; jq '."a-b", .["c"], .zz.y' j; jq -r '.c, .d, .n, .e' j; jq -a .u j; jq -j '.u, "\n"' j; jq '.d[]' j; echo $?; jq '.c[]?' j; jq '.n + .d' j; jq '.[' j; echo $?; jq . nope; jq -e .c j; echo $?; jq --tab -S '{u, c}' j

### jq on empty and concatenated input
: | jq .; echo '1 2 [3]{"a":4}' | jq -c .; echo '[]' | jq 'add, first, length, {}, []'; echo '[3,1]' | jq -c 'sort | .[1:], (map(tostring) | join("-")), (to_entries | .[0])'; jq -n '0.1 + 0.2, 10 / 4, 1e100, (5 | tojson), ("a,b" / ","| length), ([limit(2; range(9))] | @json)'; echo '<html>' | jq .

### dates without a clock
date -d @0; date -R -d @1700000000; date -Iseconds -d '2024-01-31 + 1 month'; date -d '2024-03-15 10:00 next friday' +%F; date -d "2024-03-01T01:02:03.456Z" '+%s.%3N %-d %e %b %I%p %j %U'; TZ=America/New_York date -d '2024-07-01 12:00' '+%z %Z %s'; touch -t 202401020304 f; date -r f +%c; stat -c %y f; date --rfc-3339=seconds -d 'Jan 5 2020'

### temporary files
a=$(mktemp); b=$(mktemp -d -t build.XXXXXX); c=$(mktemp --suffix=.json -p .); for p in "$a" "$b" "$c"; do stat -c %a "$p"; done; [[ $a == /tmp/tmp.?????????? && $c == ./tmp.*.json ]] && echo named; rm -r "$a" "$b" "$c"; mktemp abc; mktemp nope/XXX

### reading with delimiters and counts
printf 'a:b:c' | while IFS= read -rd: p; do echo "$p"; done; read -rN3 x <<<$'a\nbc'; echo "${x@Q}"; mapfile -t -s1 -n2 l < <(seq 5); echo "${l[*]}"; read -r <<<'  kept  '; echo "[$REPLY]"; read -r a b < /dev/null; echo "$? [$a]"; mapfile -d '' z < <(printf 'p q\0r\0'); declare -p z

### sourcing with arguments and return
printf 'echo "$# $1 ${BASH_SOURCE##*/}"; v=set; return 4; echo no\n' > lib; set -- outer; . ./lib x y; echo "$? $v $1"; source lib; source nope; echo $?; source <(echo 'w=1'); echo $w; return; eval 'if'; echo $?

### scripts without a usual first line
echo 'echo "plain $0 $1"' > a; printf '#!/usr/bin/awk -f\n{print $2}\n' > b; printf '#!/usr/bin/env -S sed -n 2p\nsecond\n' > c; printf '#!/bin/nope\n' > d; printf '#!/bin/bash -e\nfalse\necho no\n' > e; chmod +x ?; ./a 1; echo x y | ./b; ./c; ./d; echo $?; ./e; echo $?; a

### background jobs and their output
{ sleep 0.1; echo late; } & echo early; wait; v=1; v=2 & wait; echo $v; sleep 5 & kill -9 $!; wait $! 2>/dev/null; echo $?; wait 99999; out=$( { sleep 0.05; echo bg; } & echo fg ); echo $out; sleep 5 & jobs; kill %1; sleep 0 & disown; kill -l 15

### traps in subshells and on signals
trap 'echo exit' EXIT; ( echo sub ); x=$(echo s); trap 'echo usr1' USR1; kill -USR1 $$; trap '' INT; kill -INT $$; ( trap 'echo inner' EXIT; exit 2 ); trap 'echo err $?' ERR; false; false || true; ls nope 2>/dev/null | cat; trap - ERR; bash -c 'trap "echo t" EXIT; exec echo replaced'

### defaults, trimming and replacing
p=a/b.c.d; e=; echo "${e:-x}${e-y}${u:=z}$u ${p#*.} ${p##*.} ${p%.*} ${p/./_} ${p//[.\/]/-} ${p/#a/A} ${p/%d/D} ${p:2:3} ${p: -3:1} ${p:0:-2} ${p^} ${p@U} ${p//?/*}"; n=p; echo "${!n}"; t='  x y  '; echo "[$(xargs <<<"$t")] [${t// }]"; nl=$'a\nb'; echo "${nl//$'\n'/\\n}"; shopt -s extglob; echo "[${t##+( )}]"

### a long line and many arguments
head -c 300000 /dev/zero | tr '\0' a > l; v=$(<l); echo ${#v}; sed 's/a/bb/g' l | wc -c; grep -c 'a$' l; awk '{print length}' l; mkdir m; (cd m; touch f{1..1500}); ls m | wc -l; cat m/* | wc -c; echo m/* | wc -w; rm m/*; printf '%s\n' {1..20000} | tail -1

### opening a file for both reading and writing
echo abcdef > f; exec 3<> f; read -rn2 x <&3; printf XY >&3; exec 3>&-; cat f; exec 4< f; rm f; cat <&4; seq 3 > g; { rm g; tac > g; } < g; cat g; cat /dev/stdin <<<here; echo p | cat - g /dev/null | wc -l; diff - g < g && echo same

### what tools say about themselves
[[ $BASH_VERSION == 5.* ]] && echo "${BASH_VERSINFO[0]}"; uname -s; echo "$OSTYPE"; for t in sed grep awk find tar; do $t --version | head -1 | grep -c GNU; done; type -t ls cd if; command -V echo; type -a true | head -1; echo $-; set -o | grep -E '^(errexit|pipefail)'; shopt extglob; umask; (( RANDOM >= 0 && $$ > 0 && EPOCHSECONDS > 0 )) && echo numbers

### encodings of short strings
printf %s 'user:pä55' | base64; echo dXNlcg | base64 -d; echo " $?"; printf abc | xxd -p -u; echo 616263 | xxd -r -p; printf 'A\n' | od -An -td1 -c; printf '\x41\101\n'; printf '%08x %o\n' 255 8; echo $((16#ff)); head -c 100 /dev/zero | base64; printf x | sha512sum | cut -c1-16; printf '%q\n' 'a b' "it's" $'\n' '' '*'

### options after operands
echo b > f; echo a >> f; sort f -r; grep a f -n; ls f -1; head f -n1; rm nope -f; mkdir x/y -p; sed s/a/c/ f -i; cp x z -r; wc f -l; cut f -c1; touch -- -f; ls -- -f; rm ./-f; uniq f --count
