# Finds or makes the folders that scripts need, and prints them. $1 is create, find or wipe, and $2 names the sandbox.
# Each run on one sandbox gives the same folders, so nothing has to remember them.

claim() {
  mkdir -p "$1" && [ -w "$1" ] && return
  sudo -n mkdir -p "$1" && sudo -n chown "$(id -u):$(id -g)" "$1" && [ -w "$1" ]
} >/dev/null 2>&1

fail() {
  echo "@tenantbox $1 ."
  exit
}

for program in base64 cat dd sleep; do
  command -v $program >/dev/null || fail "lacks $program"
done

# Android has only the second.
for temporary in /tmp /data/local/tmp "$HOME"; do
  [ -d "$temporary" ] && [ -w "$temporary" ] && break
done
state=$temporary/.tenantbox-$2
[ "$1" != find ] || [ -d "$state/jobs" ] || fail lost
claim "$state/jobs" || fail "lacks /tmp"
# A maker may write uploads as its usual user, though commands run as root.
[ "$(id -u)" != 0 ] || chmod 777 "$state/jobs"

for home in /home/user "$HOME" "$state/home"; do
  claim "$home" && break
done
for workspace in /workspace "$home/workspace"; do
  claim "$workspace" && break
done

# Without it, the agent's files go in the home folder.
[ "$1" != create ] || claim /agent

if [ "$1" = wipe ]; then
  set -- "$workspace" /agent "$home/.agent" "$state"
  chmod -R u+rwX "$@"
  rm -rf "$@"
fi 2>/dev/null

printf %s "@tenantbox folders $(id -u) " $(printf '%s\n' "$workspace" "$home" "$state" | base64)
echo " ."
