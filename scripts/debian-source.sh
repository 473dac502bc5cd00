# shellcheck shell=bash
# Sourced by the scripts that need a build of a library that this machine's Debian lacks. They set $work and $prefix first.
: "${work:?}" "${prefix:?}"

apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=/dev/null
  -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o APT::Sandbox::User="$(id -un)")

# Unpacks the upstream archive of a source package into $work/NAME, from the machine's own Debian mirror.
unpack_source() {
  if [[ ! -f $work/sources.list ]]; then
    mkdir -p "$work/lists/partial" "$work/cache"
    # shellcheck disable=SC2016
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Label: Debian' | sort -u >"$work/sources.list"
    "${apt[@]}" update
  fi
  mkdir "$work/$1"
  (cd "$work/$1" && "${apt[@]}" source --download-only --tar-only --only-source "$1")
  rm -f "$work/$1"/*.asc
  tar -x --file "$work/$1"/*.orig.tar.* --directory "$work/$1" --strip-components=1
}

# usage: build_roaring COMPILER ARCHIVER
# Into $prefix, as an archive. Not by CRoaring's own CMake files, which tune the code for this machine's processor.
build_roaring() {
  if [[ -f $prefix/lib/libroaring.a ]]; then return; fi
  echo "Building CRoaring" >&2
  unpack_source croaring
  mkdir -p "$prefix/include" "$prefix/lib"
  (
    cd "$work/croaring" || exit
    cp -r include/roaring "$prefix/include/"
    printf '%s\n' src/*.c src/containers/*.c | xargs -P "$(nproc)" -n 1 "$1" -O2 -DNDEBUG -w -Iinclude -c
    "$2" rcs "$prefix/lib/libroaring.a" ./*.o
  )
}

# Into $prefix, as an archive. Arguments go to cmake.
build_fmt() {
  if [[ -d $prefix/lib/cmake/fmt ]]; then return; fi
  echo "Building fmt" >&2
  unpack_source fmtlib
  cmake -S "$work/fmtlib" -B "$work/fmt" -G Ninja --install-prefix "$prefix" --log-level=WARNING \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_STANDARD=20 -DFMT_TEST=OFF -DFMT_DOC=OFF "$@" >/dev/null
  cmake --build "$work/fmt" --target install >/dev/null
}

# Into $prefix/include/httplib. Upstream it is one header, which Debian splits into a shared library.
fetch_httplib() {
  if [[ -f $prefix/include/httplib/httplib.h ]]; then return; fi
  unpack_source cpp-httplib
  install -D -m 644 "$work/cpp-httplib/httplib.h" "$prefix/include/httplib/httplib.h"
}

# Libraries that are only headers are the same on every platform. Into $prefix, which ends in /usr.
copy_headers() {
  mkdir -p "$prefix"
  dpkg-query --listfiles libcli11-dev nlohmann-json3-dev libexpected-dev libtomlplusplus-dev libutfcpp-dev libprotozero-dev |
    grep -E '^/usr/(include/|.*/cmake/.*\.cmake$)' | grep -v -- '-linux-gnu/' |
    cut -c 2- | tar -c --no-recursion --directory / --files-from - | tar -x --directory "$prefix/.."
  # Boost has too many headers to copy.
  ln -sfn /usr/include/boost "$prefix/include/boost"
}

# usage: write_pc NAME LINKER_FLAG...
write_pc() {
  mkdir -p "$prefix/lib/pkgconfig"
  printf 'Name: %s\nDescription:\nVersion: 1\nCflags: -I%s -DLIBARCHIVE_STATIC\nLibs: -L%s %s\n' "$1" "$prefix/include" \
    "$prefix/lib" "${*:2}" >"$prefix/lib/pkgconfig/$1.pc"
}

# Unpacks Debian packages of another architecture into a folder, which leaves the machine's own as they are.
unpack_foreign() {
  local architecture=$1 folder=$2 package
  local apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
    -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache" -o Dir::State::status=/dev/null
    -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$work/lists/partial" "$work/cache"
  "${apt[@]}" update >&2
  (cd "$work" && "${apt[@]}" download "${@:3}" >&2)
  for package in "$work"/*.deb; do dpkg --extract "$package" "$folder"; done
}
