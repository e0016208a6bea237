### precedence
echo $((1+2*3)) $(((1+2)*3)) $((2**3**2)) $((-2**2)) $((7/2)) $((-7%3)) $((1<<3|1)) $((5&3^1)) $((!0+~1)) $((1<2==1)) $((0||2&&3)) $((1?2:3,4)) $((- -1)) $((--1)) $(( ))
### bases
echo $((010)) $((0xFf)) $((2#101)) $((36#z)) $((64#_@Z)) $((10#09)); n=08; echo $((10#$n)); echo $((n))
echo $((2#2))
echo $((65#1))
### overflow wraps
echo $((9223372036854775807+1)) $((-9223372036854775808/-1)) $((2**64)) $((1<<64)) $((99999999999999999999))
### assignment
x=5; echo $((x+=2)) $((x*=2)) $((x--)) $((--x)) $((x<<=1)) $((y=z=3)) $x $y; ((a[2]=7, a[2]++, a[x-22]*=2)); echo ${a[2]}
((0 && (q=1))); echo "q=$q"; ((1=2)); echo $?
### variables hold expressions
a='1+2' b=a c=' 4 ' e=; echo $((a*2)) $(($a*2)) $((b+c)) $((e+u)) $(("$a")); op=+; echo $((1 $op 2)); n=-3; echo $((5-$n)) $((1$n)) $((2*$n))
r=r; echo $((r))
### errors
echo $((1/0)); echo same line
d=0; echo $((10 % $d))
{ echo $((2**-1)); } 2>/dev/null
echo $((1 +))
echo $((1.5))
echo $((a b))
((1/0)); echo $?; let 'x = '; echo $?
echo $((1 ? 2))
### associative subscripts
declare -A m; k='a b]$(echo x)'; ((m[$k]++)); ((m[word]+=2)); echo ${m[$k]} $((m[word])) $((m["word"])) ${#m[@]}
### statuses
((0)); echo $?; ((2)); echo $?; let a=1 b=0; echo $?; let; echo $?; echo $[1+2]
### integer variables
declare -i n=2+3; n+=4; echo $n; n=n*2; echo $n; n=word; echo $n; declare -ia v=(1+1 2*3); v+=(4-1); echo ${v[@]}
### counting loops
for ((i=0, j=3; i<j; i++, j--)); do echo $i$j; done; for ((;;)) { echo once; break; }
for ((i=0; i<5; i++)); do ((i%2)) && continue; echo $i; done
### nounset applies
set -u; echo $((missing+1)); echo no
### a seeded RANDOM repeats bash's numbers
RANDOM=42; echo $RANDOM $RANDOM $((RANDOM%100))
