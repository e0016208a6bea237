# Prints a job's output from the files numbered $out and $err on, for a while, and then how the job stands.
# It is also given: job, room (in lines of base64), files, and patience and linger (in hundredths of a second).

say() {
  echo "@tenantbox $1 ."
  exit
}

# By asking for a file, the host shows that it has all the earlier ones.
forget_before() {
  stream=$job.$1 number=$(($2 - 1))
  set --
  while [ -e "$stream.$number" ]; do
    set -- "$@" "$stream.$number"
    number=$((number - 1))
  done
  [ $# = 0 ] || rm -f "$@"
}

send() {
  [ -e "$job.$1.$(($2 + 1))" ] || return
  label="@tenantbox $1 $2 "
  set -- $(base64 <"$job.$1.$2")
  room=$((room - $#)) files=$((files - 1))
  [ $# -gt 0 ] && [ $room -ge 0 ] && [ $files -ge 0 ] || say more
  printf %s "$label" "$@"
  echo " ."
  [ $patience -le $linger ] || patience=$linger
  naps=0
}

# A process that has ended still takes signals until it is reaped, which a container's first process may never do.
is_supervised() {
  read -r pid <"$job" && kill -0 "$pid" || return
  read -r status <"/proc/$pid/stat" || return 0
  case ${status##*) } in Z*) return 1 ;; esac
} 2>/dev/null

LC_ALL=C
forget_before out $out
forget_before err $err
naps=0
while :; do
  # Looked at first, so that no output can come after it.
  code=
  is_supervised || code=137
  [ ! -e "$job.done" ] || read -r code <"$job.code"
  [ -e "$job.open" ] || say lost

  before=$((out + err))
  send out $out && out=$((out + 1))
  send err $err && err=$((err + 1))
  [ $((out + err)) = $before ] || continue
  [ -z "$code" ] || say "exit $code $before"
  [ $patience -gt 0 ] || say more

  # Most scripts are short, so it looks often at first.
  naps=$((naps + 1))
  if [ $naps -le 5 ]; then nap=1; elif [ $naps -le 15 ]; then nap=3; else nap=9; fi
  sleep 0.0$nap 2>/dev/null || { sleep 1; nap=100; }
  patience=$((patience - nap))
done
