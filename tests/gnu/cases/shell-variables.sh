### indexed arrays
a=(x 'y z' [5]=f g); a+=(h); a[1]+=!; declare -p a; echo ${#a[@]} ${#a[1]} ${!a[@]} ${a[-1]} $a ${a[i+5]}
unset 'a[5]' 'a[-1]'; declare -p a; a=first; a+=more; declare -p a; s=str; s+=(two); declare -p s
a[-20]=x; echo same line
echo "[${a[-20]}]"; unset 'a[@]'; declare -p a; b=(
  one # comment
  $(echo two three)
); declare -p b
### associative arrays list keys in bash's order
declare -A m=([one]=1 [two]=2 [three]=3 ['a b']=4); m[é]=5; m+=([two]+=x); declare -p m; echo "${!m[@]}" / "${m[@]}"
for k in alpha bravo charlie delta echo foxtrot 10 9 8; do m[$k]=; done; echo "${!m[@]}"
unset 'm[a b]'; k=one; unset "m[$k]"; echo ${#m[@]} ${m[none]-no}; declare -A p=(k1 v1 k2); declare -p p
m[$empty]=1
### declare
declare x; declare -a y; declare -A z; declare -x e=1; declare -l lo=ABC; declare -u up=abc; declare -p x y z e lo up none
declare +x e; declare -r e; declare -p e; e=2; echo same line
declare e=3; echo $?; unset e; echo $?; declare 1x=2; echo $?; declare -a z; declare -z; echo $?
v='a b'; declare w=$v; echo "$w"; declare -a q='(1 2)'; declare n='(1 2)'; declare -p q n; s=$'a\n"$'; declare -p s
### dynamic scope
f() { local x=inner y; g; echo "$x ${y-unset}"; }; g() { echo $x; x=changed; declare -g z=global; declare w=1; }
x=outer y=outer; f; echo $x $z ${w-gone}; local a; echo $?
h() { local v=1; unset v; echo ${v-unset}; v=2; }; v=0; h; echo $v
i() { local v=1; j; echo $v; }; j() { unset v; }; i
k() { local a=1 b; local -a c=(1); local; }; k
### local - restores options
f() { local -; set -u; echo $-; }; f; echo $-
### prefix assignments
f() { echo $v; printenv v; v=set; }; v=global; v=temporary f; echo $v; a=1 b=$a printenv b; v=x echo $v
v=kept export v; echo $v; IFS=, read -r p q <<< 1,2; echo $p $q "[$IFS]"; v+=more printenv v
readonly r=1; r=2 echo ran
### exporting
export a=1 b; c=3; export c; printenv a b c; b=2; printenv b; export -n a; printenv a; set -a; d=4; printenv d
f() { local c=local; printenv c; }; f; printenv c; export -p | grep -E ' [bcd]='
g() { echo "in $1"; }; export -f g; bash -c 'g child'
### namerefs
x=1; declare -n r=x; r=2; echo $x ${!r}; f() { local -n out=$1; out+=(new); out[0]=zero; }; a=(old); f a; echo ${a[@]}
declare -n e='a[1]'; e=elem; echo ${a[1]}; unset r; echo ${x-gone}; unset -n r; declare -p r
declare -n p=q q=p; echo "[$p]"; declare -n s=s; declare -n t='a b'; u=1 v=2; declare -n it; for it in u v; do echo $it; done
### special parameters
set -- a b; echo $# $0 ${10-none} $_; true last; echo $_; echo $LINENO
f() { echo ${FUNCNAME[@]} ${BASH_LINENO[@]} $LINENO; caller 0; }
g() { f; }
g; false | true | (exit 3); echo ${PIPESTATUS[@]}; echo $BASH_SUBSHELL $(echo $BASH_SUBSHELL) ${BASH_VERSINFO[0]}
[ $$ = $(echo $$) ] && [ $BASHPID != $(echo $BASHPID) ] && echo ids; SECONDS=100; echo $SECONDS
### nounset
set -u; a=(); echo "${a[@]}" "$@" ${u-ok} ${#a[@]}; (echo $u); (echo ${a[0]}); (echo $1); (echo ${u#x}); (echo ${#u}); echo $u; echo no
### functions print as bash prints them
f() {
  local a=1 b=(1 2); if [[ -n $a && ( $b == x* || ! -f y ) ]]; then echo "$a" >&2; elif false; then :; else cat <f 2>/dev/null; fi
  for i in 1 2; do echo $i | cat; done; while ((a<2)); do a=$((a+1)); done; for ((i=0;i<1;i++)); do :; done
  case $1 in a|b) echo ab;; *) ;; esac; ( cd /; ls ) && { echo g; } || true; sleep 0 & wait
  cat <<END
body $a
END
}
declare -f f; g() ( echo sub ); type g; declare -F; declare -F g none; echo $?
### set lists values
zz1='a b' zz2=plain zz3=$'\t' zz4=(1 2); set | grep ^zz
### a local replaces the binding in front of its call
drop() { unset v; }; f() { local v; echo $v; v=local; drop; echo $v; }; v=global; v=prefix f
### subscripts in declare, let and eval
declare a[a[0]=1]=x; declare -p a; let c=(1+2)*3; echo $c; v='p q'; eval b=("$v"); declare -p b; s=(1 2)x; declare -p s
### a loop cannot assign to a readonly variable
readonly r; for r in 1; do echo no; done; echo $?
### -v finds a key whatever is in it
declare -A m; for k in "it's" 'a]b' '$x' 'a\b' '"'; do [[ -v m[$k] ]]; echo -n $?; m[$k]=1; [[ -v m[$k] ]]; echo -n $?; [[ -v 'm[$k]' ]]; echo $?; done
a=(x y); i=1; n=a; r='a[1]'; [[ -v a[$i] && -v "a[$i]" && -v $n && -v $r && -v $n[i] && ! -v a[i+1] ]]; echo $?
### a nameref that is given its own name [ignore stderr]
add() { local -n list=$1; list+=(new); echo "${list[@]}"; }; list=(old); add list; echo "${list[@]}"
### an array that fills, thins out and fills again
for ((i = 0; i < 500; i++)); do a[i]=$i; done
for ((i = 0; i < 497; i++)); do unset 'a[i]'; ((i % 100)) || echo "${#a[@]} ${a[@]:0:1} ${a[-1]}"; done
a+=(x); a[2]=y; declare -p a
b[3]=c; b[60]=d; b[1000]=e; b+=(f); echo "${!b[@]}: ${b[@]:4:2} ${b[@]: -2}"
c=(1 2 3); unset 'c[2]' 'c[1]'; c+=(4); declare -p c; unset 'c[0]' 'c[1]'; c[70]=5; c[1]=6; declare -p c
### variables changed and unset between subshells
x=1 y=2; (unset x; y=3; (echo "${x-none} $y"; x=4); echo "${x-none}"); echo "$x $y"
unset x; (echo "${x-none}"); x=5; { sleep 0.01; echo "job: $x $y"; } & unset y; x+=6; wait; echo "$x ${y-none}" ${!y*}
### a name of any length
abcdefghijklmnopqrstuv=22 abcdefghijklmnopqrstuvw=23; echo $abcdefghijklmnopqrstuv $abcdefghijklmnopqrstuvw ${!abcdef*}
