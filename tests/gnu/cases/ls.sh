### names come in byte order, one to a line
touch b A a _x .hidden 'a b' é; mkdir d
ls; ls -a; ls -A; ls -r; ls -1 -d . d
### files come before directories, which get headings
mkdir a b; touch a/1 f g
ls b g a f; ls a; ls a/; ls a nope; echo $?
### a missing operand is serious trouble
ls nope "it's" ''; echo $?
touch f; ls f/ f/x; echo $?
### recursion
mkdir -p a/b/c a/.h z; touch a/x a/b/y a/.h/q; ln -s a l
ls -R; ls -RA a/; ls -Rr a; ls -Ra z; ls -RF l
### recursion through a loop of symlinks
mkdir a; ln -s .. a/up
ls -RL; echo $?
### an unreadable directory
mkdir -p a/b a/c; chmod 0 a/b
ls a/b; echo $?; ls -R a; echo $?; ls a/b a/c; chmod 755 a/b
### a directory that can be read but not entered
mkdir d; touch d/f; chmod 644 d
ls d; ls -l d; echo $?; chmod 755 d
### the long layout
mkdir d; printf 12345 > f; head -c 5000 /dev/zero > big; ln -s f l; ln -s nope broken; ln f hard; chmod 4751 big; chmod 1777 d
touch -h -d '2020-03-04 05:06:07' *
ls -gG; ls -gGh; ls -gG --si; ls -n; ls -gGF; ls -gGp; ls -gGs; ls -gGL; echo $?
### columns are as wide as the directories among the operands need
mkdir d; touch f; touch -d 2020-01-01 d f
ls -gG d f
### time styles
touch -d '2020-03-04 05:06:07.123456789' f
for style in full-iso long-iso iso locale +%s '+%d.%m.%Y'; do ls -gG --time-style="$style" f; done
ls -gG --full-time f; TZ=Asia/Tokyo ls -gG --full-time f; TIME_STYLE=long-iso ls -gG f
ls -l --time-style=x; echo $?
### a recent file shows its time of day, and a future one its year
touch new; touch -d '2100-01-01' future
ls -gG new | grep -c ':'; ls -gG future
### sorting
printf 123 > b.z; printf 1 > a.y; printf 12 > c; touch v1.10 v1.9 v1.2
touch -d 2020-01-01 *; touch -d 2021-01-01 c; touch -a -d 2022-01-01 a.y
ls -S; ls -Sr; ls -t; ls -tr; ls -X; ls -v; ls -u; ls --sort=width; ls -t --sort=size; ls --time=atime
### directories first
mkdir m z; touch a n; ln -s m l
ls --group-directories-first; ls -r --group-directories-first
### indicators
mkdir d; touch f x; chmod +x x; ln -s d ld; ln -s x lx; ln -s no ln
ls -F; ls -p; ls --file-type; ls -FL 2>&1; ls -F ld; ls -F ld/; ls -d */; ls -dF */; ls --classify=auto
### symlinks among the operands
mkdir d; touch d/f; ln -s d l; ln -s no broken; touch -h -d 2020-01-01 l d/f
ls l; ls -gG l; ls -gG l/; ls -gGH l; ls -d l; ls broken; ls -L broken; echo $?
### columns
touch alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma 日本語
ls -C; ls -x; ls -m; ls -C -w 30; ls -x -w 30 -T 0; ls -m -w 25; ls -C -w 0; ls -C -w 1; COLUMNS=40 ls -CF; ls -Cs -w 40
### quoting
touch 'a b' "it's" $'new\nline' $'\xff' 'q"q' 'b\s' é plain
ls -b; ls -Q; ls -q; ls -N
for style in shell shell-always shell-escape shell-escape-always c c-maybe escape locale; do ls --quoting-style=$style; done
ls -C --quoting-style=shell-escape; LC_ALL=C ls -b
### ignoring names
touch a.o a.c b~ .x.o
ls -I '*.o'; ls -A -I '*.o'; ls --hide='*.c'; ls -A --hide='*.c'; ls -B
### block sizes
head -c 10000 /dev/zero > f; touch -d 2020-01-01 f
ls -s; ls -sh; ls -s --block-size=1; ls -gG --block-size=K; ls -gG --block-size=1K; ls -gG --block-size=kB; ls -gG --block-size=MiB; ls -gGk
ls --block-size=x; echo $?
### colors
mkdir d; touch f x a.tar; chmod +x x; ln -s f l
ls --color=auto; TERM=xterm ls --color=always; TERM=xterm ls -CF --color; LS_COLORS='di=1:*.tar=31' ls --color; TERM=dumb ls --color
### NUL after each name
touch a b; ls --zero | od -c
### bad options
ls -y; echo $?; ls --nope; echo $?; ls --sort=x; ls -w x; echo $?; ls --color=x; true
### a device
ls -gG --time-style=+ /dev/null
