### default fields ignore blanks at either end
printf '  a \t b  c \n\n x\r\n0123456789\001abc def\n' | awk '{ print NF ":" $1 ":" $NF ":" $(NF + 1) }' | od -c
### one-character separators are literal
for fs in , '|' . '\t' '\\' '[' '*' ']' t; do printf 'a,b|c.d\te\\f[g*h]t\n' | awk -F"$fs" '{ print NF, $2 }'; done
### regex separators
echo ':a::b, c;' | awk -F':+|, *|;' '{ for (i = 1; i <= NF; i++) printf "[%s]", $i; print "" }'
echo ' a  b' | awk -F'[ ]' '{ print NF }'
echo 'abxxc' | awk -F'x*' '{ print NF, $1, $2 }'
echo 'aab' | awk -F'^a' '{ print NF, $2 }'
### an empty separator splits into characters
echo 'aé€' | awk -F '' '{ print NF, $2 }'
echo 'aé€' | LC_ALL=C awk -v FS= '{ print NF }'
### a new FS applies from the next record
printf 'a:b c\nd:e f\n' | awk '{ FS = ":"; print $1 }'
### assigning to fields and NF rebuilds the record
echo 'a b c d' | awk -v OFS=- '{ print; $1 = $1; print; NF = 2; print; $5 = 0.1 + 0.2; print; NF++; print; NF--; $0 = "x  y"; print NF, $0 }'
echo 'a b' | awk '{ $1 = $1; OFS = ":"; print; $2 = "c"; print; NF = 0; print "[" $0 "]" }'
### a field keeps the type of what was assigned
echo '9 9' | awk '{ $1 = "9"; print ($1 < 10), ($2 < 10), ($7 == 0), ($7 == ""), length($7) }'
### the last record is still there in END
printf 'a b\nc d' | awk 'END { print NR, NF, $0 }'
### paragraphs
printf '\n\na b\nc:d\n\n\n\ne\n' | awk -v RS= '{ print NR, NF, length(RT) }'
printf 'a:b\nc\n\nd' | awk -v RS= -F: '{ print NF, $NF }'
printf 'a\nb\n\nc\n' | awk 'BEGIN { RS = ""; FS = "\n" } { print $NF }'
### regex record separators and RT
printf 'a1b22c333' | awk -v RS='[0-9]+' '{ print $0, RT }'
printf 'a\r\nb\r\n' | awk -v RS='\r?\n' '{ print length }'
printf 'a\nb\n' | awk -v RS='^$' '{ print NR, length }'
printf 'a\0b\0' | awk -v RS='\0' '{ print NR, $0 }'
printf 'a.b\n' | awk -v RS=. '{ print "[" $0 "]" }'
### records longer than a chunk
seq 100000 | awk -v RS='99999\n' '{ print length($0) }'
seq 100000 | awk -v RS= '{ print NF }'
### FPAT
printf '%s\n' 'a,"b,c",,d,' ',x' '' | awk -v FPAT='([^,]*)|("[^"]+")' '{ printf "%d", NF; for (i = 1; i <= NF; i++) printf "[%s]", $i; print "" }'
echo 'a,"b,c",,d' | awk -v FPAT='[^,]+|"[^"]*"' '{ print NF, $2, PROCINFO["FS"] }'
### FIELDWIDTHS
printf 'abcdéfghij\nabc\na\n' | awk -v FIELDWIDTHS='2 1:3 *' '{ print NF, $1 "|" $2 "|" $3 }'
awk -v FIELDWIDTHS='2 x' 'BEGIN { }'
### numbers become text as CONVFMT and OFMT say
awk 'BEGIN { x = 3.14159265; print x, x "", 1e6, 1e15, 2^53 + 1, 2^64, 1e30, -0, 0.1 + 0.2, 1e-7, 100000 * 100000, 1234567.5
  CONVFMT = "%.2f"; OFMT = "%.1f"; a[x]; for (k in a) print k, x, x "", 17 }'
