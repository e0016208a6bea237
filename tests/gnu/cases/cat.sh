### files and standard input in turn
echo a > a; printf b > b
echo in | cat a - b a; cat < a; cat -- a; cat -u a
### failures are reported and the rest still runs
mkdir d; echo a > a; echo s > secret; chmod 0 secret
cat nope d a secret 'x y' ''; echo $?
### numbering runs on across files
printf 'a\n\n\nb' > f; printf 'c\n\nd\n' > g
cat -n f g; cat -b f g; cat -nb f g; cat -s f g; cat -sn f g
### invisible bytes
printf 'a\tb\r\n\0\001\177\200\211\212\377é\nx\r' > f
for option in -A -v -T -E -e -t; do cat $option f; echo; done
### a return and its newline in different files
printf 'a\r' > f; printf '\nb\r' > g; printf 'c\n' > h
cat -E f g h
### a file is not appended to itself
echo a > f; cat f >> f; echo $?; cat f
cat f > f; echo $?; wc -c < f
### lines that span chunks
seq 200000 | cat -n | tail -1; seq 200000 | cat -A | cksum
### a full device
echo a | cat > /dev/full; echo $?
