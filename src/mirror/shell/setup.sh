# Finds out what this machine has, and installs the library that is on stdin.
# It is given: nonce, state, is_found, and mark.

lacks() {
  mark lacks "$1"
  exit
}

has_gnu_tools() {
  find "$state" -maxdepth 0 -ignore_readdir_race -printf '' && sed -z '' && sort -z && uniq -z &&
    tar --null --no-unquote --ignore-failed-read --hard-dereference --version
} </dev/null >/dev/null 2>&1

for program in cat chmod env head mkdir rm sort stat tar uniq; do
  command -v $program >/dev/null || lacks $program
done
mkdir -p "$state" || exit

if has_gnu_tools; then
  tools=gnu
elif find "$state" -mindepth 1 -path x -perm -500 -exec true {} + 2>/dev/null; then
  tools=find
else
  tools=shell
fi
stat -c %A / >/dev/null 2>&1 && stat=linux || stat=bsd
tar --no-unquote --version >/dev/null 2>&1 && verbatim='--no-unquote --format=gnu' || verbatim=
shell=$(command -v bash || command -v sh)
env -0 >/dev/null 2>&1 && print_env="$(command -v env) -0" || print_env="$(command -v cat) /proc/self/environ"

# The processes that are here before any script has run.
residents=/proc/1
[ "$is_found" ] || for process in /proc/[0-9]*; do
  residents="$residents $process"
done

{
  echo "tools=$tools stat=$stat verbatim='$verbatim' shell='$shell' print_env='$print_env' residents='$residents'"
  cat
} >"$state/library" || exit
(. "$state/library" && install_hooks) || exit

mark ready $tools
$print_env
mark end
