### types
printf 'hello\0\1\377 world,\tthis is it\n' > f
for t in a c d1 d2 d4 d8 u1 u2 uI uL o1 o2 o4 o8 x1 x2 x4 x8 f4 fD x1z x2z; do od -t $t f; done

### old options
printf 'hello\0\1\377 world,\tthis is it\n' > f
for o in '' -a -b -c -d -i -l -o -s -x -bc -cx; do od $o f; done

### several types line up
printf 'hello\0\1\377 world,\tthis is it\n' > f
od -tx1z -tc -td4 -ta -tf8 f; od -An -tc -tx1 f; od -Ax -tx2 -to1 -tu8z f

### ranges and widths
printf 'hello\0\1\377 world,\tthis is it\n' > f
od -j3 -N5 -c f; od -Ad -j 0x10 -c f; od -w4 -tx1 f; od -w -tx1 f; od -w3 -tx2 -N4 f; od --endian=big -tx4 f; cat f | od -j 20 -c - f; od -N0 f; od -S3 f

### repeats
head -c 100 /dev/zero | od; head -c 48 /dev/zero | od -v; od </dev/null; od -An </dev/null; od -An -N4 -tu4 /dev/zero

### faults
printf 'hello\0\1\377 world,\tthis is it\n' > f
od -tq f; od -tx3 f; od -Aq f; od -j 100 f; od -jx f; od -N 1x f; od nope; echo $?; od . ; od -c nope f; echo $?
