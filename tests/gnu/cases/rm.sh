### files
touch a b ./-c 'd e'; rm -v a b; rm -- -c; rm -v 'd e'; ls
### what is missing
rm; echo $?; rm -f; echo $?; rm nope ''; echo $?; touch f; rm -f nope f/x ''; echo $?; rm f/
### directories
mkdir -p e d/sub; touch d/sub/f; rm e; rm -d d; rm -dv e; rm -rv d/; ls
### dots are refused
mkdir -p d/e; rm -r d/. d/e/.. d/./; echo $?; rm d/.; ls d
### symlinks are removed, not followed
mkdir d t; touch d/f; ln -s ../d t/l; ln -s d l; ln -s no broken; rm -r t l broken; ls d
### a symlink with a slash
mkdir d; touch d/f; ln -s d l; rm l/; rm -r l/; ls . d
### what cannot be removed is reported once
mkdir -p d/locked d/open; touch d/locked/f d/open/g; chmod 555 d/locked; rm -rf d; echo $?; find d | sort; chmod 755 d/locked
### unreadable directories
mkdir -p d/empty d/full; touch d/full/f; chmod 0 d/empty d/full; rm -rf d; echo $?; ls d; chmod 755 d/full
### a file that is write-protected goes without a question
touch f; chmod 0 f; rm f; echo $?
### questions
touch a; echo b > b; ln -s a l; mkdir -p d/e; chmod 444 b
printf 'y\nn\ny\n' | rm -i a b l; yes | rm -ri d; ls; touch 1 2 3 4; echo n | rm -I 1 2 3 4; echo y | rm -rI 1; rm -if 2; rm -fi nope; ls
### a name that looks like an option
touch ./-x; rm -x; echo $?
### rmdir
mkdir -p a/b/c x/y full; touch full/f x/f; ln -s a l
rmdir; rmdir nope full full/f l l/ .; rmdir --ignore-fail-on-non-empty full; echo $?; rmdir -pv a/b/c/; rmdir -p x/y; ls
### mkdir
mkdir; mkdir a a; mkdir x/y; mkdir -pv p/q//r/ p/q; touch f; mkdir -p f; mkdir -p f/x/y; mkdir f/x; mkdir ''; mkdir -p ''; mkdir -p . p/../z; ln -s no l; mkdir -p l; mkdir -p l/x; mkdir 'a b' 'a b'; ls
### the modes of new directories
mkdir -m 700 a; mkdir -m g+w,o= b; mkdir -pm 1777 c/d; mkdir -m x e; mkdir -pm 711 a; (umask 777; mkdir -p u/v); stat -c '%n %a' a b c c/d u u/v; chmod 700 u/v
mkdir ro; chmod 555 ro; mkdir -p ro/x/y
