### octal and symbolic modes
touch f
for mode in 644 0 7777 00755 u+x go-w a= u=rw,g=u,o=g +x =r u+s,g+s,+t a-x,a+X u+x,a+X ug+w-r o=u-x +111 =600 -200 g=; do chmod -- $mode f; stat -c "$mode %a %A" f; done
### the umask limits a clause without a class
touch f; umask 027; chmod =rwx f; stat -c %a f; chmod 666 f; chmod -w f; echo $?; chmod -x,+r f; chmod f -r; stat -c %a f
### a directory keeps its set-id bits unless they are named
mkdir d; for mode in 2755 700 u=rwx,g=rx 00755 g+s =755 a-x,a+X; do chmod $mode d; stat -c %a d; done
### bad modes and operands
touch f; for mode in 8 17777 x u u+z ,u+x u+x, '' u+1 u=gx; do chmod "$mode" f; done; chmod; chmod 644; chmod -x; chmod 644 nope; chmod -f 644 nope; echo $?
### reporting
touch f; chmod -v 644 f; chmod -v 755 f; chmod -c 755 f; chmod -c u+s f; chmod -v 644 nope
### recursion leaves symlinks alone
mkdir -p d/sub; touch d/sub/f out; ln -s ../out d/l; ln -s d ld; ln -s no broken
chmod -Rv go= ld | sort; stat -c %a out; chmod -R a+rX d; stat -c '%n %a' d/sub d/sub/f; chmod 644 broken
### recursion opens a directory before it enters it
mkdir -p d/sub; touch d/sub/f; chmod 0 d/sub; chmod -R u+rwx d; stat -c %a d/sub/f; chmod -R 600 d; chmod -R 700 d
### a reference
touch a b; chmod 751 a; chmod --reference=a b; stat -c %a b; chmod --reference=nope b
### owners
mkdir d; touch d/f; chown -R "$(id -u):$(id -g)" d; echo $?; chgrp "$(id -g)" d; chown root d/f; chown :root d; chgrp root d; chown nope d; chown 0:nope d; chgrp nope d; chown 0 nope; chown 0; chown; chown --reference=d d/f; echo $?
### touch creates files and leaves content alone
echo a > a; touch a b; touch -c c; cat a; ls; touch; touch no/f a/f new/; mkdir d; touch d d/; chmod 555 d; touch d/f; echo $?
### touch sets times
touch -d '2020-01-02 03:04:05.5' a; touch -t 202101020304.05 b; touch -r a c; touch -r a -d '+1 day' d; touch -d @86400 e; touch -a -d 2022-01-01 e; touch -m -d 2023-01-01T10:00:00Z b; TZ=America/New_York touch -d 2020-01-01 f; touch --time=atime -r b f
stat -c '%n %x %y' a b c d e f; touch -d junk a; touch -t 1 a; touch -r nope a; touch -t 202101020304 -d now a
### touch and symlinks
ln -s target l; touch -h -d 2020-01-01 l; ls; stat -c %Y l; touch l; ls; touch -h nope
### truncate
printf 0123456789 > f; for size in 8 +4 -2 '<6' '>7' /4 %5 1K 1KB -1M 0; do truncate -s "$size" f; stat -c %s f; done
truncate -s 3 new; od -c new; truncate -r new f; truncate -r new -s +1 g; truncate -os 1 h; truncate -cs 1 none; wc -c f g h; ls
truncate f; truncate -s 1; truncate -s x f; truncate -s /0 f; truncate -s 1Y f; truncate -r f -s 1 g; truncate -s 1 . no/f; truncate -r nope f
### mktemp
show() { sed -E 's/[A-Za-z0-9]{6,}(\.txt)?$/X\1/'; }
f=$(mktemp); d=$(mktemp -d); stat -c '%a %F' "$f" "$d"; echo "$f" | show; rm -r "$f" "$d"; mkdir t
mktemp a.XXXXXX | show; mktemp -p t | show; mktemp -p t b.XXXXXX.txt | show; mktemp --suffix=.txt -u | show; TMPDIR=t mktemp -t c.XXXXXX | show; mktemp -u --tmpdir d.XXXXXX | show; ls t | wc -l
mktemp aXX; mktemp -t name; mktemp no/XXX; mktemp -d no/XXX; mktemp -q no/XXX; mktemp a b; mktemp XXX/a; mktemp -t a/XXX; mktemp -p t /XXX; mktemp --suffix=a XXXb
### sync
touch f; sync; sync f; sync nope; echo $?
