### fields
printf 12345 > f; mkdir d; ln -s f l; touch e; touch -h -d '2020-01-02 03:04:05.678' f d l e
stat -c '%n|%N|%s|%b|%B|%o|%F|%a|%A|%f|%h|%u|%g|%x|%y|%X|%Y' f l e; stat -c '%n %F %s %h %Y' d; stat -Lc '%N %F' l; stat -c '%F %t %T %a' /dev/null
### widths and precision
printf 12345 > f; touch -d '2020-01-02 03:04:05.678' f
stat -c '[%8s][%-8s][%08s][%#a][%04a][%.2n][%5n][%.10y][%.3Y][%.Y][%20.1Y][%%][%q]%' f; stat -c '%5%' f; echo $?
### printf has escapes and no newline
touch f g; stat --printf '%n\t%s\n\101\x42\e\\\"' f g; stat -c '%n\t' f; stat --printf '\q' f
### the default layout
printf 12345 > 'a b'; ln -s 'a b' l; touch -h -d 2020-01-01 'a b' l
stat 'a b' l | grep -vE '^(Device|Change| Birth)' | cut -c1-70 | sed 's/Uid.*//'
### failures
stat; stat nope; echo $?; ln -s no l; stat -L l; stat -f nope; stat -f %z nope 2>&1
### standard input
echo abc > f; stat -c %s - < f; echo | stat -c %F -
### du
mkdir -p d/sub; head -c 5000 /dev/zero > d/sub/f; echo a > d/g; touch d/empty; ln -s g d/l
for options in '' -a -s -sh -ah -b -ab -sm -c -S '-d 0' --max-depth=1 --inodes '-s --si' -BK -B1 '-a -t 5K' '-a -t -4K' -sL '--apparent-size -a'; do echo "du $options"; du $options d | sort -k2; done
### du counts a file once
mkdir a b; head -c 9000 /dev/zero > a/f; ln a/f b/f; du -sc a b; du -scl a b; du -s a a; du -s . a; du -s a/ ./b
### du passes over what is excluded
mkdir -p d/node_modules/x d/src; echo a > d/src/a.log; echo b > d/src/b; du -a --exclude=node_modules --exclude='*.log' d; echo src > list; du -X list d; du --exclude=d/src d; du -s --exclude=./d ./d
### du with times and NULs
mkdir d; touch -d 2021-01-01 d/f; touch -d 2020-01-01 d; du --time d; du --time --time-style=iso d; printf 'd\0d/f\0' | du -l0 --files0-from=- | od -c
### du fails
mkdir -p d/locked; chmod 0 d/locked; du d nope ''; echo $?; du -sa; du -s -d1; du -d x; du -B x; chmod 755 d/locked
### the headings of df
for options in '' -h -H -i -T -P -m -BG -B1 -hP --output=target,pcent,avail; do df $options . | head -1 | tr -s ' '; done; df . | awk 'NR == 2 { print NF }'; df nope; echo $?; df --output=x
### du with extra slashes and a broken symlink
mkdir -p d/e; du d//; ln -s no l; du -L l; echo $?
