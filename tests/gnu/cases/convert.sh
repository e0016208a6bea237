### iconv between common encodings
for to in UTF-16 UTF-16LE utf-16be UTF-32 UTF32BE UCS-2 UCS-4 latin1 ISO-8859-15 CP1252 WINDOWS-1250 CP437 CP850 MACINTOSH; do
  echo 'aéü' | iconv -f UTF-8 -t $to > f; od -An -tx1 f; iconv -f $to -t utf8 f
done
for to in KOI8-R CP1251 CP866 ISO-8859-5; do echo 'Привет' | iconv -t $to | tee f | od -An -tx1; iconv -f $to f; done
for to in SHIFT_JIS CP932 EUC-JP GBK GB18030 BIG5 EUC-KR; do echo '日本a' | iconv -t $to | tee f | od -An -tx1; iconv -f $to f; done
echo 😀 | iconv -t utf-16be | od -An -tx1; printf '\xfe\xff\0a\0\n' | iconv -f utf-16; printf '\xff\xfea\0' | iconv -f utf-16le | od -An -tx1

### iconv across chunks
yes 'añ日😀' | head -n 30001 > f; iconv -t UTF-16 f | tee wide | cksum; iconv -f UTF-16 wide | cmp - f

### iconv approximates
echo 'é ñ ß Æ ø ł “a” ‘b’ — – … € £ © ™ ½ • 日 ﬁ Ａ →' | iconv -f utf-8 -t ascii//TRANSLIT
echo 'é € 日' | iconv -t ISO-8859-1//TRANSLIT//IGNORE | od -An -tx1

### iconv faults
echo aéb | iconv -t ascii; echo $?; echo aéb | iconv -c -t ascii; echo $?; echo aéb | iconv -t ascii//IGNORE; echo $?
printf 'a\xffb\n' | iconv -f utf8 -t utf8; echo $?; printf 'a\xffb\n' | iconv -c -f utf8 -t utf8; printf 'a\xc3' | iconv -f utf8 -t utf16 | wc -c
printf '\x81' | iconv -f cp1252; printf 'caf\xe9\n' | iconv -f ascii; iconv missing; echo $?

### iconv with an unknown encoding [ignore stderr]
iconv -f nonsense < /dev/null; echo $?

### iconv to a file
printf 'caf\xe9\n' > f; iconv -f latin1 -t utf8 -o g f; iconv -f latin1 -t utf8 f -o f; cat f g

### numfmt writes units
n='0 1 999 1000 1001 1023 1024 1025 9999 10001 999999 1048576 123456789 -1500 1.5 12.5 5000000000000'
for o in --to=si --to=iec --to=iec-i '--to=si --round=down' '--to=iec --round=nearest' '--to=si --round=up' '--to=si --round=towards-zero' '--to=iec --format=%.2f' '--to=si --format=%.0f' '--to=iec-i --suffix=B' '--to-unit=1024' '--from-unit=K' '--format=%.1f' --grouping; do
  echo "$o: $(numfmt $o -- $n | paste -sd' ')"
done

### numfmt reads units
numfmt --from=si 1K 1.5M 2G; numfmt --from=iec 1K 1.5G 0.1K; numfmt --from=auto 1K 1Ki 2Mi 7; numfmt --from=iec-i 1Gi; numfmt --from=iec --to=si --suffix=B 1GB; numfmt --from=iec --to-unit=Mi 3G

### numfmt pads and picks fields
numfmt --padding=8 --to=si 1500; numfmt --padding=-8 --to=si 1500; numfmt --format='[%8f]' 12; numfmt --format='[%-8.1f]' 12; numfmt --format='%06f' --to=si -- -1500; numfmt --format="%'f" 1234567
printf 'name size\na   2048 x\nbb 1048576\n' | numfmt --header --field=2 --to=iec
printf '1000,2000,3000' | numfmt -d, --field=1,3- --to=si; echo; printf '   2048\t4096\n' | numfmt --field=- --to=iec

### numfmt faults
for o in x 1K '--from=si 1x' '--from=si 1Ki' '--from=iec-i 1K' '--to=x 1' '--format=%d 1' '--format=x 1' '--padding=0 1' '--invalid=warn 1 x 2' '--invalid=fail x 2' '--invalid=ignore x' 1e3 12345678901234567890 '--from-unit=0 1' '--field=0 1' 1.; do
  numfmt $o; echo $?
done
echo | numfmt

### envsubst
export A=one B_2='t w o' EMPTY=; hidden=x
echo '$A ${A}x $Ax $B_2 [$EMPTY] [$hidden] $ $1 ${A:-d} $$A \$A ${A $(a) ${}' > t
envsubst < t; envsubst '$A' < t; envsubst '${B_2},$EMPTY' < t; envsubst '' < t; printf '$A' | envsubst; envsubst -v '$A ${B}'; envsubst a b; envsubst -v

### strings
printf 'abc\0hello\x01\x02wor\tld\nnext line\xffé-end\0w\0i\0d\0e\0\0\0' > f
for o in '' '-n 3' -6 '-t x' '-t d' -o -f -w '-e l' '-e b' '-a -s |'; do strings $o f; done
strings -f < f; mkdir d; strings missing d; echo $?; strings -n 0 f

### shuf keeps the lines
seq 20 | shuf | sort -n | paste -sd' '; shuf -i 5-9 | sort | paste -sd' '; shuf -e b a | sort; shuf -n 3 -i 1-1000000000 | wc -l; seq 9 | shuf -n 20 | wc -l
shuf -r -n 3 -e x; shuf -r -e y | head -n 2; printf 'a' | shuf; shuf -n 0 -e a; shuf -e; shuf -i 1-0; echo z > f; shuf -o f f; cat f

### shuf with a random source
seq 1000 > source; seq 12 > f
for o in f '-n 3 f' '-i 1-10' '-i 1-100000 -n 4' '-r -n 5 f' '-e a b c d'; do shuf --random-source=source $o | paste -sd' '; done
cat f | shuf -n 3 --random-source=source; shuf --random-source=<(yes) f | paste -sd' '

### shuf faults
for o in '-i 5-1' '-i x' '-i 1-x' '-n x' '-e -i 1-2' 'a b' missing '-r /dev/null' '-i 1-9 --random-source=/dev/null' '-i 1-2 x'; do shuf $o; echo $?; done
