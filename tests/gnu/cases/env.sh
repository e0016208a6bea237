### setting and removing
env -i A=1 B='x y' A=2; env -i -0 A=1 | od -c; env - C=3; A=1 env -u A printenv A; echo $?; env -i -- D=4 sh -c 'echo $D'

### another directory
mkdir d; touch d/f; env -C d ls; env --chdir=d -uX ls; env -C nope ls; env -C d; echo $?

### splitting a string
A='a b' env -S 'printf [%s]\\n x "y z" '"'\$A'"' ${A} p\_q "r\_s" "" #rest' -t
env -iS'B=1 printenv' B
printf '#!/usr/bin/env -S bash -e\nfalse\necho no\n' > s; chmod +x s; ./s; echo $?
env -S 'a\q'; env -S '"a'; env -S 'echo $A'

### commands that cannot run
env nope; echo $?; touch f; env ./f; echo $?; env 'a b'; env -0 true; env -u a=b true; env -Z; echo $?; env -u

### printenv
export A=1 B=; printenv A B C; echo $?; printenv -0 A | od -c; printenv -x; echo $?

### wrappers
nohup echo a; nice echo b; nice -n 5 echo c; nice -5 echo d; stdbuf -oL -e0 echo e; nohup nope; echo $?; nice nope; nice -n x true; nice -n 3; stdbuf true; stdbuf -oX true; nohup; echo $?

### which
mkdir a b; touch a/t b/t b/u; chmod +x a/t b/t; PATH=a:b:$PATH
which t; which -a t; which u; echo $?; which t nope; echo $?; which ./a/t; which; echo $?; which ls

### no terminal
tty; echo $?; tty -s; unset TERM COLUMNS LINES; tput cols; echo $?; clear; export TERM=dumb; tput bold; echo $?; tput colors; tput cols; tput foo; echo $?

### locale
locale -a; locale charmap; env -i LANG=C.UTF-8 LC_TIME=C locale; env -i locale

### accounts
id root; id -un 0; groups root; id nobody-here; id -n; id -ug; whoami x; uname; uname -so; uname x

### time
/usr/bin/time -f '%C: %x' echo a; /usr/bin/time -f '%x\t%%' false; /usr/bin/time -p -o t true; sed 's/[0-9]/0/g' t; /usr/bin/time -q -a -o t -f %x false; tail -1 t