### text becomes a number by its prefix
awk 'BEGIN { print "3x" + 0, " +.5e1 " + 0, "0x1A" + 0, "1e" + 0, "nancy" + 0, "-inf" + 0, "-" + 0, 011, 0x11, 019, 1.e1 }'
### input that looks like a number compares as one
echo '10 9 1e1 abc +10 10x 0.0 .' | awk '{ print ($1 > $2), ($1 == $3), ($4 > $1), ($5 == 10), ($6 == 10), !$7, !$8, ($1 > "9"), (u == 0), (u == "") }'
awk -v n=010 'BEGIN { print (n == 10), n; split("2 10", a); print (a[1] < a[2]), (substr(a[1], 1) < a[2]) }'
### precedence
awk 'BEGIN { print -2^2, 2^3^2, 2^-1, 1 - 1 - 1, 7 % -3, -7 % 3, 5.5 % 2, !0 + 1, 1 " " 2 + 3, 1 -1, 2 ** 3, (1 < 2 ? "a" : "b") "c"
  x = y = 2; x ^= 3; x %= 5; print x, x++ + ++x, - -x, !!x; 1 && z = 4; print z; a[1]; print 1 in a, !(2 in a), (1, 2) in a; print 1 ? 0 ? "a" : "b" : "c" }'
### the dollar binds tightest
echo '2 5 7' | awk '{ i = 1; print $i++, i, $++i, $NF - 1, $(NF - 1), -$1, $$1; $2 += 10; print; print $1 $2 / 3 }'
### a slash divides or starts a regex
echo 'a/b = 8' | awk '/a\/b/ && /[/]/ && /=/ { x = $3; x /= 2; print x / 2 / 1, length / 7, (x) / 4 }'
### statements across lines
awk 'function f(a,
    b)
{ return a \
  b }   # a comment
BEGIN { if (1 &&
    1)
    print f(1,
      2)

  else
    print "no"
  for (i = 0;
       i < 2;
       i++) ;
  do i++; while (i < 5)
  while (i--) { if (i == 3) continue; else if (i == 1) break; else printf i }
  if (0) { } ; print "" }'
### print with parentheses
awk 'BEGIN { print(1, 2); print (1)(2); print (1), (2); print (1 > 2); printf("%s\n", 3) > "/dev/stdout"; print (1, 2) in a }'
### ranges
seq 8 | awk '/2/,/4/ { printf "a" $0 } $1 == 6, $1 == 6 { printf "b" $0 } /7/,0 { printf "c" $0 } END { print "" }'
### switch
printf '%s\n' 1 two -3 4 x | awk '{ switch ($1) { case 1: printf "one "; case "two": print "two"; break; default: print "other"; break; case -3: next; case /[0-9]/: print "digit" } }'
### exit runs END, and keeps its status
seq 3 | awk '{ print; exit 3 } END { print "end"; exit }'; echo $?
awk 'BEGIN { exit -1 }'; echo $?
awk 'function f() { exit 4 } BEGIN { print "a" f() } END { print "b" }'; echo $?
### functions take arrays by reference and scalars by value
awk 'function fill(a, n) { a[n] = n; n++ } function pass(a) { fill(a, 2) } function same(x) { return x } function fib(n) { return n < 2 ? n : fib(n - 1) + fib(n - 2) }
  function fresh(  a) { a[++made]; return length(a) }
  BEGIN { n = 1; fill(u, n); pass(v); pass(w["k"]); same(s); s++; same(e[1]); e[1]++; print n, u[1], v[2], w["k"][2], s, e[1], fib(15), fresh(), fresh() }'
### recursion goes deep
awk 'function down(n) { return n ? 1 + down(n - 1) : 0 } BEGIN { print down(5000) }'
### next inside a function
seq 3 | awk 'function skip() { next } $1 == 2 { print "x" skip() } { print }'
### indirect calls
awk 'function twice(x) { return 2 * x } BEGIN { f = "twice"; g = "toupper"; print @f(4), @g("a") }'
### subscripts
awk 'BEGIN { a[1] = "x"; print a["1"], a[1.0], a[0.5 + 0.5], ("01" in a); a[1, 2]; for (k in a) print split(k, p, SUBSEP); SUBSEP = ":"; b[1, "x"]; b[2^40]; b[u]; for (k in b) print k; delete a[1]; print length(a); delete a; print length(a) }'
### the order of string keys
for n in 5 38 39 400 4000; do awk -v n=$n 'BEGIN { for (i = 1; i <= n; i++) a["ké" i * 7]; for (k in a) print k }' | cksum; done
### the order of integer keys
for key in i 'n - i' '-i' 'i * i' 'i * 7919 % 100003' '1700000000 + i * 86400' 'i % 3 ? i : "x" i' 'i % 2 ? -i : i' 'i == 1 ? "x" : i' '2^31 + i'; do
  awk "BEGIN { n = 500; for (i = 1; i <= n; i++) a[$key]; for (k in a) print k }" | cksum
