# Runs the script $1 apart from any connection, and keeps its output in numbered files until the host has them.
# It is given: job, parts, chunk, window.

# The file that holds this process's id is never removed, and only one process can create it.
(set -C && echo $$ >"$job") || exit
input=$TENANTBOX_INPUT
unset TENANTBOX_INPUT
: >"$job.open"

# Tells the host that bytes were lost, in a way that works on a full disk.
abandon() {
  rm -f "$job.open"
}

feed() {
  [ -z "$input" ] || printf %s "$input" | base64 -d
  part=0
  while [ $part -lt $parts ]; do
    file=$job.in.$part
    if [ -e "$file" ]; then
      cat "$file" || break
    elif [ -e "$file.base64" ]; then
      base64 -d "$file.base64" || break
    else
      abandon
    fi
    part=$((part + 1))
  done
  [ $parts = 0 ] || rm -f "$job".in.*
}

# Stores what each read gives. A file is complete once the next one exists. With a window's worth that the host has not
# yet had, it stops reading, so a script that prints without end waits as it would on a pipe.
spool() {
  number=0
  while [ -e "$job.open" ]; do
    file=$job.$1.$number
    true >"$file" || abandon
    while [ -e "$job.$1.$((number - window))" ] && [ -e "$job.open" ]; do
      sleep 0.05 || sleep 1
    done
    dd bs=$chunk count=1 >>"$file" || abandon
    [ -s "$file" ] || [ ! -e "$job.open" ] || return
    number=$((number + 1))
  done
  # Nobody reads any more, which should not kill what still writes.
  rm -f "$file"
  exec cat >/dev/null
}

# The script leads a session of its own, so killing its group spares this one.
command -v setsid >/dev/null && alone=setsid || alone=
{
  {
    feed 3>&- | (exec $alone sh -c "$1" 2>&1 >&3 3>&-)
    echo $? >"$job.code" || abandon
  } | spool err 3>&-
} 3>&1 | spool out
: >"$job.done"
