### load settings from a file
printf '%s\n' '# comment' 'HOST=db' 'GREETING="hello world"' '' 'export PORT=5432' > settings
set -a; . ./settings; set +a; env | grep -E '^(HOST|GREETING|PORT)=' | sort; echo 'postgres://${HOST}:$PORT/${NAME}' | envsubst
for v in HOST NAME; do [ -n "${!v:-}" ] || echo "$v is not set"; done; : "${NAME:?is required}"; echo not reached

### set or add a setting
printf 'a=1\n#b=2\n' > c; put() { grep -qE "^#?$1=" c && sed -i -E "s|^#?$1=.*|$1=$2|" c || echo "$1=$2" >> c; }; put a /x; put b 3; put d 4; cat c

### rotate logs
for n in '' .1 .2; do echo "log$n" > app.log$n; done
for i in 2 1; do mv app.log.$i app.log.$((i + 1)); done; cp app.log app.log.1; : > app.log; gzip app.log.[23]; ls; zcat app.log.3.gz; stat -c %s app.log

### keep the newest three backups
for d in 1 2 3 4 5; do touch -d "2024-01-0$d" "b$d.tar"; done; ls -t b*.tar | tail -n +4 | xargs -r rm -v --; find . -name '*.tar' ! -newermt 2024-01-04; find . -type f -mtime +30 | wc -l; ls -l --time-style=long-iso b5.tar | awk '{print $5, $6, $7, $8}'

### back up with exclusions
mkdir -p site/{.git,img}; echo a > site/index.html; echo b > site/x.log; echo c > site/.git/HEAD; ln -s index.html site/home
tar --exclude=.git --exclude='*.log' --sort=name --mtime=2024-01-01 --owner=0 --group=0 --numeric-owner -czf s.tgz site; tar -tvzf s.tgz; mkdir r; tar -C r -xf s.tgz; diff -r site r/site

### jobs in parallel with their statuses
work() { sleep "0.$1"; return "$2"; }; declare -A pids
work 2 0 & pids[a]=$!; work 1 3 & pids[b]=$!
for k in a b; do wait "${pids[$k]}"; echo "$k: $?"; done
for i in 1 2 3 4; do (( $(jobs -rp | wc -l) >= 2 )) && wait -n; { sleep 0.05; echo $i > "o$i"; } & done; wait; cat o?

### stop a worker gracefully
cat > worker <<'END'
trap 'echo stopping; exit 0' TERM
trap 'rm -f worker.pid' EXIT
echo $$ > worker.pid
while true; do sleep 0.05; done
END
bash worker > out & until [ -s worker.pid ]; do sleep 0.02; done; kill "$(cat worker.pid)"; wait $!; echo "rc=$?"; cat out; ls

### wait for a line in a log
: > log; ( sleep 0.1; echo booting >> log; sleep 0.1; echo 'listening on 80' >> log ) &
timeout 5 grep -m1 listening <(tail -f --pid=$! log); echo $?; timeout 0.1 sh -c 'until grep -q never log; do sleep 0.02; done'; echo $?

### log everything to a file as well
( exec > >(tee run.log) 2>&1; echo out; echo err >&2 ) | cat; cat run.log
{ echo a; ls nope; } 2>&1 >/dev/null | sed 's/^/E: /'; ls nope |& wc -l; ls nope &>> run.log; tail -1 run.log

### the status of each stage
false | true | (exit 3); echo "${PIPESTATUS[*]}"; set -o pipefail; seq 100000 | head -1; echo $?; out=$(echo x; exit 4) || echo "$? $out"; f() { local v=$(false); echo $?; }; f

### everyday mistakes with files
mkdir d; touch f d/x; mkdir d; rmdir d; rm d; cp d e; mv nope g; cat d; cd f; ln -s f f; touch no/x; echo > d; cp f f; mv d d/x; ls -d f nope; chmod 9 f; rm -f nope; echo $?

### everyday mistakes in the shell
v='a b'; [ $v = x ]; [ "$v" -gt 1 ]; [ -z $unset_one ] && echo empty; echo $((1 / 0))
x = 1; cd nowhere; echo "${v:1:-5}"
readonly r=1; r=2
echo next; break; shift 3; echo $?; printf '%d\n' 1.5

