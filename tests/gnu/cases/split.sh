### by lines
seq 25 > n; split -l 10 n; wc -l x*; split -10 -d --additional-suffix=.txt --verbose n part_; seq 2500 | split - in; wc -l in*; split /dev/null none; ls none*
### by bytes
seq 1000 > n; split -b 1K -a 1 n; wc -c x*; cat x* | cmp - n; printf 'aa\nbbbb\ncccccccccccc\nd\ne' | split -C 6 - c; head c??
### into shares
seq 10 > n; split -n 3 n b; split -n l/3 n l; split -n r/3 n r; head b?? l?? r??; split -n 2/3 n; split -n l/2/3 n; split -n r/2/3 n
### more shares than content
printf 'abc\n' > f; split -n 6 f a; split -en 6 f b; split -n l/3 f c; split -n r/3 f d; wc -c ???
### suffixes
seq 700 | split -l 1; ls | sed -n '649,652p'; rm x*; seq 95 | split -dl 1; ls | tail -7; rm x*; seq 3 | split -l 1 --numeric-suffixes=8; seq 11 | split -xl 1 - h; ls; seq 11 | split -da 1 -l 1 - e; echo $?
### a separator and a filter
printf 'a:b:c' | split -t : -l 2; head x*; seq 4 | split -l 2 --filter='{ echo head; cat; } > $FILE.csv' - p; head p*; seq 4 | split -l 2 --filter='exit 3'; echo $?
### split fails
touch xaa; split nope; split -l 0 xaa; split -b x xaa; split -l 1 -b 1 xaa; split -n 0 xaa; split -n 4/3 xaa; split a b c; echo a > xaa; split xaa; echo a | split -n 2; split -t ab xaa; split xaa no/x; split .
### csplit at lines
seq 10 > n; csplit n 3 7; head xx*; csplit -s -f p -n 1 n 4 '{1}'; wc -l p*; csplit -f q n 4 '{5}'; ls q*; csplit -k -f r n 20; ls r*
### csplit at matches
printf 'intro\n# a\n1\n# b\n2\n' > f; csplit f '/^#/' '{*}'; head xx*; csplit -z -f s -b '%d.md' f '%^#%' '/^#/' '{*}'; head s*; csplit --suppress-matched -f m f '/^#/' '{*}'; head m*; csplit -f o f '/a/+1' '/2/-1'; csplit -f e f /intro/
### csplit fails
seq 5 > n; csplit; csplit n; csplit n /x/; csplit n /2/ '{3}'; csplit n 0; csplit n 3 2; csplit n x; csplit n /x; csplit nope 1; csplit n /2/+9; csplit n /2/-5; csplit -b x n 2; ls
### dd copies blocks
seq 1000 > n; dd if=n of=a status=noxfer; cmp n a; dd if=n bs=4 skip=1 count=2 status=noxfer; dd if=n ibs=100 obs=1K of=b status=noxfer; dd if=/dev/zero of=z bs=1M count=2 status=none; wc -c z; dd if=n bs=1K count=5B status=none; dd if=n iflag=skip_bytes,count_bytes skip=2 count=4 status=none
### dd says how much it copied
for size in 0 1 999 1000 1024 15000 1048576 10485760; do head -c $size /dev/zero | dd of=/dev/null 2>&1 | tail -1 | sed 's/copied.*//'; done
### dd writes in place
printf 0123456789 > f; printf ab | dd of=f bs=1 seek=3 conv=notrunc status=none; cat f; printf X | dd of=f bs=2 seek=2 status=none; cat f; printf end | dd of=f oflag=append conv=notrunc status=none; cat f; dd of=g bs=1K seek=2 count=0 status=none; wc -c g
### dd converts
echo Hello | dd conv=ucase status=none; echo Hello | dd conv=lcase,swab status=none; printf abc | dd bs=2x4 conv=sync status=noxfer | od -c
### dd leaves the rest of its input
printf abcdef | { dd bs=1 count=2 status=none; echo; cat; }; printf abcdef | dd bs=2 skip=1 status=none
### dd fails
touch f; dd x; dd x=1; dd bs=0; dd count=x; dd conv=x; dd iflag=x; dd status=x; dd if=nope; dd of=no/x; dd of=f conv=excl; dd if=. status=noxfer; dd if=f skip=1 status=noxfer; echo a | dd of=/dev/full status=none; dd conv=ucase,lcase
