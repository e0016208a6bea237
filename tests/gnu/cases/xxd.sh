### layouts
printf 'hello\0\1\377 world,\tthis is it\n' > f
for o in '' -u -b -e '-g1' '-g0' '-g 3 -c7 -d' '-c 8' '-g4 -l 10' '-s 4 -l 4' '-s -3' '-s 0x10' '-o 256' '-s 100' '-e -g8' '-b -c4 -g2' '-cols 4 -len 8'; do xxd $o f; done

### plain digits and arrays
printf 'hello\0\1\377 world,\tthis is it\n' > f
xxd -p f; xxd -ps -c 4 -u f; xxd -p -c0 f; xxd -plain f | wc -l; xxd -i f; xxd -i -u -c4 <f; xxd -i -C -n 1.x f; xxd -i /dev/null; xxd -p </dev/null

### runs of zeros
for n in 16 32 48 64 100; do head -c $n /dev/zero | xxd -a; { head -c $n /dev/zero; echo 0123456789abcdef; } | xxd -a; done

### turning back
printf 'hello\0\1\377 world,\tthis is it\n' > f
xxd f | xxd -r | cmp - f; xxd -g1 -c 8 f | xxd -r -c 8 | cmp - f; xxd -p f | xxd -r -p | cmp - f; echo '0x41 0x42 4 3:44' | xxd -r -p; echo '4: 4142' | xxd -r | od -c
echo '00000001: 4141' | xxd -r - f; head -c 5 f; xxd f out; cat out

### faults
printf 'hello\0\1\377 world,\tthis is it\n' > f
xxd nope; echo $?; xxd -c 300 f; cat f | xxd -s 100; echo $?; xxd .; echo $?
