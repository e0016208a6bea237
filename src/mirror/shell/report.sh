# Tells the host what has changed in the workspace. A listing has one record for each path: its mode as ls shows it,
# its size, its inode and times, and the path. So a file that is written, moved or replaced has a new record.
# It is given: find_unexcluded and is_excluded.

[ $tools = gnu ] && z=-z || z=

describe() {
  if [ $stat = linux ]; then stat -c '%A %s %Y %i %y %z %n' "$@"; else stat -f '%Sp %z %m %i %Fm %Fc %N' "$@"; fi
}

# Gives the lines of stdin to the command $1, many at a time.
in_batches() {
  each=$1
  set --
  while IFS= read -r path; do
    set -- "$@" "$path"
    [ $# -lt 100 ] || { $each "$@" && set --; } || return
  done
  [ $# = 0 ] || $each "$@"
}

# Prints the paths under $1 to the depth $2, but for those that the command $3 is true of.
walk() {
  if [ ! -r "$1" ] || [ ! -x "$1" ]; then
    # The host knows from a folder's mode that its owner has closed it.
    case $(describe "$1") in dr?[xs]*) return 1 ;; *) return 0 ;; esac
  fi
  for path in "$1"/* "$1"/.[!.]* "$1"/..?*; do
    case $path in *"$nl"*) continue ;; esac
    { [ -e "$path" ] || [ -L "$path" ]; } && ! $3 "$path" || continue
    printf '%s\n' "$path"
    [ -L "$path" ] || [ ! -d "$path" ] || [ "$2" -le 1 ] || walk "$path" $(($2 - 1)) "$3" || is_whole=
  done
  [ "$is_whole" ]
}

# A file of more than $1 bytes is marked, so that it is not sent in vain.
list() {
  case $tools in
    gnu)
      find_unexcluded -ignore_readdir_race \( -size "+$1c" -printf + -o -true \) -printf '%M %s %T@ %i %C@ %p\0' \
        -type d ! -perm -500 -prune
      ;;
    find)
      [ $stat = linux ] && set -- -c '%A %s %Y %i %y %z %n' || set -- -f '%Sp %z %m %i %Fm %Fc %N'
      find_unexcluded -exec stat "$@" {} + -type d ! -perm -500 -prune
      ;;
    shell)
      is_whole=1
      walk . 4096 is_excluded >"$state/paths" || is_whole=
      in_batches describe <"$state/paths" && [ "$is_whole" ]
      ;;
  esac
}

# Takes the workspace as it is for the listing $1.
rebase() {
  list "$2" >"$state/listing.$1" && sort $z -u "$state/listing.$1" >"$state/listing.$1.sorted" ||
    rm -f "$state/listing.$1"
}

# Sends how the workspace differs from the listing $1, and keeps it as the listing $2. $3 is the size of the quota.
report() {
  open_workspace
  [ -d "$state" ] || mkdir -p "$state"
  ! is_quiet || mark quiet
  old=$state/listing.$1 new=$state/listing.$2 extent=complete since=last
  list "$3" >"$new" || list "$3" >"$new" || extent=partial
  if [ ! -e "$old" ] || [ ! -e "$old.sorted" ]; then
    since=nothing old=/dev/null
  elif [ $extent = complete ] && cmp -s "$old" "$new"; then
    mark same
    return
  else
    old=$old.sorted
  fi
  # A pipeline would hide the failure of a step, and half a listing looks like deletions.
  subtract || { mark unlisted && return; }
  mark listed $extent $since
  cat "$state/difference" || { mark unlisted && return; }
  mark files
  pack "$3" && mark packed
}

# Counts each record: 1 is new, 2 is gone, and 3 is as it was.
subtract() {
  sort $z -u "$new" >"$new.sorted" &&
    sort $z -m "$old" "$old" "$new.sorted" >"$state/merged" &&
    uniq $z -c "$state/merged" >"$state/counted" &&
    drop_unchanged <"$state/counted" >"$state/difference"
}

drop_unchanged() {
  if command -v sed >/dev/null; then
    sed $z '/^ *3 /d'
  else
    while IFS= read -r record; do
      case ${record%%[!0-9 ]*} in *3*) ;; *) printf '%s\n' "$record" || return ;; esac
    done
  fi
}

pack() {
  if [ $tools = gnu ]; then
    sed -zn 's,^ *1 [-l][^/]*/,./,p' "$state/difference" |
      tar -cf - --format=gnu --no-recursion --hard-dereference --ignore-failed-read --null --no-unquote -T -
    # 1 is for a file that changed as it was read, which the next listing will show.
    [ $? -le 1 ]
  else
    while IFS= read -r record; do
      path=./${record#*/}
      set -- "$1" ${record%%/*}
      case $2$3 in
        1l*) printf '%s\n' "$path" ;;
        1-*) [ "$4" -gt "$1" ] || [ ! -r "$path" ] || printf '%s\n' "$path" ;;
      esac
    done <"$state/difference" | in_batches "tar $verbatim -cf -"
  fi
}
