### each operation keeps its own number of decimals
echo '1.50+2.125; 1.50*1.50; 7/2; 5.5%2; 1.5^3; 2^-2; sqrt(2); -.5+.5; 0.00; 1.0
scale=4; 1.50*1.50; 7/2; -1/3; 5.5%2; 1.5^3; 1.5^-3; sqrt(2); sqrt(1.000); sqrt(0.0); sqrt(.0001); -.00001/1; 2^0' | bc

### precedence differs from C's
echo 'x=3>2; x; !0; !1+1; -2^2; 2^3^2; 1<2<3; (x=5); x+=2; x++; ++x; x--; last; .; - -3; 1&&0.0; 0||2.5; 1+y=2; a=b=4; a' | bc

### length and scale
echo 'length(0); length(0.001); length(100.10); length(.000); scale(1.50); scale=1.9; scale; (scale=2.5)' | bc

### long lines are broken, and read back
echo '2^300; print "abcdefgh"; 2^300; 10^67; 10^68' | bc
echo 2^300 | bc | bc; echo 2^100 | BC_LINE_LENGTH=10 bc; echo 2^300 | BC_LINE_LENGTH=0 bc

### long division
echo '(10^60+7)/(10^30-1); (10^60+7)%(10^30-1); (10^45-1)/(10^18+10^9-1); -(3^200)/7^50; scale=60; 1/7^30; sqrt(10^81)' | bc

### input bases
echo 'A; FF; 1E3; 1.A; ibase=2; 12; 1.1; .01; 2; ibase=A; ibase=16; FF; .8; 1G; G; 1.' | bc

### output bases
echo 'obase=16; 255.5; -.1; 2^70; obase=2; .1; 10.25; obase=20; 12345.678; -5; 0; .5; obase=1000; 123456789.123456' | bc

### the math library
echo 's(1); c(1); a(1); 4*a(1); l(2); e(1); j(1,2); s(0); c(0); e(0); l(1); l(0); e(-100); e(50); l(.001); a(-30); s(100)
s(2*a(1)); c(4*a(1)); s(4*a(1)); e(l(8)/3); l(100)/l(10); j(-3,7.5); scale=100; 4*a(1); scale=0; e(1); l(10)' | bc -l

### functions, recursion and dynamic scope
bc <<'END'
define f(n) { if (n < 2) return 1; return n * f(n - 1) }
define outer() { auto x; x = 5; return inner() }
define inner()
{
  return (x) + 2
}
define void greet(n) { print "hi ", n, "\n" }
define nothing() { return }
f(25); x = 1; outer(); x; greet(3); nothing()
END

### arrays go by value unless starred
bc <<'END'
define copy(a[]) { a[0] = 7; return a[1]; }
define share(*a[], n) { auto b[]; b[0] = n; a[0] = b[0]; }
v[1.9] = 4; copy(v[]); v[0]; share(v[], v[1] + 1); v[0]; v[70000]++; v[70000]
END

### control flow
bc <<'END'
for (i = 0; i < 9; i++) { if (i == 1) continue; if (i == 4) break; i }
while (i > 2) i -= 1
if (i == 2) "two" else "other"
if (0)
  1
for (;;) break
/* a comment
   of two lines */ 1 + \
2 # another
1; halt; 2
3
END

### print knows escapes, and a bare string does not
printf '%s\n' '"a\n"' 'print "a\tb\q\z\\\n", 1.50, "\n"' 'last' | bc

### a line with a syntax error is dropped
printf '1+\n2\n3 3\n1;2 3;4\n1,5\n1e3\n{ 1 2\n3\n}\n4\nbreak\n1\r\n5\n' | bc; echo $?

### the last line needs its newline
printf '1+2' | bc

### a runtime error drops the rest of its line [ignore stderr]
printf '1/0;5\n6\n1%%0\nsqrt(-1)\n2^1.5\nf(1)\n0^-1\na[-1]\nscale=-1\nscale\nibase=1\n11\n' | bc; echo $?

### files run first, and quit acts when it is read
echo 'x = 4' > first.bc; echo 'x * 2' | bc -q first.bc
echo 'y = read(); y + 1; if (0) quit' > never.bc; echo 7 | bc never.bc
printf 'y = read(); y + 1\nquit\n' > ask.bc; echo 7 | bc ask.bc
bc missing.bc; echo $?; echo 1/4 | BC_ENV_ARGS=-l bc

### a sum of many terms
seq 20000 | paste -sd+ | bc
