### the drawing and its counts
mkdir -p a/b .h e; touch a/x a/b/y 'a/s p' $'a/n\nl' z; ln -s a l; ln -s no broken; chmod +x z
tree; tree -a -F -L 1; tree -d; tree -fi a; tree --charset=ascii a e; tree e; tree --noreport -Q a/; tree -l; LC_ALL=C tree a/b
### patterns
mkdir -p src/lib node_modules/x docs; touch src/a.ts src/lib/b.js node_modules/x/c.ts docs/D.MD
tree -I 'node_modules|docs'; tree -P '*.ts'; tree -P '*.ts' --prune -I node_modules; tree -P '*.md' --ignore-case --prune; tree -I 'lib/' -I '*.ts'; tree -P src --matchdirs --prune; tree -d -L 1
### what git ignores
mkdir -p src/dist dist; touch a.log keep.log src/b.log src/c dist/d src/dist/e; printf '# note\n*.log\n!keep.log\n/dist/\n' > .gitignore; tree --gitignore
### sorting
mkdir m; printf 12 > a10; printf 123 > a9; touch z; touch -d 2020-01-01 z; touch -d 2021-01-01 a9; touch -d 2022-01-01 m a10
for options in -r -v -t --dirsfirst --filesfirst --sort=size '-r --dirsfirst'; do tree -i --noreport $options; done
### details
mkdir d; head -c 1500 /dev/zero > d/f; head -c 20000 /dev/zero > d/g; touch -d 2020-01-01 d/* d
tree -ps d; tree -h d; tree --si d; tree -D d; tree --timefmt %F d; tree -p --metafirst d; tree --du -h --noreport d
### JSON
mkdir -p d/e; touch d/e/f 'd/q"'; ln -s e d/l; tree -J d; tree -Jps --noreport d; tree -Jid d
### failures
tree nope; echo $?; touch f; tree f; echo $?; tree -L 0; echo $?; mkdir -p d/locked; touch d/1 d/2; chmod 0 d/locked; tree d; echo $?; chmod 755 d/locked; tree --filelimit 2; tree -o out d; cat out
### colors need a terminal's name
mkdir d; touch d/f; tree -C; TERM=xterm tree -C
