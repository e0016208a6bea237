### blanks, quotes and backslashes
printf '%s\n' " a  'b c'" '"d e"f\ g' '' "'' h" | xargs printf '[%s]\n'
echo "a b'c" | xargs; echo $?; printf '"a\nb"' | xargs; printf 'a\r\nb\r\n' | xargs | od -c

### delimiters
printf 'a b\0\0c' | xargs -0 printf '[%s]\n'; printf 'a,b\n' | xargs -d, printf '[%s]\n'; printf "it's\nb c\n" | xargs -d '\n' -n1; printf 'a:b' | xargs -d '\x3a'; printf 'a\0b c' | xargs

### batches
seq 7 | xargs -n3; printf 'a b\nc \nd\n\ne\n' | xargs -L1; seq 5 | xargs -l2; seq 20 | xargs -s 20; seq 100000 | xargs | wc -l

### replacing
printf '  a b \n\n"c d"\n' | xargs -I{} echo '<{}>' {}{}; seq 2 | xargs -i echo {}; seq 2 | xargs -I % sh -c 'echo %-%'; printf 'x y\0' | xargs -0 -I@ echo @.

### no input
xargs echo a </dev/null; xargs -r echo b </dev/null; xargs -I{} echo c </dev/null; echo ' ' | xargs -r echo d; xargs </dev/null

### options that exclude each other
for o in '-n1 -I{}' '-I{} -n1' '-I{} -n2' '-L1 -I{}' '-n1 -L1' '-L1 -n1'; do echo a b | xargs $o echo {}; done

### a file of items, an end marker, and tracing
echo 'a b END c' > f; xargs -a f -E END; echo in | xargs -a f sh -c cat; echo a | xargs sh -c cat; echo "'x y' z" | xargs -t echo; xargs -a nope

### statuses
seq 3 | xargs -n1 sh -c 'echo $0; exit 1'; echo $?; seq 3 | xargs -n1 sh -c 'echo $0; exit 255'; echo $?; seq 2 | xargs -n1 nope; echo $?; touch f; echo | xargs ./f; echo $?; echo a | xargs sh -c 'kill $$'; echo $?

### commands run together
printf '0.4\n0.1\n0.25\n' | xargs -P3 -n1 sh -c 'sleep $0; echo $0'; seq 50 | xargs -P0 -n1 | sort -n | tail -1; seq 2 | xargs --process-slot-var=S -n1 sh -c 'echo $S'

### an endless input ends with its reader
yes | xargs -n1 2>/dev/null | head -2

### misuse
for o in -n0 -nx '-P -1' '-d ab' '-d \q' '-s 10' '-s 3' '-s 18 -x -n4' -Y; do echo aaaaaaaaaa bbbbb | xargs $o; echo $?; done