done
### integer keys compare with numbers as numbers
awk 'BEGIN { a[9]; a[10]; a[200]; for (k in a) if (k < 100) print k; b["x"]; b[9]; for (k in b) print (k < 10) }'
### deleting while looping, and a sliding window
seq 5000 | awk '{ w[NR] = $0; delete w[NR - 3] } END { print length(w), w[4998], (4997 in w); for (k in w) delete w[k]; print length(w) }'
### arrays of arrays
awk 'function walk(a, p,  k) { for (k in a) if (isarray(a[k])) walk(a[k], p k "."); else print p k, a[k] }
  BEGIN { a["x"]["y"] = 1; a["x"]["z"][1] = 2; a["w"] = 3; split("p q", a["s"]); walk(a); print length(a["x"]), ("y" in a["x"]); delete a["x"]["y"]; print length(a["x"]) }'
### sorted_in
for order in ind_str_asc ind_num_desc val_num_asc val_num_desc val_str_asc val_type_asc val_type_desc unsorted; do
  awk -v order=@$order 'BEGIN { a["b"] = 10; a[10] = 9; a[9] = "x"; a["a"] = 10; a["c"] = "9"; PROCINFO["sorted_in"] = order; for (k in a) printf "%s ", k; print "" }'
done
### sorting by a function
awk 'function by_length(i, v, j, w) { return length(v) - length(w) } BEGIN { split("ccc a bb", a); PROCINFO["sorted_in"] = "by_length"; for (k in a) print k; asort(a, b, "by_length"); print b[1] b[3] }'
### asort and asorti
awk 'BEGIN { n = split("10 b 9 A 2.5", a); asort(a, b); asorti(a, c, "@ind_num_desc"); IGNORECASE = 1; asort(a, a, "@val_str_desc"); for (i = 1; i <= n; i++) print a[i], b[i], c[i]; print asort(none) }'
### substr, index and length
awk 'BEGIN { s = "héllo"; print substr(s, 0, 2), substr(s, -1), substr(s, 2, 1.9), substr(s, 2.7), substr(s, 9) "|", substr(s, 2, -1) "|", index(s, "l"), index(s, "z"), length(s), length(1e3), toupper(s "ß"), tolower("ÀB") }'
awk -b 'BEGIN { print length("é"), index("él", "l") }'
### bytes that are not UTF-8 pass through
printf 'caf\351 x\0y\n' | awk '{ print length($1), substr($1, 4), $2; $3 = 1; print }' 2>/dev/null | od -c
### split
awk 'function show(n,  i) { printf "%d", n; for (i = 1; i <= n; i++) printf "[%s]", a[i]; print "" }
  BEGIN { show(split(" a  b ", a)); show(split("a.b", a, ".")); show(split("a.b", a, /./)); show(split("", a, ",")); show(split("ab", a, "")); show(split(" a b", a, / /)); show(split(a[2] ":", a, ":"))
  split(" a  b ", a, " ", s); for (k in s) print k "[" s[k] "]"; split("a1b22", a, /[0-9]+/, s); for (k in s) print k "[" s[k] "]" }'
### patsplit
awk 'BEGIN { print patsplit("a12b345", f, /[0-9]+/, s), f[1], f[2]; for (k in s) print k "[" s[k] "]"; print patsplit("x y", f) }'
### match
awk 'BEGIN { print match("ébar", /a|ar/), RSTART, RLENGTH, match("x", /y/), RSTART, RLENGTH; match("k=12", /(.)=(x)?([0-9]+)/, m); print m[0], m[1], (2 in m), m[3] + 1, m[3, "start"], m[3, "length"], (m[3] > 9) }'
### sub and gsub
awk 'function t(r, by,  s, n) { s = "abcab"; n = gsub(r, by, s); print n, s }
  BEGIN { t("a", "[&]"); t("a", "\\&"); t("a", "\\\\&"); t("a", "\\\\\\&"); t("a", "\\q"); t("a", "\\\\"); t("a", "\\\\\\\\"); t("b*", "-"); t("^a", ""); t("$", "!"); t("\\<", "<"); t("z", "") }'
