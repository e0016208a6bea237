### widths
seq 1000 > big; echo 'a b' > small; : > empty
for o in '' -l -w -c -m -L -lw -cl -lwmcL; do
  wc $o small; wc $o big small empty; wc $o < big; cat big | wc $o; echo x | wc $o - small
done
wc <<< 'a b'; wc /dev/null; wc < /dev/null; wc -l <(echo x) small | sed 's|/dev/fd/.*||'

### words and characters
for text in 'é ü\n' '日本語 x' 'a\xc2\xa0b' 'a\xffb \xff c' '\x01 \x01a' 'a\tb\n\tc' 'a\rbb\vc\fd' 'e\xcc\x81' '😀' '\xe2\x80\x83a' 'a\0b \0' '\xef\xbb\xbf a' 'x\xc3'; do
  printf "$text" | wc -lwmcL; printf "$text" | LC_ALL=C wc -lwmcL
done

### characters across chunks
yes 'añb 日本 語😀 ' | head -n 50001 > f
wc -lwmcL f; cat f | wc -wm; seq 100000 | tr '\n' ' ' | wc

### files that cannot be read
mkdir d; echo x > f
wc missing; wc f missing; wc d; wc -l d f; wc -c d; wc ''; echo $?

### names
echo x > 'a b'; echo y > $'c\nd'; echo z > -e
wc -l 'a b' c*d -- -e

### names from a file
echo x > a; seq 100 > b; printf 'a\0b\0' > list
wc --files0-from=list; cat list | wc -l --files0-from=-; wc --files0-from=list a; wc --files0-from=missing

### the rest of a file
seq 5 > f
{ read -r line; wc -c; } < f
