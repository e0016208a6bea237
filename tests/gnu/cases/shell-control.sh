### loops and their statuses
for i in 1 2 3; do for j in a b; do [ $i = 1 ] && continue 2; [ $i = 3 ] && break 2; echo $i$j; done; done
false; for i in; do :; done; echo $?; until false; do false; break; done; echo $?; set -- p q; for i do echo $i; done; break; echo $?
while [ -z "$d" ]; do d=1; (exit 4); done; echo $?
### case
for w in ab cd '*' ''; do case $w in (a*) echo A;& x) echo fell;; c?|z) echo C;;& *d) echo D;; "*") echo star;; '') echo empty; esac; done
p='a*'; case abc in "$p") echo quoted;; $p) echo pattern;; esac; shopt -s nocasematch; case ABC in abc) echo nocase;; esac
### select
select x in one two; do echo "$x/$REPLY"; done <<< $'2\n\n9'; echo $?
### errexit and where it does not apply
set -e; false || true; ! true; false && true; if false; then :; fi; while false; do :; done; false | true
f() { false; echo in f; }; f && echo tested; x=$(false; echo sub); echo $x; { false && true; }; echo alive
(false; echo no) || echo "subshell $?"; local_status() { local v=$(false); echo masked; }; local_status; v=$(false); echo no
### errexit in a function, a subshell and arithmetic
(set -e; f() { false; echo no; }; f); echo $?; (set -e; ((0)); echo no); echo $?; (set -e; { :; } < none; echo no); echo $?
(set -eo pipefail; false | true; echo no); echo $?; (set -e; shopt -s inherit_errexit; x=$(false; echo no); echo no); echo $?
set -e; echo $((1/0))
echo after $?
### pipefail and SIGPIPE
set -o pipefail; (exit 2) | (exit 3) | true; echo $?; yes | head -1; echo ${PIPESTATUS[@]}; ! false | true; echo $?
while :; do echo y; done | head -1; echo x | { read v; }; echo "[$v]"; shopt -s lastpipe; echo x | read v; echo $v
### traps
trap 'echo "exit $?"' EXIT; trap 'echo usr1' USR1; kill -USR1 $$; echo after; trap -p; (trap -p USR1; trap 'echo inner' EXIT); trap - USR1; trap '' INT; trap; trap x NOPE; exit 3
### the ERR trap
trap 'echo "err $? line $LINENO: $BASH_COMMAND"' ERR
false; false || true; f() { false; true; }; f; (exit 2)
set -E; f
### DEBUG and RETURN
f() { trap 'echo returned' RETURN; echo body; }; f; trap - RETURN
trap 'echo "> $BASH_COMMAND"' DEBUG; a=1; echo $a; [[ $a ]]; ((a++)); for i in 1; do :; done; trap - DEBUG
### an exit in the EXIT trap sets the status
trap 'exit 7' EXIT; true
### a killed job runs its traps
(trap 'echo caught; exit 5' TERM; while :; do sleep 0.02; done) & sleep 0.1; kill $!; wait $!; echo $?
bash -c 'trap "echo bye" EXIT; sleep 1 >/dev/null 2>&1 & wait' & sleep 0.1; kill $!; wait $!; echo $?
### jobs run together
{ sleep 0.3; echo slow; } & { sleep 0.1; echo fast; } & echo first; wait; echo $?
### waiting for the next job
(sleep 0.4; exit 1) & (sleep 0.1; exit 2) & wait -n; echo $?; wait -n; echo $?; wait -n; echo $?; wait 99999; echo $?
### waiting for one job, and killing it
(exit 3) & p=$!; wait $p; echo $?
sleep 5 & jobs; kill %1; wait $! 2>/dev/null; echo $?; kill -0 $! 2>/dev/null || echo gone
### a busy job does not starve the rest
(until [ -e stop ]; do :; done; echo stopped) & sleep 0.05; touch stop; wait
### coprocesses
coproc UP { while read -r l; do echo "${l^^}"; done; }; echo hi >&${UP[1]}; read -r a <&${UP[0]}; echo $a; exec {UP[1]}>&-; wait
### deep recursion
f() { if (($1)); then f $(($1-1)); else echo ${#FUNCNAME[@]}; fi; }; f 1000; FUNCNEST=5; f 10; echo same line
echo $?
### eval and source
eval 'a=1;' 'echo $a'; eval 'if'; echo $?; eval ''; echo 'echo "$1 $# ${BASH_SOURCE[0]}"; return 4; echo no' > lib; set -- x; . ./lib p q; echo $? $1; source lib; source none; echo $?; return; echo $?
### aliases
shopt -s expand_aliases; alias say='echo said ' w=word loop='for i in 1 2; do' echo='echo again'
say w w; loop \echo $i; done; alias say; unalias say echo; type w
### scripts and interpreters
printf '#!/usr/bin/env bash\necho "$0 $1 $SHLVL"\nnope\n' > s; ./s; echo $?; chmod +x s; SHLVL=1 ./s a; echo 'echo bare' > t; chmod +x t; PATH=$PATH:. t
printf '#!/none\n' > u; chmod +x u; ./u; echo $?; mkdir d; ./d; echo $?; ./none; echo $?; bash -c 'echo $0 $1; exit 3' n a; echo $?; echo 'echo $1' | bash -s x; bash -ec 'false; echo no'; bash -n -c 'echo no'; bash none; echo $?
printf '#!/bin/bash\r\necho hi\r\n' > crlf; chmod +x crlf; ./crlf; printf 'true\r\n' | bash
### the handler for missing commands
command_not_found_handle() { echo "no $1"; return 9; }; nope x; echo $?
### exec replaces the shell
trap 'echo no' EXIT; exec echo replaced; echo no
### a syntax error ends the script at its line
echo before
if true; then echo x; done
echo no
### an open quote
echo before
echo "open
more
### an open block
for i in 1; do
  echo $i
### xtrace
set -x; a='b c'; echo "$a" '' it\'s > /dev/null 2>&1; v=1 true; x=$(echo in); [[ $a == b* && -n $x ]]; ((n=1+1)); for i in 1; do :; done; case x in x) ;; esac; arr=(1 2); PS4='> '; set +x
### a script on standard input shares it with its commands
printf 'read x\ndata line\necho "$x"\nhead -n 5\necho not run\n' | bash
### a child knows its parent, and reads BASH_ENV
echo 'echo first' > e; BASH_ENV=./e bash -c 'echo $BASH_EXECUTION_STRING'; [ "$(bash -c 'echo $PPID'; :)" != $$ ] && bash -c "[ \$PPID = $$ ]" && echo parent
### ! shields only from an errexit that is already on
f() { set -e; false; echo no; }; (! f; echo no); echo $?; set -e; ! f
### an unset variable ends a command string with 127
bash -uc 'echo $u'; echo $?; bash -euc 'echo $u'; echo $?
### a broken array abandons only its line [ignore stderr]
a=(1 (2) 3); echo same line
echo next $?
### special builtins in POSIX mode [ignore stderr]
eval() { echo function; }; set -o posix; eval 'echo builtin'; x=1 :; echo $x; (eval 'if'; echo no); (: > none/x; echo no); echo $?
### the line of a command that spans several
echo "a
$LINENO"
echo $LINENO \
  $LINENO
### a script under timeout handles the signal [ignore stderr]
timeout --preserve-status 0.2 bash -c 'trap "echo caught; exit 3" TERM; sleep 5'; echo $?
timeout 0.1 bash -c 'trap "" TERM; sleep 0.3; echo survived'; echo $?
