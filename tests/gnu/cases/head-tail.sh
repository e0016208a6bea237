### head counts
seq 12 > f
for o in '' -3 '-n 3' -n0 '-n -3' '-n -0' '-n -20' '-n +2' '-c 5' '-c -5' -5c -2l -1k '--lines=2' '-n 1 -c 3' '-c 1K' '-c 1b' -2v; do
  echo "== $o"; head $o f; cat f | head $o
done

### tail counts
seq 12 > f
for o in '' -3 +10 '-n 3' -n0 '-n +3' '-n +0' '-n +20' '-n -2' '-n 20' '-c 5' '-c +20' '-c +99' -5c +22c -2l -l '--bytes=2' '-c 1K' '-c 0'; do
  echo "== $o"; tail $o f; cat f | tail $o
done

### no last newline, empty lines and empty files
for text in 'a\nb' 'a\n\n' '\n' '' 'a' 'a\r\nb\r\n'; do
  printf "$text" > f
  for c in 'head -n1' 'head -n -1' 'head -n -0' 'tail -n1' 'tail -n2' 'tail -n +2'; do
    printf '[%s|%s]' "$($c f; echo .)" "$(cat f | $c; echo .)"
  done
  echo
done

### inputs of many chunks
seq 200000 > f
for c in 'head -n 123456' 'head -n -123456' 'head -c -700001' 'tail -n 123456' 'tail -n +123456' 'tail -c 700001' 'tail -c +700001'; do
  $c f | cksum; cat f | $c | cksum
done

### headers
echo one > a; printf two > 'b c'; : > e
for c in head tail; do
  $c a 'b c' e; $c -q a 'b c'; $c -v a; echo in | $c -n1 - a; $c -v -q a
done

### files that cannot be read
mkdir d; echo x > f; echo y > secret; chmod 0 secret
head missing f d secret; echo $?
tail missing f d secret; echo $?
tail -n0 missing; echo $?

### bad counts and misplaced old options
echo x > f
for c in head tail; do
  for o in '-n x' '-c 1x' '-n' '-n 99999999999999999999' '-n1.5' '-2 f f' 'f -2' '-n --1' '-2x f' '-y'; do $c $o; echo $?; done
  $c -n '' f
done

### NUL-terminated lines
printf 'a\nb\0c\0d' > f
{ head -z -n2 f; tail -z -n2 f; head -z -n -1 f; } | tr '\0' @

### what is left for the next command
seq 5 > f
{ head -n1; echo --; head -n1; echo --; tail -n1; } < f
seq 5 | { head -n1; echo --; cat; }
printf abcdef | { head -c2; echo; head -c2; echo; cat; echo; }
seq 10000 | { head -n2; tail -n2; }
{ read -r first; tail -n 9; } < f

### endless input
yes | head -n 2
head -c 5 /dev/zero | wc -c
yes abc | tail -n +3 | head -n 1

### following until a process ends
echo first > log
{ sleep 0.2; echo second >> log; sleep 0.2; echo third >> log; } &
tail -s 0.1 -f --pid=$! log

### following until the reader has had enough
echo start > log
{ sleep 0.2; echo ready >> log; } &
tail -n0 -f log | grep -m1 ready

### following a truncated file
echo 'a long line' > log
{ sleep 0.2; echo new > log; } &
timeout 0.6 tail -f log; echo $?

### following a name
{ sleep 0.2; echo one > log; sleep 0.3; echo two > next; mv next log; } &
timeout 1 tail -s 0.05 -F log

### following several files
echo 1 > a; echo 2 > b
{ sleep 0.2; echo 3 >> b; sleep 0.2; echo 4 >> a; } &
timeout 0.8 tail -f a b

### nothing to follow
echo piped | tail -f; echo $?
tail -f missing; echo $?
mkdir d; tail -f d; echo $?

### tac joins the lines that its blocks cut in two
{ seq 30000; head -c 200000 /dev/zero | tr '\0' a; echo; seq 5; printf end; } > f
tac f | md5sum; tac -b f | md5sum; tac -s 1 f | md5sum
