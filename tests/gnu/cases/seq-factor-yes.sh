### seq integers
for o in 3 0 '2 4' '5 1' '5 -2 0' '-2 1' '-w 8 11' '-w -2 2' '-w 001 3' '-w 10 -5 0' '98 101' '1 1' '-s, -1 1' '+1 2' '1e2 1e2' '0x10 0x11' '-0 1' '007 009' '-- -1 0' '18446744073709551615 18446744073709551617' '-w 1 1e1' '1 4999 10000' '-w 0 7 101'; do
  echo "$o: $(seq $o | paste -sd' ')"
done
seq -s '' 3; seq -s ', ' 3; seq -s -1 3; seq -s, 0; seq 1 inf | head -n 2; seq 100000 | cksum

### seq fractions
for o in '0 0.1 0.5' '1 0.25 2' '0.5 3' '1 2.9' '1.50 3' '-w 0.5 0.5 10' '1 -0.5 -1' '-w -.5 .5 1' '1e-2 1e-2 0.03' '0.1 0.1 0.3' '-1 -2.5' '-3 -1.5' '-w 9 10.5' '1 -1 -1.5'; do
  echo "$o: $(seq $o | paste -sd' ')"
done

### seq formats
for f in %g %03g %.2f %5.1f 'a%gb' '%%%g%%' %e '%-4g|' %+g %02.0f; do seq -f "$f" -s ' ' 1 0.5 2; done
seq -f %g 999999 1000001

### seq faults
for o in '' x '1 x' '1 0 2' '1 2 3 4' '-f %d 1' '-f x 1' '-f %g%g 1' '-f % 1' '-w -f %g 1' nan '1 3 -w' '1,5' '-x 1' '-f %s 1'; do seq $o; echo $?; done
seq ''

### factor
factor 0 1 2 12 97 1024 +8 ' 7' 007 4294967297 600851475143 9223372036854775807 18446744073709551615 1000000016000000063 16785409 282475249
factor 340282366920938463463374607431768211455
printf '6 10\n\n15' | factor; seq 16777200 16777400 | factor | cksum
factor x 1.5 4 ''; echo $?

### yes
yes | head -n 2; yes a b | head -n 1; yes '' | head -n 1; yes -- -n | head -n 1
yes | head -n 1; echo "${PIPESTATUS[@]}"
