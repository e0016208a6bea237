### orders
printf '%s\n' b A a B ' c' 10 9 -1 1e3 '' é _x 1.5 01 1 '+2' 2K 1M feb 'Jan x' .5 -.5 -0 a-b ab 1,000 > f
for o in '' -r -n -nr -nu -ns -g -gr -h -M -V -f -fu -fs -d -i -b -u -ru -df --sort=num -Vr; do
  echo "$o: $(sort $o f | paste -sd'|')"
done

### keys by blanks
printf '%s\n' 'b  2 x' 'a 10 y' ' c 2 a' 'a 10 b' 'd' $'e\t1\tz' 'b 2 x' > f
for o in -k2 -k2,2 -k2n -k2,2nr '-k2,2n -k1,1r' -k2b '-b -k2' -k1.2 -k2.2,2.3 -k2.2b,2.2b '-r -k2n' '-n -k2 -k3r' '-u -k2,2n' '-s -k2,2n' '-rs -k2,2' -k3,1 -k9 -k1,1.0 '-ru -k1,1'; do
  echo "$o: $(sort $o f | paste -sd'|')"
done

### keys by a separator
printf '%s\n' 'b,2,x' 'a,10,y' ',2,a' 'a,,b' 'd' 'e,1' 'a, 3,b,' > f
for o in -k2 -k2,2 -k2,2n -k3,3 '-k1,1 -k2,2nr' -k2.2 -k1.2,1.4 '-u -k1,1' -k2,3 '-k2,2b' '-k2b,2'; do
  echo "$o: $(sort -t, $o f | paste -sd'|')"
done
printf 'a\t2\nb\t1\n' | sort -t $'\t' -k2
printf 'a\0z\nb\0y\n' | sort -t '\0' -k2 | tr '\0' @

### numbers of any length
printf '%s\n' 123456789012345678901234567891 123456789012345678901234567890 -123456789012345678901234567890 0.00000000000000000000001 0.0 100 100.00 99.999 -100.5 -100.45 "1$(printf '%070d' 0)" "0.$(printf '%070d' 1)" | sort -ns

### general numbers
printf '%s\n' 1e3 1E-3 -inf inf nan abc 0x10 +5 ' 7' 1e400 1700000000000000002 1700000000000000001 -2.5e1 1000 .1e1 | sort -gs

### sizes
printf '%s\n' 1G 2000K 1M 512 1.5K 1k -1K -2M 0K 0 3T 1.2Gi 5m | sort -hs

### versions
printf '%s\n' v1.10 v1.9 v1.9.1 v1.9-rc1 v1.9~rc1 1.0.0 1.0 1.0a a.tar.gz a1.tar.gz a.txt a .hidden . .. '' file10.txt file9.txt file09.txt A1 _1 x.1.z x-1.2.so.3 | sort -V
printf '%s\n' 10.0.0.2 9.1.1.1 10.0.0.10 | sort -t. -k1,1n -k4,4V

### bytes
printf 'b\0a\nb\n\xff\nb\x01\nb\0\na\r\na' > f
sort f | od -c; sort -k1,1r f | od -c; sort -z f | od -c

### many lines
seq 300000 | rev > f
for o in '' -n -r -u '-k1.2,1.3 -s' '-k1.2,1.4 -u' '-k1.1,1.1nr' -V; do sort $o f | cksum; done

### a shuffle keeps equal keys together
printf '%s\n' a b a c b a | sort -R | uniq -c | sort

### checking
printf 'a\nb\nb\n' > sorted; printf 'a\nc\nb\n' > not
for o in '-c sorted' '-cu sorted' '-c not' '-C not' '--check=quiet not' '-cr not' '-c sorted not' '-c missing' '-cC not' '-c -o x not'; do sort $o; echo $?; done
sort -c < not

### merging
printf '1\n3\n10\n' > a; printf '2\n3\n' > b; printf '9\n0' > c
sort -mn a b; sort -mnu a b; sort -m c a; sort -mn -o a a b; cat a

### writing over an input
printf 'b\na' > f; sort -o f f f; cat f; sort -u f --output f; cat f

### bad arguments
mkdir d; echo x > f
for o in missing d '-k0 f' '-k1.0 f' '-kx f' '-k1,x f' '-k1. f' '-k1z f' '-k1,0 f' '-t ab f' '-t \t f' '-ta -tb f' '-ng f' '-k1nV f' '-dn f' '-o d f' '-o a -o b f' -j; do
  sort $o; echo $?
done
sort --sort=x f; sort -t '' f

### options that only tune
printf 'b\na\n' | sort -S 1G --parallel=4 -T /tmp