echo 'a  b' | awk '{ sub(/z/, "", $1); print; sub(/b/, "c d"); print NF; sub(/a/, "x", $1); print; i = 1; v[1] = "q"; sub(/q/, "r", v[i++]); print v[1], i }'
### gensub
echo 'ab ab ab' | awk '{ print gensub(/(a)(b)/, "\\2\\1", "g"), gensub(/a/, "[&\\0\\&]", 2), gensub(/z/, "", 1, "same"), gensub(/b/, "\\\\", "G"); print gensub(/a/, "", "x") }'
### dynamic and typed regexes
echo 'a.b foo' | awk -v r='^a\\.b' '$0 ~ r { print "dynamic" } { t = @/f(o+)/; print typeof(t), $2 ~ t, gensub(t, "\\1", 1), $0 !~ "x" "y", /\yfoo\y/, /o{2}/ }'
### IGNORECASE
echo 'aXbxc' | awk -v IGNORECASE=1 -F'[x]' '/AX/ { print NF, ("a" == "A"), index($0, "B"), gsub(/x/, "-"); IGNORECASE = 0; print /A/ }'
### printf
awk 'BEGIN { printf "%d %i %5.2f %-5s| %05d %+d % d %x %X %#o %e %G %u %%\n", 3.9, "7x", 2.675, "é", -42, 1, 1, 255, 255, 8, 12345.678, 1e-10, -1
  printf "%c%c%c%c|%3c|%.2s|%*d|%-*d|%.*f|%ld|%5s|%z|%d|%d\n", 65, "hi", 233, "65", "x", "éèê", 4, 1, 4, 1, 1, 0.25, 5, 0.1 + 0.2, 1e20, -2^63
  printf "%2$s %1$s\n", "a", "b"; printf "%'"'"'d 100%\n", 1234567; printf "%f %d %s\n", log(0), -log(0), -log(0) }'
### printf with too few arguments
awk 'BEGIN { printf "%s and %5d\n", 1 }'
### mathematics and bits
awk 'BEGIN { print int(-3.9), int("4.7x"), sqrt(2), exp(1), log(10), sin(1), cos(1), atan2(1, -1), 1.1^50, 2^0.5
  print and(12, 10, 8), or(1, 2, 4), xor(5, 1), lshift(1, 40), rshift(256, 4), compl(5), strtonum("0x1f"), strtonum("017"), strtonum("1e2"), strtonum("08") }'
### seeded random numbers
awk 'BEGIN { print rand(), rand(); print srand(42); for (i = 0; i < 1000; i++) x = rand(); printf "%.17g\n", x; print srand(0), rand(); srand(1766000000); print rand(); srand(-5); print rand() }'
### typeof
echo '1 a' | awk '{ a[1]; print typeof(1), typeof("1"), typeof($1), typeof($2), typeof($3), typeof(a), typeof(u), isarray(a), isarray(u) }'
### time
awk 'BEGIN { t = mktime("2024 02 30 12 00 00"); print t, strftime("%F %T %j %a", t), strftime(PROCINFO["strftime"], 0), mktime("bad"), (systime() > t) }'
TZ=America/New_York awk 'BEGIN { print strftime("%H %Z", 0), strftime("%H", 0, 1), mktime("1970 1 1 0 0 0"), mktime("1970 1 1 0 0 0", 1) }'
### every form of getline
seq 5 > n; printf 'x y\nz\n' > f
awk 'NR == 1 { getline; print NR, $0; getline v; print NR, v, $0; getline < "f"; print NR, NF; getline v < "f"; print v, (getline v < "f"); close("f")
  while ((getline a[++i] < "f") > 0) ; print i; "echo p q" | getline; print NR, $2; "echo " 7 | getline v; print v + 1; print (getline v < "none"), ERRNO, (getline v < ".") }' n
