### paste
seq 3 > a; printf 'x\ny' > b; : > e
paste a b; paste b a e; paste -d, a b a; paste -d ',;' a b a b; paste -d '' a b; paste -d '\n' a b; paste -d '\0\t\\' a a a a
paste -s a b e; paste -sd+ a; paste -sd ', ' a; seq 5 | paste - -; seq 4 | paste -d: - a -; paste e e; seq 2 | paste
printf 'a\0b\0' | paste -sz | tr '\0' @

### paste faults
seq 2 > a; mkdir d
for o in 'a missing' '-s missing a' 'a d' '-d \ a'; do paste $o; echo $?; done

### comm
printf '%s\n' a b b d > x; printf '%s\n' b c d e > y
for o in '' -1 -2 -3 -12 -13 -23 -123 --total '--output-delimiter=:: --total'; do echo "== $o"; comm $o x y; done
printf 'b' | comm - y; comm /dev/null x

### comm and disorder
printf '%s\n' b a c > x; printf '%s\n' a c b > y
for o in 'x y' 'x x' '--check-order x x' '--nocheck-order x y' '' x 'x y x' 'x missing'; do comm $o 2>&1; echo $?; done

### join
printf '%s\n' '1 a' '2 b  c' '2 d' ' 4 e ' 5 > x; printf '%s\n' '2 X' '2 Y' '3 Z' '4' '5 W' > y
for o in '' -a1 '-a1 -a2' -v1 -v2 '-v1 -v2' '-o 1.2,2.2' '-a1 -a2 -e - -o 0,1.2,2.2' '-a1 -a2 -e - -o auto' '-o 0 -o 2.2' '-e N' '--header -a2' -j9; do
  echo "== $o"; join $o x y
done

### join with a separator
printf '%s\n' id,name 1,Ann 2, 3,Cy > x; printf '%s\n' total,id 9,1 8,1 7,3 6,4 > y
join -t, --header -2 2 x y; join -t, --header -1 1 -2 2 -a1 -a2 -e NULL -o auto x y; join -t '' x x
echo 'A 1' | join -i - <(echo 'a 2')

### join and disorder
printf '%s\n' 'b 1' 'a 2' 'c 3' > x; printf '%s\n' 'a 1' 'c 2' 'b 3' > y
for o in 'x y' 'x x' '--check-order x x' '--nocheck-order x y' '-a1 -a2 x y'; do join $o 2>&1; echo $?; done

### join faults
echo a > x
for o in '' x 'x x x' 'x missing' '-a3 x x' '-1 0 x x' '-j x x x' '-t ab x x' '-o 3.1 x x' '-o 1 x x' '-o 1.x x x' '-j1 -1 2 x x'; do join $o; echo $?; done

### tsort
printf 'a b\nb c\na d\nd c\ne e\n' | tsort
printf 'a b\nb c\nc a\nc d\nx y\ny x\n' | tsort 2>&1; echo $?
echo 'a b c' | tsort; tsort missing; tsort a b; echo $?
