### to a name and into a directory
touch a b c; mkdir d e
mv -v a x; mv -v b x d; mv -vt d c; mv -v d e; mv -v e/ f/; find . | sort
### operands that are missing or do not fit
touch a b; mkdir d
mv; mv a; mv nope x; mv a b c; mv a no/x; mv a no/; mv -T a d; mv d a; mv d d; mv d d/x; mv a a; mv a .; mv d/. x; mv a/ x; mv a b/; echo $?
### a directory replaces only an empty one
mkdir -p a full/a/x empty/a; mv a full; echo $?; mv -T a full; mv a empty; ls
### links to the same file
echo a > a; ln a hard; ln -s a soft; mv a hard; mv soft a; mv a soft; cat soft
### when not to overwrite
echo new > new; echo old > old; touch -d 2020-01-01 old
mv -n new old; echo $?; mv -u old new; echo n | mv -i new old; echo $?; ls; mv -if new old; cat old
### backups
echo 1 > a; echo 2 > b; mv -bv a b; cat b~; mkdir d; touch f; mv -Tv --backup=t f d; ls -F
### two sources of one name
mkdir a b d; echo 1 > a/f; echo 2 > b/f; mv a/f b/f d; echo $?; cat d/f b/f
### to the temporary directory and back
t=$(mktemp -d); mkdir -p d/sub; echo x > d/sub/x; ln -s sub/x d/l; ln d/sub/x d/h; chmod 750 d/sub; touch -d 2020-01-01 d/sub/x d/sub
mv d "$t"; ls; mv "$t/d" back; stat -c '%n %a %h %Y' back/sub back/sub/x; readlink back/l; ls -A "$t"
echo new > "$t/f"; chmod 600 "$t/f"; echo old > f; mv "$t/f" f; cat f; stat -c %a f; ls -A . ; rmdir "$t"
### a directory that cannot be written
mkdir d; touch d/f g; chmod 555 d; mv d/f x; mv g d; chmod 755 d
### a symlink to a directory
mkdir d; ln -s d l; touch f; mv f l; ls d; mv l m; readlink m; ln -s x n; mv -T n m; readlink m
