### echo
echo -n a; echo -e 'b\tc\x41\0101\u00e9\q' -n; echo -E 'd\n'; echo -x -- -; echo -ne 'e\cf' g; echo
### printf numbers
printf '%d %5d|%-5d|%05d %+d %x %#X %o %u %i\n' 1 2 3 4 5 255 255 8 -1 0x10; printf '%.2f %8.3e %g %g %5.1f%%\n' 3.14159 12345.678 0.0001 1e10 99.5
printf '%d\n' "'a" '"é' 010 '' ' 7'; printf '%d\n' abc 12x 09 99999999999999999999; echo $?; printf '%*d|%.*f\n' 4 1 1 2.55; printf '%f\n' x
### printf rounds as a long double does
printf '%.2f ' 2.675 1.005 0.125 0.375 1.115 2.345 8.345 1234.565 0.045 19.995; printf '%.1f ' 0.15 0.25 0.35 0.45 2.55; printf '%.0f ' 0.5 1.5 2.5 9007199254740993; printf '%.20f %f\n' 0.1 1e20
### printf text
printf '%s-%s\n' a b c; printf '[%5s][%-5s][%.2s][%c]\n' é ab abc xyz; printf '%b|' 'a\nb' '\0101\101' 'x\cy' no; echo; printf '%q ' 'a b' '' "it's" $'\n' '~x' é a=b; echo
printf -v v '%03d' 7; printf -v 'a[1]' x; echo $v ${a[1]}; printf '%(%F %T)T\n' 86400; printf 'no args %s|\n'; printf '%z'; printf; printf -- '-%s\n' x; printf '\101\x41\"\n' extra
### read splits
t() { read "$@" a b c; echo "$? [$a][$b][$c]"; }
t <<< ' 1  2  3  4 '; t <<< '1\ 2 3\'; t -r <<< '1\ 2'; IFS=, t <<< '1,,3,'; IFS=, t <<< '1,2,3,,'; IFS=', ' t <<< '1 , 2 ,3 , '; IFS= t <<< ' 1 '; printf 'x y' | t; t < /dev/null
read <<< '  raw  '; echo "[$REPLY]"; IFS=: read -a p <<< 'a::b:'; declare -p p; printf 'a\\\nb\n' | t
### read counts and delimiters
t() { read "$@" v; echo "$? [$v]"; }; t -n 2 <<< éàü; t -N 4 <<< $'a\nb c'; t -d , <<< a,b; printf 'a b\0c' | t -d ''; t -d '' <<< $'x\ny'; sleep 0.3 | t -t 0.05; t -t 0 <<< x; t -n x; t -u 7; read 1x <<< a
### mapfile
mapfile a <<< $'x\ny'; mapfile -t -s 1 -n 2 b < <(seq 5); mapfile -t -O 5 b <<< z; printf 'p\0q\0' | { readarray -d '' c; declare -p c; }; declare -p a b; seq 2 | mapfile -t -C echo -c 1
### test
t() { "$@"; echo -n $?; }; touch e; echo x > f; mkdir d; ln -s f l; ln -s none b
for o in -e -f -d -s -L -x -r; do for p in e f d l b none; do t test $o $p; done; echo; done
t [ ]; t [ -n ]; t [ ! a ]; t [ a = a ]; t [ ! a = a ]; t [ 2 -lt 10 ]; t [ 2 \< 10 ]; t [ \( a -o '' \) -a ! '' ]; t [ f -ef l ]; t [ f -nt none ]; t [ -v HOME ]; t [ -o errexit ]; echo
t [ a -eq 1 ]; t [ a b ]; t [ a b c ]; t [ a = a; t [ a b c d e ]; t [ '' -gt 0 ]
### double brackets
v='a b'; [[ $v == a* && $v != "a*" && ! -z $v && ( 1 -eq 2 || 1+1 -eq 2 ) && a < b && $v == @(a b|c) ]]; echo $?
[[ v1.22 =~ ^v([0-9]+)\.([0-9]+)(-.*)?$ ]]; declare -p BASH_REMATCH; r='a.c'; [[ abc =~ $r ]]; echo $?; [[ abc =~ "$r" ]]; echo $? ${#BASH_REMATCH[@]}; [[ 'a b' =~ (a b)|c ]]; echo $?; r='('; [[ a =~ $r ]]; echo $?
[[ a-b =~ ^[a-z\-]+$ ]]; echo $?; [[ '\' =~ ["."] ]]; echo $?; [[ '\' =~ [\.] ]]; echo $?; [[
  a &&
  -n b
]]; echo $?
### getopts
t() { local OPTIND o; while getopts "$@"; do echo "$o ${OPTARG-none} $OPTIND"; done; echo "end $OPTIND"; }
t ab:c o -ac -b v -bw -- -a; t a: o -x -a; t :a: o -x -a; t a o file -a
### cd and the stack
mkdir -p a/b; ln -s a/b l; cd l; pwd; pwd -P; cd ..; pwd; cd -; cd -P .; echo $PWD $OLDPWD; cd none; cd a b; cd ../..; CDPATH=$PWD/a cd b; cd ../..
pushd a; pushd b; dirs -v; pushd +2; popd; popd; popd
### type and command
f() { :; }; type -t f cd if none; type cd if none; command -v f cd none; echo $?; command -V cd; echo() { builtin echo "f:$*"; }; echo a; command echo b; builtin none
### shift, set and shopt
set -- a b c; shift 2; echo $@; shift 5; echo $?; shift x; set -eu -o pipefail; echo $-; set +eu; set -o | grep pipefail; set +o | grep xtrace; set -o none; set -Z; shopt extglob; shopt -s extglob; shopt -p extglob; shopt -s none
### umask
umask; umask 027; umask -S; touch f; stat -c %a f; umask g+w,o=r; umask -p; umask 9
### kill lists signals
kill -l 15 143 INT; kill -NOPE 1; kill
### exit statuses wrap
(exit 257); echo $?; f() { return -1; }; f; echo $?; (exit x); echo $?
### cd leaves a directory that was removed
mkdir -p a/b; cd a/b; rmdir ../b; cd ..; pwd; cd none/..; shopt -s cdable_vars; place=/tmp; cd place
### ulimit lowers the number of descriptors
ulimit -n 20; ulimit -n; exec 30>f; echo $?