### everyday mistakes with tools
echo a > f; sed 's/a/b' f; sed -i '' 's/a/b/' f; grep '[' f; grep -E '(' f; grep a; grep a .; find . -name; find f -type x; head -n f; xargs -I; date -v-1d; cut f; echo $?

### a read-only file and folder
echo a > f; chmod a-w f; echo b >> f; [ -w f ] || echo read-only; sed -i s/a/c/ f; cat f; mkdir d; chmod 500 d; touch d/x; cp f d; chmod 0 d; ls d; find . -name x; chmod 700 d; (umask 077; touch p; stat -c %a p)

### replace a file atomically
echo old > conf; chmod 640 conf; ln conf hard; t=$(mktemp conf.XXXXXX); echo new > "$t"; chmod --reference=conf "$t"; mv -f "$t" conf; stat -c '%a %h' conf; cat conf hard; sort conf > conf; wc -c conf

### mirror only what changed
mkdir -p s/sub t; echo 1 > s/a; echo 2 > s/sub/b; echo h > s/.hidden; cp -a s/. t/; echo 3 > s/a; touch -d 2000-01-01 t/a; cp -ruv s/. t; (cd s && find . -type f -exec cp --parents -t ../t {} +); diff -r s t && echo same

### sort files into folders
touch a.JPG b.txt 'c d.txt' noext .rc; shopt -s extglob nocaseglob; echo *.jpg; echo !(*.*)
for f in *.*; do e=${f##*.}; mkdir -p "${e,,}"; mv -- "$f" "${e,,}/${f// /_}"; done; ls -AR

### parts of a path
p=/srv/app/releases/v1.2/app.tar.gz; basename "$p" .gz; dirname "$(dirname $p)"; f=${p##*/}; echo "${f%%.*} ${f#*.}"; realpath -m a/../b/./c; realpath -ms --relative-to=/srv/app/x $p; IFS=/ read -ra parts <<<"$p"; echo "${parts[-2]} ${parts[@]:1:2}"

### remove duplicates from a search path
P=/a:/b:/a:/c:/b; echo -n "$P" | awk -v RS=: '!s[$0]++' | paste -sd:; mkdir bin; printf '#!/bin/sh\necho "mine $*"\n' > bin/ls; chmod +x bin/ls; PATH="$PWD/bin:$PATH"; ls -l; which ls; echo x | xargs ls; env ls y

### answer prompts from a pipe
cat > ask <<'END'
read -rp 'Name: ' name; read -rn1 -p 'Sure? ' yn; read -r; read -t 0.1 more || more=default
case ${yn,} in y) echo "hi $name $more";; *) exit 1;; esac
END
printf 'Al B\nYes\n' | bash ask; touch a b; yes | rm -i a; echo n | rm -i b; echo; ls; [ -t 0 ] || echo no terminal

### a menu
PS3='pick: '; select o in start 'stop now'; do echo "$REPLY=$o"; [[ $o ]] && break; done <<<$'7\n2'

### batches with xargs
seq 5 | xargs -n2 echo batch; printf 'a b\nc\n' | xargs -I{} echo '<{}>' {}.bak; printf 'a b\nc\n' | xargs -d '\n' printf '[%s]'; echo; : | xargs -r echo never; echo "it's" | xargs; echo a | xargs -t false; echo $?; printf '1 2\n3\n' | xargs -L1

### check a download against its sum
echo payload > f; sum=$(sha256sum f | awk '{print $1}'); echo "$sum  f" | sha256sum -c -; echo x >> f; echo "$sum  f" | sha256sum --check --status || echo corrupt; sha1sum < f; cksum f; base64 f

### subnet arithmetic
ip=192.168.37.200/20; IFS=./ read -r a b c d bits <<<"$ip"; n=$(( (a << 24 | b << 16 | c << 8 | d) & (0xFFFFFFFF << (32 - bits)) )); printf '%d.%d.%d.%d %#x %d\n' $((n >> 24)) $((n >> 16 & 255)) $((n >> 8 & 255)) $((n & 255)) $n $((2 ** (32 - bits) - 2))

