### fields split on blanks and on other separators
show() { printf '[%s]' "$@"; echo; }
v=' a  b '; show $v; show x${v}y; show ""$v""
IFS=': '; v='a: b::c :d: '; show $v; v=':a'; show $v; show x$v
IFS=:; a=1: b=:2; show $a$b $a""$b
IFS=; show $v $unset; unset IFS; v=$'a\tb\nc'; show $v
### a multibyte separator
IFS=é; v=aébéc; printf '[%s]' $v; set -- x y; echo "$*"
### $@ and $* in every position
show() { printf '[%s]' "$@"; echo " $#"; }
set -- 'a b' '' c
show $@; show $*; show "$@"; show "$*"; show x"$@"y; show x$@y
IFS=,; show $@; show "$*"; s=$@; t=$*; show "$s" "$t"
IFS=; show $*; show $@; show "$*"; s=$*; t=$@; show "$s" "$t"
set --; show "$@"; show "$@"""; show "$e$@"; show "${@:-d}"; show "${@+x}"; show "$*"
### defaults keep their quotes apart
show() { printf '[%s]' "$@"; echo; }
show ${u:-a b} "${u:-a b}" ${u:-"a b" c} "${u:-"a b"}" "${u:-'a b'}" ${u:-'a b'} ${u:-} "${u:-}" ${u:-""}
show "${u:-\}}" "${u:-\$x}" "${u:-\a}" ${u:-\a} "${u:-$'\t'}" "${u:-'}'}" "${u:-~}" ${u:-~}
set -- 1 '2 3'; show ${u:-"$@"} "${u:-$@}" ${u:-x$@y}
### assigning and failing defaults
: ${a:=one two} "${b=}"; echo "$a|${b-unset}|${b:-empty}|${b+set}|${b:+full}"
(: ${c:?is needed}; echo no); echo $?
(: ${b:?}); (: ${c?}); echo $?
: ${1:=x}
echo $?
### stripping
p=/a/b.c/d.tar.gz
echo ${p#*/} ${p##*/} ${p%.*} ${p%%.*} ${p#/a} ${p%"*"} ${p#?} "${p%[a-z][a-z]}"
s='*ab*'; q='*'; echo "${s#$q}" "${s##$q}" "${s#"$q"}" "${s%\*}" "${s#'*'}"
u=éàü; echo ${u#?} ${u%?} ${#u}; LC_ALL=C; echo ${#u}
a=(one.c two.c); echo "${a[@]%.c}" "${a[*]#?}"
### replacing
s=banana; echo ${s/a/o} ${s//a/o} ${s/#b/B} ${s/%a/A} ${s//[an]} ${s/n*} ${s/#/pre} ${s/%/post} ${s//}
echo ${s//a/[&]} ${s//a/\&} "${s//a/"&"}"; r='<&>'; echo ${s/a/$r} ${s/a/"$r"}
p=/a/b; echo ${p//\//:} ${p////_} "${p/\/a/~}"; e=; echo "[${e/*/x}] [${e/#/x}] [${u/#/x}]"
shopt -s extglob; s='  a  b '; echo "[${s//+( )/_}] [${s##*( )}] [${s//*(x)/-}]"
s='a\b'; echo "${s//\\/\\\\}"; shopt -u patsub_replacement; echo ${s/a/&&}
### slices
s=abcdefg; echo ${s:2} ${s:2:3} ${s: -2} ${s:(-3):2} ${s:1:-1} "[${s:10}]" "[${s: -10}]" ${s::2} ${s:1+1:i?1:2}
set -- a b c d; echo ${@:2} / ${@:2:2} / ${@: -1} / ${*:1:1} / "${@:0:1}"
a=([1]=x [5]=y [9]=z); echo ${a[@]:2} / ${a[@]:0:2} / ${a[@]: -1} / ${a[5]:0:1}
echo ${s:5:-4}
echo $?
echo ${a[@]:1:-1}
### case changes
s='élan vital'; echo ${s^} ${s^^} ${s^^[aeiou]} ${s@U} ${s@u}; S=ABC; echo ${S,} ${S,,} ${S~~} ${S@L}
a=(ab cd); echo "${a[@]^}"
### transformations
s="it's"; n=$'a\nb'; echo ${s@Q} ${n@Q} "${u@Q}"; e='a\tb'; echo "${e@E}"
declare -ir i=3; declare -a a=(x 'y z'); declare -A m=([k]=v)
echo "${i@a} ${i@A} ${s@A} ${a@a}"; echo "${a[@]@A}"; echo "${a[@]@Q}" "${a[@]@K}" "${m[@]@K}|" "${m[@]@k}"
p='\\ $s \$'; echo "${p@P}"
### indirection
a=b b=value; echo ${!a} ${!a:1:2} ${!a/v/V}; arr=(x y); r='arr[1]'; echo ${!r}; r='arr[@]'; printf '[%s]' "${!r}"; echo
set -- p q; n=2; echo ${!n} ${!#}; pre_a=1 pre_b=2; echo ${!pre_*} "${!pre_@}" ${!arr[@]}
echo ${!nothing}
bad='a b'; echo ${!bad}
echo done
### bad substitutions abandon the line
echo ${a b}; echo same line
echo next $?
echo ${#a:1}
echo ${}
### braces
echo {a,b}{1,2} x{,y} {a,{b,c}d} {a} {} {a..e} {5..1} {1..10..3} {01..03} {-2..2} {a..e..2} {1..a} {z..x}
v=1; echo {$v,2}x "{a,b}" \{a,b} {a\,b,c} {"a b",c} {1..$v} a{b,c {a,b}} {{a,b} {x}{1,2} {-05..5..5}
echo {~,~/x} {a,}; set +B; echo {a,b}
### tildes
echo ~ ~/x "~" \~ x~ ~nobody-here; p=~/a:~/b; echo $p; echo p=~/a --p=~/a; cd /tmp; cd /; echo ~+ ~-
### globs
mkdir -p d/e .h; touch a.c b.c .x.c 'with space' d/f.c d/e/g.c '[x]'
echo *.c .*.c ?.c [ab].c [!a].c */ */*.c d/*/ no* '*'.c \*.c "[x]" [[]x] d/../*.c ./*.c d//*.c
p='*.c'; echo $p "$p"; set -f; echo *.c; set +f
shopt -s nullglob; echo no* end; shopt -s dotglob; echo *; shopt -u dotglob
shopt -s globstar; echo **/*.c; echo d/**; echo **/; shopt -s nocaseglob; echo A.*
shopt -s failglob; echo no*
echo $?
### extended globs
shopt -s extglob
touch a.c b.h c.txt; echo !(*.c) / @(a|b).* / +([a-c]).?(c|h) / *.!(c|h)
case foo.bar in *.@(bar|baz)) echo yes;; esac
### GLOBIGNORE
touch a.o b.c .d; GLOBIGNORE='*.o'; echo *; unset GLOBIGNORE; echo *
### command substitution
echo "$(printf 'a\n\nb\n\n')|" $(echo 'a  b') "`echo \"q\" \`echo in\``"
x=$(exit 3); echo $?; echo $(exit 3) $?; echo $(case a in a) echo arm;; esac) $(echo ')' # )
)
echo text > f; echo "$(<f)" "$(< f)"; x=$(<missing); echo $?; x=$(printf 'a\0b'); echo $x
echo $( (echo sub) ) $((echo two) ) "$()"
### process substitution
cat <(echo a) <(echo b); while read -r l; do n=$l; done < <(seq 3); echo $n; echo <(:) <(:)
echo piped > >(tr a-z A-Z); wait $!; diff <(echo x) <(echo x) && echo same
### ANSI-C quotes
printf %s $'\a\e\x41\101\u00e9\cA\'\"\q\x' $'a\0b' | od -An -c; echo $"plain" "$'no'" $ "$" a$
### bytes pass unchanged
v=$(printf '\xff\xfe\x01\x7fa'); printf %s "$v" $v "${v#?}" "${v:1:2}" | od -An -tx1; echo ${#v}
### line continuations
ec\
ho a\
b "c\
d" 'e\
f' \
 g
if true; then \
 echo ok; fi
### an anchor may come from a variable
s=abca; p='#a'; q='%a'; echo ${s/$p/-} ${s/$q/-} ${s/"$p"/-}; x=${u:-~:~}; echo $x
### with no locale, text is bytes
unset LC_ALL; v=é; echo ${#v}; LANG=C.UTF-8; echo ${#v}; echo text > f; echo `< f`
### slices of a long string, in any order and as it changes
s=; for i in {1..60}; do s+="é$i€😀"; done
for i in 200 3 201 199 0 289 290 291 100; do echo "${#s} ${s:i:3} ${s: -i:2}"; done
s+=$'\xc3'; echo ${#s}; s+=$'\xa9'; echo ${#s} ${s: -2}; s=${s//é/ab}; echo ${#s} ${s:200:3}
f() { local s=${s//€}; echo ${#s} ${s:200:3}; }; f; echo ${#s} ${s:200:3}; LC_ALL=C; echo ${#s} ${s:0:3}
### a long string that is assigned itself and more
printf -v s %300s; s="$s a"; s=$s${#s}; s="$s${s: -3}"'*'; set -- x y; s="$s$@"; s="$s$(echo "${#s}")"; echo ${#s} "${s:300}"
declare -u s; s="$s b"; echo "${s:300}"; printf -v t %300s; f() { local t=$t; t="${t}in"; echo ${#t}; }; f; echo ${#t}
### slices of the arguments
set -- a b c d; echo "${@:2:2}|${@: -1}|${@:5}|${@:6}|${*:3}|${@:2:0}"; shift 3; echo "${@:1:5}"
