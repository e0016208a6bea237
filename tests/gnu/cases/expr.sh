### arithmetic, its precedence and its signs
expr 1 + 2 '*' 3; expr '(' 1 + 2 ')' '*' 3; expr -7 / 2; expr -7 % 2; expr 7 % -2; expr 10 - 4 - 3; expr 007 + 1

### numbers of any size
expr 99999999999999999999 '*' 99999999999999999999
expr 123456789012345678901234567890 / 9876543210987; expr 123456789012345678901234567890 % 9876543210987
expr -9223372036854775808 - 1

### the status says whether the value is null
for value in 0 00 -0 '' 1 a - 0.0; do expr "$value"; echo $?; done

### comparisons are of numbers if both sides are, and else of text
for test in '10 > 9' '10 > 9a' '1 = 01' 'a == a' 'a != b' '-1 <= -1' 'B < a' '2 >= 3'; do expr $test; done

### or and and give an operand, and skip the side that is not needed
expr '' '|' b; expr 0 '|' ''; expr a '&' b; expr a '&' 0; expr 1 '|' 1 / 0; expr 0 '&' a + 1

### a match gives its first group or its length
expr abc123 : '[a-z]*'; expr abc123 : '[a-z]*\([0-9]*\)'; expr abc : b; expr abc : '\(b\)'; expr match file.tar.gz '.*\.\(.*\)'
expr a : '^a'; expr b : 'a\|b'; expr abc : 'a\(x\)*'; expr '*a' : '*a'; expr aaa : 'a\{2\}'; expr é1 : '.'

### text functions count characters
expr length héllo; expr substr héllo 2 3; expr index héllo ol; expr index abc x; expr substr abc 0 1; expr substr abc 2 99999999999999999999
LC_ALL=C expr length héllo; expr length + length; expr length abc + 1; expr -- -1 + 1

### errors
for words in '' '1 +' '1 2' '( 1' '( 1 2' ')' 'a + 1' '1.5 + 1' '+1 + 1' '1 / 0' '1 % 0' 'abc : \(' length + --; do
  expr $words; echo $?
done
