# What the host can order. An order is one line of calls to these functions, read from stdin, since arguments are public.
# It is given: nonce, mark, workspace, state, and what setup.sh found.

nl='
'

serve() {
  LC_ALL=C
  export LC_ALL
  # Only a command's own stderr is to reach the host.
  exec 4>&2 2>/dev/null
  # So that a script's `kill 0` leaves its report to be made.
  trap '' HUP INT TERM
  IFS= read -r order || exit
  open_workspace
  eval "$order"
  true >"$state/leader"
  mark end
}

# Carries out an order that was too long for the line.
staged() {
  order=$(cat "$state/order") && rm -f "$state/order" && eval "$order"
}

fail() {
  mark failed
  head -c 500 "$state/complaint"
  mark end
  exit
}

open_workspace() {
  [ -r "$workspace" ] && [ -w "$workspace" ] && [ -x "$workspace" ] ||
    { mkdir -p "$workspace" && chmod u+rwx "$workspace"; }
  cd "$workspace" || { mark failed && exit; }
}

# The order of these two steps, and of those in stop, lets no command start unseen after it was stopped.
begin() {
  echo "$nonce $$" >"$state/leader"
  read -r stopped <"$state/stopped"
  [ "$stopped" != "$nonce" ] || exit
}

remove() {
  rm -rf "$@" || { chmod -R u+rwx "$@"; rm -rf "$@" 2>"$state/complaint"; } || fail
}

# Gets files into the next report, by a change of their times or of their mode to the same one.
recall() {
  touch -cha "$@" || chmod u+r "$@"
}

# An archive that breaks off between two files looks whole to tar, so its last file is a seal.
unpack() {
  { tar -xpof - && rm "./.tenantbox-$nonce"; } 2>"$state/complaint" || fail
}

# Puts the agent's files, read-only, into the first of the folders that can be had.
furnish() {
  for folder; do
    mkdir -p "$folder" && { [ -w "$folder" ] || chmod u+w "$folder"; } && break
  done
  cd "$folder" 2>"$state/complaint" || fail
  remove ./SOUL.md ./AGENTS.md ./skills
  unpack
  chmod -R a-w skills
  chmod a-w .
  mark furnished "$folder"
}

enter() {
  cd "$1" || { mark unentered && exit; }
}

resume() {
  cd "$1" || cd "$workspace"
}

# The job leaves the script in a variable, so neither it nor any variable shows among a process's arguments.
launcher='{ . "$1/job"; . "$1/hooks"; set --; } 2>/dev/null; eval "$tenantbox_script"; { tenantbox_carry $? && :; } 2>/dev/null'

# A script may set its own trap, so the launcher calls the hook too.
install_hooks() {
  cat >"$state/hooks" <<HOOKS
tenantbox_state=\$1 tenantbox_carried=
true >"\$1/job"
tenantbox_carry() {
  [ "\$tenantbox_carried" ] ||
    { command pwd && command printf '\0' && $print_env && command printf '\0'; } >|"\$tenantbox_state/carried" || :
  tenantbox_carried=1
  return \$1
}
trap '{ tenantbox_carry 0; } 2>/dev/null' EXIT
HOOKS
}

# Its output passes through relays, so that nothing which it leaves running can write into the report.
run() {
  { true >"$state/carried" && true >"$state/relays" && printf '%s\n' "$1" >"$state/job"; } 2>"$state/complaint" || fail
  mark started $$
  { { launch | relay >&6 4>&- 5>&- 6>&-; } 5>&1 | relay >&4 4>&- 6>&-; } 6>&1
  mark drained >&4
  mark drained
  # If the host has gone on to another order, a late report would spoil the listings.
  read -r running _ <"$state/leader" && [ "$running" = "$nonce" ] || exit
  cat "$state/carried"
  true >"$state/carried"
}

# The marks follow the script's output through the relays, so a host that has both has had all of that.
launch() {
  (trap - HUP INT TERM && exec "$shell" -c "$launcher" "${shell##*/}" "$state" 2>&5 4>&- 5>&- 6>&-)
  code=$?
  mark exited >&5
  mark exited $code $([ $code != 137 ] || count_oom_kills)
}

# The host kills the first cat if a job keeps it waiting. The second saves that job from a broken pipe.
relay() {
  exec 7<&0
  cat <&7 &
  echo $! >>"$state/relays"
  wait $! || { cat <&7 >/dev/null & }
}

count_oom_kills() {
  for file in /sys/fs/cgroup/memory.events /sys/fs/cgroup/memory/memory.oom_control; do
    while read -r name count; do
      [ "$name" != oom_kill ] || { echo "$count" && return; }
    done <"$file"
  done
}

# Kills the order $1, or whichever is running: its process group, its session, and their descendants.
stop() {
  echo "$1" >"$state/stopped"
  leader=$2
  [ "$leader" ] || { read -r running leader <"$state/leader" && [ "$running" = "${1:-$running}" ]; } || leader=
  [ -z "$leader" ] || kill_family "$leader"
  true >"$state/job"
  mark stopped
}

# Each is suspended when it is found, so that it can neither fork nor leave its children without a trace to it.
kill_family() {
  kill -s STOP -- "-$1" || kill -STOP "-$1"
  group=$1 family=" $1 " has_grown=1
  while [ "$has_grown" ]; do
    has_grown=
    for file in /proc/[0-9]*/stat; do
      read -r line <"$file" || continue
      set -- "${line%% *}" ${line##*) }
      case $family in
        *" $1 "*) ;;
        *" $3 "* | *" $5 "*) kill -s STOP "$1" && family="$family$1 " has_grown=1 ;;
      esac
    done
  done
  kill -s KILL -- "-$group" || kill -KILL "-$group"
  kill -s KILL $family
}

# Whether nothing is left running that could change a file before the next call.
is_quiet() {
  for process in /proc/[0-9]*; do
    case " $residents /proc/$$ " in *" $process "*) ;; *) return 1 ;; esac
  done
  [ -e /proc/1 ]
}
