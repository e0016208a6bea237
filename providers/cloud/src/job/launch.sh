# Starts the supervisor $1 on the script $2, and removes the files of the earlier jobs that are named after those.

supervisor=$1 script=$2
shift 2
if [ -d "${job%/*}" ] && [ ! -e "$job" ]; then
  # With & the script could not be interrupted, so that is only for a setsid that cannot fork.
  setsid -f sh -c "$supervisor" tenantbox "$script" || {
    $(command -v setsid) sh -c "$supervisor" tenantbox "$script" &
  }
fi </dev/null >/dev/null 2>&1
unset TENANTBOX_INPUT

for earlier; do
  shift
  set -- "$@" "${job%/*}/$earlier".*
done
[ $# = 0 ] || rm -f "$@"

tries=0
while [ -d "${job%/*}" ] && [ ! -e "$job.open" ] && [ $tries -lt 1000 ]; do
  sleep 0.01 2>/dev/null || sleep 1
  tries=$((tries + 1))
done
