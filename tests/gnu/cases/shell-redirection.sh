### order matters
f() { echo out; echo err >&2; }; f 2>&1 >a | sed 's/^/piped /'; f >b 2>&1; f &>c; f &>>c; f >&d; f |& cat; f 3>&1 1>&2 2>&3 | cat; cat a b c d
### descriptors stay open with exec
exec 3>f 4<f; echo one >&3; echo two >&3; read -u 4 a; read b <&4; exec 3>&-; echo $a $b; echo x >&3; echo $?
exec {fd}>g; echo $fd; echo hi >&$fd; exec {fd}>&-; cat g; exec 5<>f; read -n 2 <&5; echo -n X >&5; cat f; exec 6>&1-; echo moved >&6
### failures
cat < none; echo $?; echo x > d/e; echo $?; v='a b'; echo x > $v; echo x > $u; mkdir d; echo x > d; { echo no; } > d; echo $?; echo x >&-; echo $?; echo x > /dev/full
### noclobber
set -C; echo 1 > f; echo 2 > f; echo 3 >| f; echo 4 >> f; echo > /dev/null; cat f
### here-documents
v=value; cat <<A; cat <<'B'; cat <<-C
$v $(echo sub) $((1+1)) \$v \\ \" "q" 'q' joined\
here
A
$v \
B
	tabbed
		$v
	C
cat <<"X Y" | tr a-z A-Z
lower
X Y
x=$(cat <<E
in ) substitution
E
); echo "$x"; f() { cat; } <<E
$1
E
f one; f two; cat <<< "$v"'!' ; read -r a b <<< 'p q r'; echo $b; cat 3<<E <&3
three
E
### a here-document that is never closed
cat <<E
text
### commands share an offset
seq 5 > f; { read a; head -n 1; cat; } < f; printf 'a\nb\nc\n' | { read x; cat; }; { echo 1; echo 2 | cat; echo 3; } > g; cat g
### device paths
echo a > /dev/stdout | cat; echo b | cat /dev/stdin; { echo c > /dev/fd/3; } 3>&1 | cat; > empty; wc -c < empty
