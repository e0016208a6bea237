### displays
printf 'hello\0\1\377 world,\tthis is it\n' > f
hexdump f; hexdump -C f; hd f; hexdump -b -c -d -o -x f; hexdump -C -s 3 -n 9 f; hexdump -C f f; hexdump -s 100 -C f

### repeats
head -c 100 /dev/zero | hexdump -C; head -c 64 /dev/zero | hexdump; head -c 32 /dev/zero | hexdump -v; hexdump -C </dev/null

### formats
printf 'hello\0\1\377 world,\tthis is it\n' > f
hexdump -e '4/1 "%02x " "|\n"' f; hexdump -v -e '/1 "%_u "' f; hexdump -ve '1/1 "%.2x"' f; hexdump -n8 -e '"%u %d\n"' f; hexdump -e '"%_ad: " 8/1 "%3_c " "\n"' -e '"%_Ax\n"' f; hexdump -n 5 -e '5/1 "%c" "\n"' f; hexdump -e '/5 "%s\n"' -n5 f; hexdump -e '2/4 "%08X" 1 "\n"' f

### faults
printf 'hello\0\1\377 world,\tthis is it\n' > f
hexdump nope; hexdump -e foo f; hexdump -e '"%y"' f; hexdump -e '3/3 "%x"' f; hexdump -e '"%s"' f; hexdump -n x f; echo $?