echo in | awk 'BEGIN { while ("seq 2" | getline line > 0) print line; getline line < "-"; print line }'
### output to files
echo old > b; seq 4 | awk '{ print > ($1 % 2 ? "odd" : "even"); print >> "b"; printf "%s", $1 > "n" $1 ".txt" } END { close("odd"); print "again" > "odd"; fflush(); while ((getline l < "even") > 0) print l }'; head odd even b n4.txt
### output to commands
printf 'b\na\n' | awk 'BEGIN { print "first" } { print | "sort" } END { print close("sort"); print "x" | "cat; exit 3"; print close("cat; exit 3"), close("never"); print "y" | "cat"; print "last" }'
### system keeps the order of output
awk 'BEGIN { printf "a"; ENVIRON["X"] = "5"; s = system("echo b$X; exit 2"); print s; print "c" > "f"; system("cat f") }'
### a coprocess
awk 'BEGIN { c = "sort"; print "b\na" |& c; close(c, "to"); while ((c |& getline l) > 0) print l; print close(c) }'
### much data through a command
seq 50000 | awk '{ print | "tail -n 1" }'; awk 'BEGIN { "yes" | getline; print }' 2>/dev/null
### a closed pipe ends awk
awk 'BEGIN { while (1) print "y" }' | head -n 1
### standard error
awk 'BEGIN { print "out"; print "err" > "/dev/stderr"; print "piped" | "cat 1>&2" }'
### operands
echo 1 > a; echo 2 > 'b c'; : > empty
echo 3 | awk 'BEGIN { print ARGC, ARGV[1] } { print FILENAME, FNR, NR, ARGIND, v }' v=x a empty v='y\tz' 'b c' -
awk 'BEGIN { ARGV[1] = ""; ARGV[ARGC++] = "a" } 1' missing
awk 'NR == FNR { seen[$1]; next } !($1 in seen)' a 'b c'
### BEGINFILE, ENDFILE and nextfile
seq 3 > a; : > b
awk 'BEGINFILE { if (ERRNO) { print FILENAME, ERRNO; nextfile } print "<" FILENAME } FNR == 2 { nextfile } 1; ENDFILE { print ">" FNR }' a none b a
### a missing file
echo 1 > a; awk '1; END { print "end" }' a none a
### a directory is skipped
echo 1 > a; mkdir d; awk 1 d a
### programs from files
echo 'function f() { return "f" }' > lib.awk; printf '@include "lib"\nBEGIN { print f(), x }\n' > main.awk
awk -v x=1 -f main.awk; gawk -i lib.awk -e 'BEGIN { print f() }' -e 'BEGIN { print ARGV[0], ARGV[1] }' -- -x
printf '#!/usr/bin/awk -f\n{ print $2 }\n' > s; chmod +x s; echo a b | ./s
### editing in place
seq 2 > a; seq 3 > b; chmod 600 a
gawk -i inplace 'BEGIN { print "begin" } { print $1 * 2 } ENDFILE { print "tail" } END { print "end" }' a b
gawk -i inplace -v inplace::suffix=.bak 'NR == 1' b; head *; stat -c %a a
### a fatal error leaves the file as it was
seq 2 > a; gawk -i inplace '{ print 1 / ($1 - 2) }' a; echo $?; cat a
### escapes
awk 'BEGIN { print "a\tb\\\"\101\x41\q" }'
### faults in the program
for program in '{ print ( }' '{ print "a' '/a' '{ x = }' '/(/' 'BEGIN { next }' '{ return }' '{ substr(1) }' 'BEGIN' '{ print ` }' '{ print 1 / 0 }' 'function f(a) { } function f(b) { }' 'function f(a, a) { }' '{ if (1) print 1 else print 2 }'; do
  awk "$program" < /dev/null; echo $?
done
### faults as it runs
for program in '{ print 1 / x }' '{ x %= y }' '{ f() }' '{ a[1]; print a }' '{ a = 1; a[1] }' '{ print $-1 }' '$0 ~ "("' '{ NF = -1 }' '{ print > x }' '{ print > "no/x" }' '{ a = 1; split($0, a) }' '{ and(-1, 1) }'; do
  echo a | awk "$program"; echo $?
done
### faults in the command line
awk -f none; echo $?; awk -v 1x=2 1; echo $?; awk 2>/dev/null; echo $?; awk ''; echo $?
### a record that the program made is a string
echo 1,000 | awk '{ gsub(/,/, ""); print ($0 > 200), ($1 > 200) }'
### getline in END goes on after exit
seq 3 | awk '{ exit } END { while ((getline) > 0) print }'
### corners of the grammar
echo '3 4 5 6 7 8 9' | awk '{ if (1) /4/ && n++; a = 3; print n, $$a++++; print }'; awk 'BEGIN { print (1 < 2 < 3) }'
### an unknown escape in a regex is warned of once
echo 'd 1 "' | awk '/\d\d?/ && /\"/ && /\.|\// { print match($0, "\\e|\\\\z") }'
### a newline where none may be
awk 'BEGIN {
  x =
}'
### characters of long strings, in any order and as they change
awk 'BEGIN { for (i = 0; i < 400; i++) { s = s "é" i "€"; t = t i }; split("900 200 901 1890 1891 5 899", at)
  for (i = 1; i in at; i++) print length(s), substr(s, at[i], 3), length(t), substr(t, at[i], 2)
  s = s "😀"; print length(s), substr(s, 1889); $0 = s; print length(); $0 = t; print length(), substr($0, 1000, 4) }'
### what a function returns does not outlast its call
awk 'function n(x) { return x + 1 } function s() { return "7a" } function none() { n(5) } function bare() { n(5); return }
  BEGIN { print n(1) + s(), none() + 0, "[" none() bare() "]", n(n(1)) n(2), typeof(s()), typeof(n(1)) }'