### users from a passwd file
printf '%s\n' root:x:0:0::/root:/bin/bash svc:x:999:9::/:/usr/sbin/nologin amy:x:1001:1:Amy,,:/home/amy:/bin/zsh > pw; awk -F: '$7 !~ /nologin$/ {print $1, $3}' pw | sort -k2nr; cut -d: -f1,7 --output-delimiter=' ' pw | column -t -N USER,SHELL

### a progress line and a box
for i in 1 2 4; do printf '\r[%-4s] %3d%%' "$(head -c $i < /dev/zero | tr '\0' '#')" $((i * 25)); done; echo; t='Größe ✓'; printf '┌%s┐\n│ %s │\n' "$(printf '─%.0s' $(seq $((${#t} + 2))))" "$t"; echo -e "\033[1mbold\033[0m\c"; printf '%-8s|\n' "$t"

### format a duration
for s in 59 3725 90061; do printf '%dd %02d:%02d:%02d\n' $((s / 86400)) $((s % 86400 / 3600)) $((s % 3600 / 60)) $((s % 60)); done; printf '%(%F %T)T\n' 86400; SECONDS=0; { TIMEFORMAT=%0R; time sleep 0.01; } 2>&1; [[ $(date +%s%N) =~ ^[0-9]{19}$ ]] && echo ns

### a stack and a queue
q=(a 'b c'); q+=(d); echo "${q[-1]}"; unset 'q[-1]'; q=("${q[@]:1}" e); (IFS=,; echo "${q[*]}"); echo "${q[@]/#/--x=}" "${!q[@]}"; [[ " ${q[*]} " == *' e '* ]] && echo has; mapfile -t s < <(printf '%s\n' "${q[@]}" | sort -r); declare -p s

### walk folders recursively
mkdir -p r/a/b r/c; touch r/a/b/f r/g; walk() { local e; for e in "$1"/*; do [ -e "$e" ] || continue; printf '%*s%s\n' $2 '' "${e##*/}"; [ -d "$e" ] && walk "$e" $(($2 + 2)); done; return 0; }; walk r 0; find r -mindepth 1 -maxdepth 2 -printf '%d %y %P\n' | sort

### errexit where it does and does not apply
set -e; f() { false; echo 'went on'; }; f || echo never; if ! f; then :; fi; n=0; ((n++)) || true; x=$(false; echo sub); echo "$x"; ( false; echo no ) && true; false && true; echo alive; ((n--, n)); echo dead

### a producer that a loop reads as it goes
exec 3< <(echo one; sleep 0.05; echo two); while read -ru 3 l; do echo "got $l"; done; wait $!; echo $?

### a helper process
coproc UP { while read -r l; do echo "${l^^}"; done; }; echo hi >&"${UP[1]}"; read -r a <&"${UP[0]}"; echo "$a"; exec {fd}> out; echo x >&$fd; exec {fd}>&-; cat out

### one stream to several consumers
seq 10 | tee >(wc -l > n) >(tail -1 > last) | head -n 20 > /dev/null; sleep 0.1; paste n last

### a clean environment
export A=1; B=2; bash -c 'echo "[$A][$B]"'; B=3 bash -c 'echo $B'; env -i X=1 env; env -u A printenv A || echo gone; f() { echo "$C"; }; C=tmp f; echo "[$C]"; declare -p A B; echo "${!A*}"

### run a script from standard input with arguments
bash -s -- one 'two 2' <<'END'
echo "$# $2"; set -- "${@:2}" x; printf '<%s>' "$@"; echo; echo "${*: -1}"
END
echo 'echo $0; exit 7' | bash; echo $?; bash -ec 'false; echo no'; echo $?; bash -lc 'echo login'

### a command built as an array
cmd=(grep -r --include='*.txt'); [[ -n ${I:-1} ]] && cmd+=(-i); cmd+=(-e 'a b' .); echo 'A B' > x.txt; printf '%q ' "${cmd[@]}"; echo; "${cmd[@]}"; s=$(printf '%q ' "${cmd[@]}"); eval "$s"; bash -c "$s"

