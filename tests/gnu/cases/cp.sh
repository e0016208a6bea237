### to a name and into a directory
echo a > a; echo b > b; mkdir d
cp -v a c; cp -v a b d; cp -v a d/; cp -vt d c; cp -v b c; cat c d/*
### operands that are missing or do not fit
touch a b; mkdir d
cp; cp a; cp nope x; cp a b c; cp a b a; cp d x; cp a no/x; cp a no/; cp -t no a; cp -t a b; cp -T a d; cp -T a b c; cp -T -t d a; cp a b/; cp '' x; cp a ''; echo $?
### a file is not copied onto itself
echo a > a; ln a hard; ln -s a soft; mkdir d
cp a a; cp a ./a; cp a hard; cp a soft; cp soft a; cp -d soft a; cp a .; cp -r d .; cp -r d/. d; cp --remove-destination a a; cp -b a a; cat a
cp --remove-destination a soft; stat -c %F soft; cp -l a hard; echo $?
### trees
mkdir -p s/sub s/empty; echo x > s/sub/x; echo h > s/.h; ln -s sub/x s/l
cp -r s new; cp -r s new; mkdir dot slash T; cp -r s/. dot; cp -r s/ slash/; cp -rT s T
find new dot slash T -printf '%p %y\n' | sort
### each step of a tree is named
mkdir -p s/sub; touch s/sub/x; cp -rv s t; cp -rv s/. t; cp -rv s/ u/
### a directory is not copied into itself for ever
mkdir -p d/sub; cp -r d d/sub; echo $?; mkdir e; cp -r e e; echo $?
### kinds that clash
mkdir -p s/x t/s d/f; touch t/s/x f
cp -r s t; cp f d; cp -r s f; echo $?
### modes
umask 027; touch f old; chmod 4777 f; chmod 600 old; mkdir d; touch d/x; chmod 555 d
cp f plain; cp -p f kept; cp f old; cp --no-preserve=mode f bare; cp -r d e; cp -a d g
stat -c '%n %a' plain kept old bare e g e/x; chmod u+w d e g
### times
mkdir d; touch d/f; ln -s f d/l; touch -h -d 2020-01-01 d/f d/l d
cp -a d a; cp -r --preserve=timestamps d t; cp -r d r
stat -c '%n %Y' a a/f a/l t t/f; find r -newermt 2021-01-01 | wc -l
### symlinks
echo a > a; ln -s a l; ln -s no broken; mkdir d; ln -s ../a d/l; ln -s d ld
cp l 1; cp -P l 2; cp -r l 3; cp -rL d 4; cp -rH ld 5; cp -a ld 6; cp broken 7; cp -d broken 8; cp a broken; cp -P l 1
stat -c '%n %F' 1 2 3 4/l 5 5/l 6 8
### a loop of symlinks
mkdir d; ln -s . d/self; cp -rL d e; echo $?
### hard links
mkdir d; echo a > d/a; ln d/a d/b
cp -a d kept; cp -r d apart; stat -c '%n %h' kept/a apart/a; cp -al d linked; stat -c %h d/a
cp -l d/a apart/a; cp -lf d/a apart/a; stat -c %h d/a
### symlinks in place of copies
touch a b; mkdir d; cp -s a l; readlink l; cp -s a d; cp -s "$PWD/a" d; readlink d/a; cp -s a b; cp -ls a x
### when not to overwrite
echo new > new; echo old > old; touch -d 2020-01-01 old
cp -n new old; echo $?; cp -uv old new; cat new old
echo n | cp -i new old; echo $?; cat old; echo y | cp -i new old; cat old; cp -n -b new old
### a destination that cannot be written
echo a > a; echo b > b; chmod 444 b
cp a b; echo n | cp -i a b; cp -fv a b; cat b; chmod 0 a; cp a c; ls
### backups
echo 1 > a; echo 0 > b
cp -bv a b; cp -v --backup=numbered a b; cp -bv a b; cp -v --backup=simple -S .bak a b; cp -v --backup=none a b; cp --backup=x a b; cp --backup=n a b
cp --backup=simple b~ b; ls
### parents
mkdir -p a/b d; touch a/b/f; cp -v --parents a/b/f d; cp -r --parents a/b/ d/a; cp --parents a/b/f x; cp --parents no/f d; find d | sort
### two sources of one name
mkdir a b d; echo 1 > a/f; echo 2 > b/f; cp a/f b/f d; echo $?; cat d/f; cp a/f a/f d; echo $?
### devices and pipes
echo a > f; cp /dev/null f; wc -c < f; echo in | cp /dev/stdin g; cp g /dev/stdout; cp <(echo sub) h; cat h; cp g /dev/null; cp g /dev/full
### a copy is independent of its source
seq 100000 > a; cp a b; echo more >> a; tail -1 b; t=$(mktemp); cp b "$t"; cmp b "$t"; rm "$t"
### attributes only
echo a > a; echo b > b; chmod 600 a; cp -p --attributes-only a b; cat b; stat -c %a b; cp --preserve=x a b
### an unreadable directory
mkdir -p s/locked; touch s/f; chmod 0 s/locked; cp -r s t; echo $?; ls t; chmod 755 s/locked t/locked
### install
echo a > a; install -v a b; install -m 600 -v a b; install -Dv -m u=rw,g=r a x/y/z; install -dv -m 700 p/q; install -Dt t/u a b; install -Cv -m 600 a b
stat -c '%n %a' b x x/y/z p p/q t/u/a; install a; install x b; install a a; install -m 9 a b; install -o root a c; install -o nope a c; install a b c; install -t nope a; install /dev/null e; wc -c e
### a backup of the file itself
echo a > a; cp -fbv a a; cp -f --backup=numbered a a; cat a*
### an archive copy spares the other names of its destination
echo new > new; echo old > a; ln a snapshot; cp -a new a; cat a snapshot; ln -f snapshot b; cp new b; cat snapshot
