### starting points are spelled as given
mkdir -p a/b; touch a/b/f; find; find a a/ ./a// a/b/f; find "$PWD/a" -name f; find nope a/b ''; echo $?
### names and paths
mkdir -p src/lib .git; touch src/a.ts src/B.TS src/lib/c.js .git/d.ts .e.ts 'x y'
t() { echo "$*"; find . "$@" | sort; }
t -name '*.ts'; t -iname '*.ts'; t -name '[a-c].?s'; t -name '.*'; t -path './src/*'; t -ipath '*/LIB*'; t -wholename ./src; t -name 'x y'; t -name src/a.ts; t -path src/; find src/ -name src
### operators
touch a b c; t() { echo "$*"; find a b c "$@"; }
t -name a -o -name b; t ! -name a; t -not -not -name a; t -name a -o -name b -print; t \( -name a -or -name b \) -and -print; t -name a , -name b; t -print , -name a -print; t -false -o -true; t ! \( -name a -o -name b \)
### depth and pruning
mkdir -p a/b/c node_modules/x; touch a/f node_modules/x/g; t() { echo "$*"; find . "$@" | sort; }
t -maxdepth 0; t -maxdepth 1; t -mindepth 2 -maxdepth 2; t -name node_modules -prune -o -type f -print; t -name node_modules -prune; t -name a -prune -o -name g; t -type d -maxdepth 1; find node_modules -depth; find node_modules -depth -maxdepth 1; find node_modules -depth -name x -prune -o -print
### quitting
mkdir -p a/b; find a a -print -quit; find a -name b -quit; find a -exec echo {} + -quit
### kinds
mkdir d; touch f; ln -s f lf; ln -s d ld; ln -s no broken; t() { echo "$*"; find "$@" | sort; }
t -type f; t -type d,l; t -xtype f; t -xtype l; t -L -type l; t -L -type d; t -L -xtype l; t -lname 'n*'; t -ilname F; t -H ld lf -type d; t ld/ -type d; t . -follow -type f; t /dev/null -type c
### loops
mkdir a; ln -s .. a/up; find -L . | sort; ln -s self self; find -L self; find self -xtype l; echo $?
### sizes
touch 0; for size in 1 512 513 1024 1025 2000000; do head -c $size /dev/zero > $size; done; mkdir empty
for size in 0 1 -2 +2 1k -1k +1k 513c -1M 1M +1M 256w; do echo $size: $(find . -type f -size $size | sort); done; find . -empty | sort
### permissions
touch 644 755 600 4711 0; for f in *; do chmod $f $f; done
for test in '-perm 644' '-perm -644' '-perm /111' '-perm -u+x' '-perm /g+r,o+x' '-perm u=rw' '-perm -4000' -executable -readable '! -writable'; do echo $test: $(find . -type f $test | sort); done
### ages
touch now; touch -d '90 minutes ago' hour; touch -d '36 hours ago' day; touch -d '10 days ago 1 hour ago' week
for test in '-mtime 0' '-mtime 1' '-mtime +0' '-mtime +1' '-mtime -1' '-mtime -2' '-mtime 10' '-mtime -0.5' '-mmin -5' '-mmin +60' '-mmin 91' '-atime +7' '-cmin -5' '-newer day' '! -newer day' '-anewer hour' '-daystart -mtime +5'; do echo $test: $(find . -type f $test | sort); done
### dates
touch -d 2020-01-01 a; touch -d 2021-01-01 b; touch -d 2022-01-01 c
find a b c -newermt 2020-01-01 ! -newermt '2021-06-01 12:00'; find a b c -newerat @1600000000; find a b c -neweram b; find a b c -newermt '1 day ago'
### links and owners
touch a c; ln a b; find a b c -links 2; find a b c -samefile a; find a b c -inum "$(stat -c %i c)"; find a -user "$(id -un)" -uid "$(id -u)" -gid +0; find a -user root -o -group root -o -nouser
### regular expressions match the whole path
touch a.ts b.js c.tsx ab12; t() { echo "$*"; find . "$@" | sort; }
t -regex '.*\.\(ts\|js\)'; t -regex 'a.ts'; t -regex '.*tsx?'; t -iregex '.*/A.*[0-9]+'; t -regextype posix-extended -regex '.*\.(ts|js)'; t -regextype egrep -regex '.*[0-9]{2}'; t -regextype sed -regex '.*[0-9]\{2\}'
### printf
mkdir -p d/e; printf 12345 > d/e/f; ln -s f d/e/l; touch -h -d '2020-01-02 03:04:05.5' d/e/*
find d -printf '%p|%P|%f|%h|%H|%d|%y|%Y|%l|%m|%M\n' | sort; find d/e/f -printf '%s %k %b %n %S %U [%8s][%-8f][%.2p][%#m][%03d] %% \t\101\0\\\n%t|%T@|%T+|%TY-%Tm-%Td %TH:%TM:%TS|%TT|%TF|%Tb|%A@|%Ts\n\cignored'
mkdir dd; find / dd/ dd// ./d/. d/e/ /tmp -maxdepth 0 -printf '%h|%f\n'; find d -maxdepth 0 -printf '%z\q\n'; find d -printf '%'
### printing to files
touch a b; find a b -fprint out -fprintf out '%f!\n' -fprint0 zero; cat out; od -c zero; find a -print0 | od -c; find a -fprint no/x
### the long listing
printf 123 > 'a b'; ln -s é l; touch -h -d 2020-01-01 'a b' l; find 'a b' l -ls | cut -c10-32,51-
### exec for each file
touch a b; find a b -exec echo {} x{}y \; ; find a b -exec test {} = b \; -print; find a -print -exec echo then \; -print; find a -exec false \; ; echo $?; find a -exec ./nope \; ; echo $?; find a -exec sh -c 'echo "$1"' _ {} \; ; find a -exec echo + \;
### exec for many files
touch a b; find a b -exec echo x {} + -exec echo y {} +; find a -exec false {} +; echo $?; find a -name z -exec echo never {} +; find a -exec ./nope {} +; echo $?
### exec in the directory of each file
export PATH=/usr/bin:/bin; mkdir -p d/e; touch d/e/f; find d -execdir sh -c 'echo "$PWD $1"' _ {} \; ; find d -execdir echo {} +
### asking first
touch a b; printf 'n\ny\n' | find a b -ok echo {} \;
### deleting
mkdir -p d/e/empty keep; touch d/a.tmp d/e/b.tmp keep/c; find . -name '*.tmp' -delete; find . -type d -empty -delete; find . -name keep -delete; echo $?; find . | sort; find keep -delete -print; find . -prune -delete
### removing a directory that is then entered
mkdir -p a/cache/x; find . -name cache -exec rm -r {} \; ; echo $?; mkdir -p a/cache/x; find . -name cache -exec rm -r {} +; echo $?
### an unreadable directory
mkdir -p d/locked; chmod 0 d/locked; find d; echo $?; find d -depth; find d ! -readable -prune -o -print; chmod 755 d/locked
### starting points from a file
touch a b; printf 'a\0b\0' | find -files0-from - -type f; find a -files0-from x
### mistakes in the expression
touch a
for e in -foo -name '-name x y' '-name x a' '-type q' '-type fd' '-type f,f' '-type f,' '( -name a' '-name a )' '( )' '-o -name a' '-name a -o' '!' '( -name a -o )' '(' '-size 3x' '-size +k' '-mtime x' '-links x' '-perm 999' '-perm +644' '-maxdepth -1' '-exec echo' '-exec ;' '-exec echo {} {} +' '-exec echo a{} +' '-newer nope' '-newermt junk' '-newerxy a' '-user nope' '-regextype foo' '-regex \(' '--name a'; do find . $e; echo $?; done
