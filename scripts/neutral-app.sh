# shellcheck shell=bash
# Sourced by the scripts that make files for fixtures/dumps. It runs a fixture on .NET 10 with no environment, from the
# folder $neutral, and checks that a file holds no name of this machine.

# shellcheck source=scripts/dotnet-env.sh
source scripts/dotnet-env.sh

runtime=${neutral:?}/dotnet/shared/Microsoft.NETCore.App/10.0.12

fail() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

clean_up() {
  if [[ -n ${app_PID:-} ]]; then kill "$app_PID"; fi
  rm -rf "$neutral"
}

control_groups() {
  cut -d: -f3- /proc/self/cgroup | awk 'length > 8' | sort -ru
}

# The hosts are those that this machine really installed from.
private_names() {
  printf '%s\n' "$HOME" "$PWD" "$tools" "$(uname -n)"
  control_groups
  { dotnet nuget list source; grep -h '"url"' "$tools"/sdk/conda-meta/*.json; } |
    sed -nE 's#.*https?://([^/@]*@)?([^/:]+).*#\2#p' | sort -u
}

# Runs of under six characters are left out: a host name of two or three letters occurs in any binary by chance.
check_strings() {
  local text=$neutral/strings
  { strings -a -n 6 "$1"; strings -a -n 6 -e l "$1"; } >"$text"
  if grep -F -w -o -f "$neutral/private-names" "$text" | sort -u | grep . >&2; then
    fail "$(basename "$1") holds the names above, so it was not kept"
  fi
}

# Starts the fixture $1, with the other arguments, as the coprocess `app`. It ends with the script.
start_app() {
  scripts/install-dotnet
  scripts/build-fixtures

  mkdir "$neutral" || fail "$neutral is in the way; remove it"
  trap clean_up EXIT
  mkdir -p "$(dirname "$runtime")"
  local installed=$tools/runtime-${runtime##*/}/lib/dotnet
  cp -r "$installed/dotnet" "$installed/host" "$neutral/dotnet"
  cp -r "$installed/${runtime#"$neutral/dotnet/"}" "$runtime"
  cp -r "build/fixtures/bin/$1" "$neutral/app"
  private_names >"$neutral/private-names"

  coproc app { cd "$neutral" && exec env -i "$neutral/dotnet/dotnet" "$neutral/app/$1.dll" "${@:2}"; }
}

await_answer() {
  local answer
  read -r -t 60 answer _ <&"${app[0]}" || fail "the program did not answer"
  [[ $answer == "$1" ]] || fail "the program said '$answer' instead of '$1'"
}
