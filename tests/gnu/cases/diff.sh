### each format
printf '%s\n' a b c d e f g h i j k l m > x; printf '%s\n' new a B c d e f g h i j k m . z > y; touch -d @86400 x y
for options in '' -u -U0 -U1 -u1 -c -C1 -e -n -q -y '-y -W 30 --suppress-common-lines' '-y -W 21 --left-column' '-yt -W 20' -uT -DNAME '-u --color=always' --color=always '-c --color=always' --color=never; do
  echo "== $options"; diff $options x y
done
### the same files
echo a > x; cp x y; diff x y; echo $?; diff -s x y; diff -y x y; diff -q x x
### no last newline
printf 'a\nb' > x; printf 'a\nb\n' > y; printf 'a\nc' > z
diff x y; diff -u -L x -L z x z; diff -c -L y -L x y x; diff -y -W 20 x y; diff -b x y
### empty files
: > x; seq 2 > y; diff x y; diff -u -L x -L y x y; diff -c -L y -L x y x
### white space and case
printf 'a b\n c\nD\ne \n\tf\ng\r\n' > x; printf 'a  b\nc\nd\ne\n        f\ng\n' > y
for option in -b -w -i -Z -E -iw --strip-trailing-cr -t -qw -qiw; do echo "== $option"; diff $option x y; done
### ignored changes
printf '%s\n' a '' b '# one' c d e f g h i > x; printf '%s\n' a b '# two' c d e f g h I > y
diff -B x y; diff -I '^#' x y; diff -B -I '^#' -U1 -L x -L y x y; diff -B -I '#' -I '[iI]' x y; echo $?
### function lines
printf '%s\n' 'int main()' ' 1' ' 2' ' 3' ' 4' ' 5' > x; sed s/5/6/ x > y; diff -up -L x -L y x y; diff -p -L x -L y x y; diff -U0 -F 2 -L x -L y x y
### line and group formats
seq 4 > x; printf '%s\n' 1 x 3 4 5 > y
diff --unchanged-line-format= --old-line-format='-%dn %L' --new-line-format='+%3dn %l
' x y
diff --changed-group-format='%>' --unchanged-group-format='' x y
diff --old-group-format='%<' --new-group-format="%dF,%dN%c'\012'" x y
### wide characters and tabs in columns
printf 'é\tb\n日本語日本語日本語\n\n' > x; printf 'é\tc\nz\n\n' > y; diff -y -W 30 x y
### binary files
printf 'a\0b\n' > x; printf 'a\0c\n' > y; diff x y; diff -q x y; diff -a x y | od -c; diff x x
### standard input and process substitution
seq 2 > x; seq 3 | diff x -; diff <(seq 2) <(seq 2 3); diff /dev/null x
### directories
mkdir -p a/sub a/only b/sub b/mixed; echo 1 > a/f; echo 2 > b/f; echo s | tee a/same > b/same; echo 1 > 'a/sub/x y'; echo 2 > 'b/sub/x y'
echo o > a/only/o; echo n > b/new.log; echo m > a/mixed; touch -d @0 a/* b/* a/*/* b/sub/*
diff a b; diff -r a/ b/; diff -rq a b; diff -ruN a b; diff -rs -x '*.log' --exclude=sub a b; diff a/f b; diff a b/f
### symbolic links
mkdir a b; ln -s x a/l; ln -s y b/l; ln -s . a/loop; ln -s . b/loop; diff -r --no-dereference a b; diff -r a b
### one file against many
echo 1 > x; echo 2 > y; echo 1 > z; diff --from-file=x y z; diff -q --to-file=x y z
### trouble
echo a > x; diff x none; echo $?; diff -N x none; diff -N no none; diff x; diff; diff x x x; diff -u -y x x; diff -U z x x; diff --nonsense x x
### the hunks that GNU picks, on seeded edits
for seed in $(seq 60); do
  awk -v seed=$seed 'function line() { return rand() < 0.3 ? "" : int(rand() * kinds) }
    BEGIN { srand(seed); kinds = 2 ^ (1 + seed % 10); printf "" > "y"
      for (i = 0; i < 5 * seed; i++) { text = line(); print text > "x"; if (rand() < 0.04) busy = !busy
        if (rand() > (busy ? 0.9 : 0.05)) print text > "y"; while (rand() < (busy ? 0.5 : 0.05)) print line() > "y" } }'
  { diff x y; diff -u -L x -L y x y; diff -d x y; } | cksum
done
### cmp
printf 'ab\ncd\n' > x; printf 'ab\nc\351\t' > y; printf 'ab\n' > short; printf a > a; : > empty
for arguments in 'x x' 'x y' '-b x y' '-l x y' '-lb x y' '-s x y' '-n 4 x y' '-i 3 x y' '-i 0:3 x y' 'x y 1 1' 'x short' 'a x' 'empty x' '-l x short' 'x none' '-s x none' 'x .' '-n z x y' '-ls x y' ''; do
  cmp $arguments; echo "$arguments: $?"
done
cat y | cmp x; cmp <(seq 100000) <(seq 100000 | sed 's/^99999$/x/') | cut -d ' ' -f 3-
