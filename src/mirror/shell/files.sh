# The session's file methods, for paths that only the machine has.

refuse() {
  mark refused "$1"
  mark end
  exit
}

require_existing() {
  [ ! -e "$1" ] || return 0
  folder=${1%/*}
  until [ -e "${folder:-/}" ]; do
    folder=${folder%/*}
  done
  [ -d "${folder:-/}" ] && [ ! -x "${folder:-/}" ] && refuse denied || refuse missing
}

require_regular() {
  [ ! -d "$1" ] || refuse folder
  [ -f "$1" ] || refuse special
}

# Sends at most $2 bytes.
read_file() {
  require_existing "$1"
  require_regular "$1"
  mark content
  head -c "$2" "$1" || refuse denied
}

# The content is the $2 bytes on stdin. The file is not touched until all have come.
write_file() {
  [ ! -e "$1" ] || require_regular "$1"
  cat >"$state/upload" || { rm -f "$state/upload"; refuse full; }
  set -- "$1" "$2" $(describe "$state/upload")
  [ "$4" = "$2" ] || exit
  mkdir -p "${1%/*}/" && true >>"$1" || { rm -f "$state/upload"; refuse denied; }
  cat "$state/upload" >"$1" || { rm -f "$state/upload"; refuse full; }
  rm -f "$state/upload"
}

list_files() {
  require_existing "$1"
  if [ -d "$1" ]; then
    cd "$1" && [ -r . ] || refuse denied
    mark content
    walk . "$2" false | in_batches describe_each
  else
    cd "${1%/*}/" && mark file && describe -L "./${1##*/}"
  fi
}

# What has just gone is left out.
describe_each() {
  describe "$@" || :
}
