### hard and symbolic links
echo a > a; mkdir d; ln -v a b; ln -sv a c; ln -v a b d; ln -svt d ../c; (cd d; ln -sv /dev/null); stat -c %h a; readlink c d/c
### failures
touch a b; mkdir d
ln; ln nope x; ln a b; ln -s a b; ln d x; ln -s a no/x; ln a no/x; ln a b c; ln a b a; ln -T a; ln -sT a d; ln -sfT a d; ln -t no a; ln -t a b; ln -r a x; ln -s '' x; ln -s a no/; echo $?
### replacing
echo a > a; echo b > b; ln -sf a b; readlink b; ln -sf a a; ln -f a a; ln -f a b; ln -f a b; ln -bsv a b; echo n | ln -si x b; echo $?; ls; cat a
### a symlink to a directory as the destination
mkdir v1 v2; ln -s v1 current; ln -sf v2 current; ls v1; ln -sfn v2 current; readlink current; ln -sn v1 current; ln -sfT v1 current; readlink current
### relative symlinks
mkdir -p a/b c; touch a/b/f; ln -srv a/b/f c/l; ln -srv "$PWD/a/b/f" a; ln -srv c/l top; ln -sr a a/self; readlink a/self
### hard links to symlinks
touch f; ln -s f l; ln l p; ln -L l q; stat -c '%n %F' p q
### link and unlink
touch a; mkdir d; link a b; link a b; link a; link a b c; link; unlink b; unlink b; unlink d; unlink; unlink a b; ls
### readlink
mkdir d; touch d/f; ln -s d l; ln -s l/f m; ln -s no broken; ln -s loop loop
readlink l m; readlink d; echo $?; readlink -v d nope; readlink -n l; echo; readlink -n l m; readlink -z l | od -c; readlink
for option in -f -e -m; do readlink -v $option m broken no/x loop m/ l/../l/./f '' /; echo $?; done
### realpath
mkdir -p d/e; touch d/f; ln -s d/e l
realpath . l l/.. new new/ new/x d/f/x d/f/ '' //; realpath -e new; realpath -m new/x/../y d/f/x; realpath -s l l/.. new/x; realpath -L l/..; realpath -q no/x; echo $?; realpath
### relative paths
mkdir -p a/b c; realpath --relative-to=a/b c a a/b .; realpath --relative-base=a a/b c a; realpath --relative-to=a/b --relative-base=a a c; realpath -m --relative-to=x/y x/z; realpath --relative-to=x/y a
### basename
basename a/b.txt .txt; basename a/b/ ; basename /; basename //; basename ''; basename .txt .txt; basename -a a/b c/d; basename -s .c a.c b.h; basename -z a | od -c; basename -- -x; basename a -x; basename; basename a b c
### dirname
dirname a/b a a/ /a / // '' a//b// ./a; dirname -z a/b | od -c; dirname
### a file is not replaced by a link to itself
echo a > f; ln f hard; ln -s f l; ln -sfr l f 2>/dev/null; echo $?; cat f
