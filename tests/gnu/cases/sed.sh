### addresses
for script in 2p '$p' 2,4p 4,2p /3/,/5/p /3/,2p 2,+2p 2,~4p 4,~4p 0~3p 2~3p 2~0p 0,/1/p 1,/1/p '2,4!p' '/2/,+1p' '5,$p' \
  '2,4{/3/!p}' '\,3,p' '2,3~3p' '/[26]/,/[37]/p' '2d;2,4p' '3d;1,3p' 'n;2,3p' '2 , 3 ! p' '/2/,+0p'; do
  echo "$script:" $(seq 8 | sed -n "$script")
done

### flags of s
echo aaaa | sed 's/a/b/;s/a/c/2'; echo aaaa | sed s/a/b/2g; echo aA | sed s/a/x/gI; echo a | sed -n s/a/b/p
printf 'a\nb\n' | sed 'N;s/^/>/Mg;s/a$/A/M;s/\`./X/Mg'; echo a | sed 's/a/b/w out'; cat out; echo a | sed 's/a/b/ ; s/b/c/ # note'

### empty matches
echo abc | sed 's/x*/-/g'; echo baaac | sed 's/a*/x/g'; echo abc | sed 's/b*/X/2'; echo 'a b' | sed 's/\b/|/g'; echo | sed 's/^$/empty/'

### replacements
echo 'hello big world' | sed -E 's/(\w+) (\w+)/\2 \1 & \& \0\n\t./'
echo 'hello wORLD' | sed -E 's/(\w+) (\w+)/\U\1\E \L\u\2\E!/'; echo éa | sed 's/.*/\U&/'; echo a_b_c | sed -E 's/_(.)/\u\1/g'
echo ab | sed -E 's/(x?)(a)/\u\1\2/'; echo a | sed 's/a/\x26\x41\o102\d067\cA\\/' | cat -v; echo a | sed 's/a/1\
2/'; echo ab | sed -E 's/(x)|(a)/[\1\2]/'; echo abcd | sed -E 's/(a|ab)(c|bcd)?/[\1,\2]/'

### delimiters
echo a/b | sed 's|/|\||'; echo a/b | sed 's/[/]/_/'; echo a/b | sed 's/\//,/'; echo 'a|b' | sed 's|a\|b|X|'; echo a | sed 's&a&\&&'
echo 'a b' | sed 's a\  _ '; echo a,b | sed -n '\%a,%p'

### the empty regex is the last one used
printf 'ab\nb\n' | sed '/a/s//X/;s/b/Y/;s//Z/'; echo a | sed //p; echo $?

### a, i and c
seq 2 | sed '1a one
2i\  two'; seq 2 | sed -e '1a\' -e '  x\' -e 'y'; seq 4 | sed '2,3c new'; seq 3 | sed '1,2{c X
}'; seq 3 | sed '2!c X'; echo a | sed 'a x\ty\nz;p}'; printf a | sed '$a\'; printf a | sed 'a b'; echo a | sed -n 'i\
  indented'; seq 3 | sed '2,5c X'

### the hold space
seq 3 | sed -n '1!G;h;$p'; seq 3 | sed 'H;$!d;x;s/\n/,/g'; seq 3 | sed x; seq 2 | sed G; seq 2 | sed '1h;2g'; echo a | sed 'z;s/^/e/'

### n, N, P and D
seq 5 | sed 'n;d'; seq 5 | sed 'N;s/\n/-/'; seq 3 | sed --posix N; seq 3 | sed -n 'N;P'; printf 'a\na\nb\n' | sed '$!N;/^\(.*\)\n\1$/!P;D'
seq 3 | sed -e 'a x' -e N; seq 3 | sed -e 'a x' -e '$!N;P;D'; echo a | sed -e 'a x' -e 'n;s/a/b/'

### branches
seq 3 | sed ':a;N;$!ba;s/\n/,/g'; echo 1234567 | sed -E ':a;s/([0-9])([0-9]{3})($|,)/\1,\2\3/;ta'
printf 'a\nb\n' | sed 's/a/x/;T;s/$/!/'; seq 2 | sed '1{b};s/$/!/'; seq 2 | sed -n '1b end ; p; : end'; sed bnowhere /dev/null; echo $?

### q and Q
seq 5 | sed 2q; seq 5 | sed 2Q; seq 5 | sed '2q7'; echo $?; yes | sed 1q; printf a | sed q; seq 3 | sed -e '1a x' -e q; seq 3 | sed -e '1a x' -e Q
seq 4 > f; { sed 2q; cat; } < f; seq 4 | { sed -u 1q; cat; }

### y, l, = and F
echo 'abc/é' | sed 'y/abc\/é/xyz\né/;y/é/e/'; printf 'a\tb\\\001é\n' | sed -n l; seq -s '' 50 | sed -n 'l;l 20;l 0'; echo abcdef | sed -n -l 4 l
echo a > f; echo b | sed -n '=;F' f -; echo a | sed y/aa/bc/

