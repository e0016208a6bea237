### column tables
printf 'a bb ccc\n  dddd\te\n\nf g h i\n日本 é x\n' > t
for o in '' -L '-o |' '-N A,B' '-N A,B,C,D,E -R A,3,5' '-N A,B,C,D -H B -O D,C' '-N A,B -H -' '-l 2' '-R 0' '-d -N LONGER,B' '-H 4' '-R 4 -N a,b,c,last'; do
  echo "== $o"; column -t $o t
done

### column separators
printf 'a,,c\n1,2,\n,x y,z;w\r\n' > c
column -t -s, c; column -t -s ',;' -o ' | ' c; column -ts, -l2 c; printf 'a│b\ncc│d' | column -t -s │; printf 'a\tb c\n\td\n' | column -t -s $'\t'
printf 'a\xff b\n\e[1mx\e[0m y\n' | column -t

### column cuts and wraps
echo 'aaaaaaaaaa bbbbbbbbbbbbbbbbbbbb cccccccccccccccccccc' > t
column -t -c 40 t; column -t -c 40 -T 2 t; column -t -c 44 -W 3 t

### column JSON
printf 'a,,c"\n1,2\n' | column -J -N Ab,B,C -s, -n Rows
echo 'a b' | column -J -N A; echo a | column -J

### column lists
seq 30 | column -c 40; seq 7 | column -x -c 30; seq 100 | column; printf '%s\n' a-long-first-item b c | column -c 50; seq 3 | column -c 4; seq 9 | COLUMNS=20 column

### column faults
echo a > t; mkdir d
for o in '-t missing' '-t d' '-N a t' '-t -R x t' '-tx t' '-c x t' '-t /dev/null'; do column $o; echo $?; done

### fold
printf 'the quick brown fox jumps\n\nabcdefghijklmnopqrstuvwxyz\na\tb\tc\nxx\byy\rzzzzzz\nend' > f
for o in '' -w10 -10 '-s -w10' '-b -w4' '-sw 4' -w1; do fold $o f; echo; done
seq 50000 | tr '\n' ' ' | fold -sw 70 | cksum
for o in -w0 -wx missing; do fold $o; echo $?; done

### fmt
cat > f <<'END'
The quick brown fox jumps over the lazy dog. It was (they say) a fine day, and
Dr. Who was in.  Nobody asked why!
Short line.

  An indented paragraph that goes on for quite a while, so that it needs
  to be filled again.
    Deeper still, and   oddly   spaced.
	A tab starts this line, which is also long enough to be broken in two somewhere.
averyveryveryveryveryveryveryveryveryverylongword and more
END
for o in '' -w40 -30 '-s -w30' '-u -w50' '-c -w40' '-t -w40' '-g 20' '-w 50 -g 30' -w1; do echo "== $o"; fmt $o f; done

### fmt with a prefix
printf '# one two three four five six\n# seven\n#\n  # eight nine ten eleven twelve\ncode stays as it is, however long\n#tight\n' > f
fmt -p '#' -w 20 f; fmt -p '# ' -w 20 f

### fmt of a long paragraph
seq 5000 | fmt | cksum; seq 100000 103000 | fmt -w 60 | cksum; yes a | head -n 3000 | fmt | cksum

### fmt faults
for o in -wx -w3000 '-w10 -g20' missing; do fmt $o; echo $?; done

### nl
printf 'a\n\nb\n\n\n\nc' > f
for o in '' -ba -bn '-bp^[ab]' '-nln' '-nrz -w3' '-s: -w1' '-v0 -i5' '-v -1' '-ba -l2' f; do nl $o f; done
printf '%s\n' '\:\:\:' head '\:\:' one two '\:' foot '\:\:' three > g
nl g; nl -p -ha -fa g; printf 'a\n@:@:\nb\n' | nl -d@
for o in -bx -nx -w0 -vx -l0 missing; do nl $o; echo $?; done

### expand
printf '\ta\tbc\td\n  \tx\b\ty\n' > f
for o in '' -t4 -4 -t2,5 '-t 2,/4' '-t 3,+4' -i '-i -t2'; do expand $o f; done
for o in -t0 -tx -t4,2 missing; do expand $o; echo $?; done

### unexpand
printf '        a       b c      d\n    x   \ty\n \tz\n1234567 8\n1234567  9   \n' > f
for o in '' -a -t4 -4 '--first-only -t4' -t2,5; do unexpand $o f | cat -A; done

### rev
printf 'abc\n\nhé日\r\nend' | rev; echo; echo ab > f; rev f missing f; printf 'ab\na\xffb\ncd\n' | rev; echo $?

### tac
seq 3 > f; tac f f; printf 'a\nb' | tac; printf 'a,b,c' | tac -s,; echo; printf '#a#b' | tac -b -s '#'; echo; printf 'a--b--' | tac -s --; echo
printf 'a12b3c' | tac -r -s '[0-9]+'; echo; printf abc | tac -r -s .; echo; tac /dev/null; seq 100000 | tac | cksum; tac missing; echo $?

### pr in columns
seq 11 > a; printf 'one\ntwo words\ta tab\na line that is far too long for a narrow column\n' > b
for o in '-3 a' '-3 -a a' '-2 -w20 b' '-m a b' '-m -w30 b a' '-2 -s, a' '-3 -s a' '-m -s| a b' '-2 -S:: a' '-n b' '-n:3 -2 a' '-d b' '-o3 b' '-W10 b' '-m -n a b' '-2 -l4 a' '-m -J b a' '-n -N9 b'; do
  echo "== $o"; pr -t $o | cat -A
done

### pr with headers
seq 7 > a; touch -d '2024-03-01 12:30' a
pr a | cksum; pr -l 14 a; pr -l 14 -h Title -D %Y +2 a; pr -F -l 14 -2 a | cat -A; pr +9 a; printf 'a\n\fb\n' | pr -l 12 -D x
for o in missing '-0 a' '-l x a' '-m -2 a' '-80 a'; do pr $o; echo $?; done
