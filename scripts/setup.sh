# shellcheck shell=bash
# Sourced by the other scripts. Each function installs what is missing into a cache outside the checkout.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
TOOLS=${STEPSIZE_LAB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/stepsize-lab}
WASM=wasm32-unknown-unknown
TRUNK_VERSION=0.22.1
OLDEST_NODE=26
OLDEST_BINARYEN=117
BINDGEN_VERSION=$(sed -n 's/^wasm-bindgen = "=\(.*\)"/\1/p' Cargo.toml)
export PATH="$TOOLS/wasm-bindgen-$BINDGEN_VERSION/bin:$TOOLS/trunk/bin:$PATH"
export PATH="$TOOLS/binaryen/bin:$TOOLS/binaryen/node_modules/.bin:$PATH"

# Otherwise the app would hold the home directory of whoever built it, in the places of its panics. Cargo splits this at spaces.
[[ $HOME == *" "* ]] || export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="--remap-path-prefix=$HOME=~"

say() { printf '\n==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }

fail() {
  say "$*"
  exit 1
}

# Installs a Debian package, or failing that a Homebrew formula.
install_package() {
  say "Installing $1"
  if have apt-get; then
    local as_root=(env)
    [ "$(id -u)" = 0 ] || as_root=(sudo env)
    "${as_root[@]}" apt-get update -qq && "${as_root[@]}" DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@"
  else
    have brew && brew install "$1"
  fi
}

need_wasm_bindgen() {
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $BINDGEN_VERSION" ] && have wasm-bindgen-test-runner && return
  say "Building wasm-bindgen $BINDGEN_VERSION, which takes a few minutes, once"
  cargo install --locked wasm-bindgen-cli --version "$BINDGEN_VERSION" --root "$TOOLS/wasm-bindgen-$BINDGEN_VERSION"
}

from_conda() {
  local name=$1
  shift
  say "Installing $* from conda-forge"
  micromamba create --yes --quiet --prefix "$TOOLS/$name" --channel conda-forge "$@" && hash -r
}

trunk_works() {
  [[ $(trunk --version 2>/dev/null) =~ ^trunk\ ([0-9]+)\.([0-9]+) ]] && ((BASH_REMATCH[1] > 0 || BASH_REMATCH[2] >= 22))
}

download_trunk() {
  local release=https://github.com/trunk-rs/trunk/releases/download/v$TRUNK_VERSION host
  host=$(rustc --print host-tuple)
  say "Downloading Trunk $TRUNK_VERSION for $host"
  mkdir -p "$TOOLS/trunk/bin"
  curl --fail --silent --show-error --location --connect-timeout 10 "$release/trunk-$host.tar.gz" |
    tar -xz -C "$TOOLS/trunk/bin" trunk
}

build_trunk() {
  say "Building Trunk, which takes a few minutes, once"
  cargo install --force --locked trunk --version $TRUNK_VERSION --root "$TOOLS/trunk"
}

need_trunk() {
  trunk_works && return
  have curl && download_trunk && hash -r && trunk_works && return
  build_trunk && hash -r && trunk_works && return
  fail "Install Trunk $TRUNK_VERSION (https://github.com/trunk-rs/trunk/releases), and try again."
}

# An old wasm-opt would fail the build at its very end: 112 lacks one of its options, and 115 cannot read the module.
wasm_opt_works() {
  hash -r
  [[ $(wasm-opt --version 2>/dev/null) =~ version\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= OLDEST_BINARYEN))
}

need_wasm_opt() {
  wasm_opt_works && return
  have micromamba && from_conda binaryen "binaryen>=$OLDEST_BINARYEN" && wasm_opt_works && return
  # Trunk downloads its own, but only if it finds none.
  have wasm-opt || return 0
  local old
  old="$(command -v wasm-opt) ($(wasm-opt --version 2>&1 || true))"
  if have npm; then
    say "Installing Binaryen with npm, since $old is too old"
    npm install --no-audit --no-fund --prefix "$TOOLS/binaryen" binaryen && wasm_opt_works && return
  fi
  fail "$old is too old for this build. Install Binaryen $OLDEST_BINARYEN or later, or take this one off PATH, and try again."
}

need_build_tools() {
  if ! [ -d "$(rustc --print target-libdir --target $WASM 2>/dev/null)" ]; then
    say "Adding Rust's WebAssembly target"
    rustup target add $WASM || fail "Install Rust with rustup (https://rustup.rs), and try again."
  fi
  need_wasm_opt
  need_trunk
  # Trunk downloads whichever of wasm-opt and wasm-bindgen it lacks. With the first at hand, no download is needed.
  if have wasm-opt; then
    export TRUNK_OFFLINE=true
    need_wasm_bindgen
  fi
}

need_node() {
  if ! [[ $(node --version 2>/dev/null) =~ ^v([0-9]+) ]] || ((BASH_REMATCH[1] < OLDEST_NODE)); then
    fail "Install Node.js $OLDEST_NODE or later (https://nodejs.org), and try again."
  fi
  if ! [ node_modules/.package-lock.json -nt package-lock.json ]; then
    say "Installing the JavaScript test tools"
    npm ci --no-audit --no-fund
  fi
}

# Sets the variable $1 to a browser: a program named after $3, or else the Debian package $2, or else the download $3.
need_browser() {
  local variable=$1 package=$2 download=$3 name path=${!1:-}
  shift 3
  for name in "$@" "$package"; do
    [ -n "$path" ] || path=$(command -v "$name" || true)
  done
  # Ubuntu's browsers are snaps, which cannot be driven from outside.
  if [ -z "$path" ] && grep -qs '^ID=debian' /etc/os-release && install_package "$package" fonts-dejavu-core; then
    path=$(command -v "$package")
  fi
  if [ -z "$path" ]; then
    say "Downloading $download"
    path=$(npx browsers install "$download@stable" --path "$TOOLS/browsers" | cut -d' ' -f2-)
  fi
  export "$variable=$path"
}

need_chromium() { need_browser CHROMIUM chromium chrome google-chrome chromium-browser; }
need_firefox() { need_browser FIREFOX firefox-esr firefox firefox; }

# Installs the Python packages listed in the file $1.
need_python() {
  local stamp
  stamp="$TOOLS/python/$(cksum <"$1" | cut -d' ' -f1)"
  if ! [ -e "$stamp" ]; then
    say "Installing the Python packages in $1"
    python3 -m venv "$TOOLS/python" || { install_package python3-venv && python3 -m venv "$TOOLS/python"; }
    "$TOOLS/python/bin/pip" install --quiet --requirement "$1"
    touch "$stamp"
  fi
  export PATH="$TOOLS/python/bin:$PATH"
}