### r, R, w and W
seq 2 > two; printf x > bare; seq 3 | sed '2r two'; seq 3 | sed 'R two'; seq 2 | sed 'r bare'; echo a | sed 'r missing'; echo a | sed '0r two'
seq 3 | sed -n -e '1w out' -e '3w out' -e '9w never'; cat out never; seq 2 | sed -n 'N;W /dev/stdout'; echo a | sed 'w /dev/stderr'
echo in | sed '1r /dev/stdin' two; echo a | sed 'w no/such'; echo $?

### e runs commands
echo 'echo hi' | sed e; echo a | sed 'e echo first'; echo 3 | sed 's/.*/seq &/e'; echo x | sed -n 's/x/echo y/pe'; echo x | sed -n 's/x/echo y/ep'

### several files, together and separate
seq 2 > f; seq 3 4 > g; : > empty
sed -n '$p;1p' f g empty; sed -sn '$p;1=' f empty g; sed -s 'N;N;s/\n/-/g' f g; sed -n '/2/,/3/p' f g; sed -sn '/2/,/3/p' f g; sed -s 'H;$!d;x' f g
sed p missing f; echo $?; mkdir d; sed p d; echo $?

### in place
seq 3 > f; seq 3 > g; chmod 750 f; sed -i '1d;$s/$/!/' f g; cat f g; stat -c %a f
sed -i.bak s/2/two/ f; cat f f.bak; mkdir old; sed --in-place='old/*.1' -n 1p g; cat g old/g.1; sed -ie s/2/x/ g; ls
seq 3 > f; sed -i 2q f; cat f; sed -i 'w /dev/stdout' f; sed -i p missing old; echo $?; sed -i p; echo $?; sed -i '' s/a/b/ f; echo $?

### in place, through links
echo a > f; ln -s f soft; ln f hard; sed -i --follow-symlinks s/a/b/ soft; cat f hard; sed -i s/b/c/ soft; cat f soft; test -L soft; echo $?

### no last newline, CRLF, NUL and Latin-1
for script in p x G 'x;G' h\;g '$!d' 'i x' 'c x' = N 's/b/&\n/' 'H;x'; do printf 'a\nb' | sed "$script" | od -An -c; done
printf a > f; sed '' f f | od -An -c; printf 'a\r\n' | sed 's/a$/x/;s/\r$//' | od -An -c; printf 'a\0b\n' | sed 's/\x00/-/'
printf 'a\351b\n' | sed 's/.*/x/' | od -An -c; printf 'a\351b\n' | LC_ALL=C sed 's/.*/x/'; printf '\357\273\277a\n' | sed '1s/^\xEF\xBB\xBF//'

### -z
printf 'a\nb\0c\0' | sed -z 's/\n/,/;=;G' | od -An -c; seq 3 | sed -z 's/\n/+/g;s/+$/\n/'

### script files
printf '#n\n# note\n/a/{\n  p\n}\n' > s; printf 'a\nb\n' | sed -f s; echo a | sed -f s -e p; echo a > f; echo s/a/b/ | sed -f - f
printf 'p\nk\n' > bad; sed -f bad; sed -f missing; echo $?

### long input, where most lines are idle
seq 100000 > f
for script in '50000,50002p' '$p' '/^7777/p' '/^9999$/,+1p' '/^6000$/,/1$/{=;p}' 's/^1234./x/p;/^88888/=' '70000q;69999p'; do sed -n "$script" f | cksum; done
sed 's/777/x/;1000d;$d' f f | cksum; sed -s '2d;0,/5/d' f f | cksum; sed '/99/{N;s/\n//}' f | cksum; sed -n '/5000/{s//x/p}' f | cksum

### errors say where they are
for script in k s/a/b s/a s/a/b/x s/a/b/gg s/a/b/0 s/a/b/1p2 's/\(/x/' 's/a/\1/' /a '/a/' 1, 1,2 '1!!p' '{p' 'p}' '1{p;2}' pp a : 1:a '1#' 0p 0,2p \
  +1p 1,2q y/a/bc/ y/a w 's/a/b/w' 's/[/x/' 's/a**/x/' 's/\{1\}//' 's//x/I' 'séaébé' 's/[:alpha:]//' v9 'y/a/b/g' $'s/a\n/b/' 'q x'; do
  sed "$script" /dev/null; echo $?
done 2>&1
sed -e p -e 'p;k' /dev/null; sed -e s/a/b -e p; sed -E 's/(/x/'; sed -E 's/)/x/'; sed -E 's/*a/x/'; sed -E 's/a{/x/'; sed --sandbox 'w x'

### no script, or an unknown option [ignore stderr]
sed; echo $?; sed -k; echo $?