### edit a server block
printf 'server {\n    listen 80;\n    # gzip on;\n}\n' > n.conf
sed -i -e '/listen 80;/a\    listen 443 ssl;' -e 's/^\(\s*\)# *\(gzip\)/\1\2/' -e '$i\    include extra/*.conf;' -e '1c\server { # main' n.conf; cat n.conf

### edit a manifest of several documents
printf 'kind: Service\nmetadata:\n  name: web\n---\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 1\n' > k.yml
N=3 yq -i '(select(.kind == "Deployment") | .spec.replicas) = env(N) | .metadata.labels.app = .metadata.name' k.yml; cat k.yml; yq -N '.kind + "/" + .metadata.name' k.yml

### build a request body safely
msg=$'line "1"\nline\\2'; jq -n --arg m "$msg" --argjson n 3 '{m: $m, n: $n, tags: $ARGS.positional}' --args a 'b c' | tee body | jq -r .m; wc -l < body

### find what changed between two moments
mkdir d; echo a > d/1; echo b > d/2; snap() { find d -type f -exec md5sum {} \; | sort -k2; }; snap > before; echo c > d/2; rm d/1; echo n > d/3; snap | diff before - | awk '/^[<>]/ {print $1, $3}'

### links that lead nowhere
mkdir -p a/b; touch a/f; ln -s ../f a/b/ok; ln -s gone a/bad; ln -sr a/f a/b/rel; find a -xtype l; find a -type l -printf '%p -> %l\n' | sort; cat a/bad; cp -rL a/b c; stat -c %F c/ok a/b/ok; ls -F a

### audit modes
mkdir -p w/d; touch w/f w/d/g; chmod 777 w/f; chmod -R g+w w/d; find w -perm -o+w; find w -type f ! -perm 644 -exec chmod -c 644 {} + | sort; chmod -R u=rwX,go= w; find w -printf '%M %p\n' | sort -k2

### a job that is detached from its caller
nohup sh -c 'echo bg' > out 2>&1 & wait; cat out

### case patterns that fall through
for f in a.tar.gz B.ZIP 7 ''; do case ${f,,} in *.tar.*) echo -n 'tar ';;& *.gz|*.zip) echo packed;; [0-9]) echo -n 'digit ';& '') echo short;; esac; done

### expand a template without envsubst
declare -A v=([name]='A & B' [n]=2); t='Hi {{name}}, {{n}} new. {{other}}'; for k in "${!v[@]}"; do t=${t//"{{$k}}"/"${v[$k]}"}; done; echo "$t"; while [[ $t =~ \{\{([a-z]+)\}\} ]]; do echo "unset: ${BASH_REMATCH[1]}"; t=${t/"${BASH_REMATCH[0]}"}; done

### a loop whose body reads standard input
printf '%s\n' a b c > hosts; while read -r h; do echo "$h"; cat > /dev/null; done < hosts; while read -r h; do echo "$h"; cat < /dev/null; done < hosts; shopt -s lastpipe; echo z | read -r last; echo "$last"

### a self-extracting script
mkdir p; echo inside > p/f; { echo 'sed "1,/^__DATA__$/d" "$0" | base64 -d | tar xzv -C out; exit'; echo __DATA__; tar cz p | base64; } > inst.sh; mkdir out; bash inst.sh; cat out/p/f

### clean up on return and on exit
f() { local d; d=$(mktemp -d); trap "rm -r '$d'; echo cleaned; trap - RETURN" RETURN; cd "$d" && touch x && ls; cd - > /dev/null; }; f; trap 'echo "bye $?"' EXIT; trap -p EXIT; (exit 2); exit

### aliases and wrappers
shopt -s expand_aliases; alias ll='ls -1'
touch a; ll; rm() { echo "would remove $*"; }; rm a; command rm a; ls; type ll rm | head -3; unset -f rm; builtin echo done

### cache a slow result
slow() { echo ran >> calls; echo "r$1"; }; cached() { local f="${XDG_CACHE_HOME:-$HOME/.cache}/$(md5sum <<<"$*" | head -c8)"; mkdir -p "${f%/*}"; [[ -s $f ]] || "$@" > "$f"; cat "$f"; }
cached slow 1; cached slow 1; wc -l calls; ls ~/.cache
