# shellcheck shell=bash
# Sourced by the scripts: moves to the repository's root, and installs only what is missing.

# Relative paths from the person are relative to this.
started_in=$PWD
[[ ${CARGO_TARGET_DIR:-/} == /* ]] || CARGO_TARGET_DIR=$started_in/$CARGO_TARGET_DIR
cd "$(dirname "${BASH_SOURCE[0]}")/../.." || exit
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}
# A shell that was open while rustup installed does not have this yet.
PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin

say() { printf '==> %s\n' "$*" >&2; }
fail() { printf 'error: %s\n' "$*" >&2; exit 1; }
has() { command -v "$1" >/dev/null; }

as_root() {
  if [[ $(id -u) == 0 ]]; then
    "$@"
  else
    sudo "$@"
  fi
}

is_installed() {
  if [[ $1 == *:* ]]; then
    has "${1#*:}"
  else
    [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
  fi
}

# Each argument is a Debian package, or PACKAGE:COMMAND when that command from anywhere will do.
need_packages() {
  local wanted missing=()
  for wanted in "$@"; do
    is_installed "$wanted" || missing+=("${wanted%:*}")
  done
  ((${#missing[@]})) || return 0
  if ! has apt-get; then
    say "No apt-get here. If a step fails, install this system's equivalents of: ${missing[*]}"
    return
  fi
  [[ $(id -u) == 0 ]] || has sudo || fail "sudo is missing. As root, run: apt-get install ${missing[*]}"
  say "Installing with apt-get: ${missing[*]}"
  # One broken source fails the update, though the rest may have all that is needed.
  as_root apt-get update -qq || say "apt-get update failed; trying the package lists at hand"
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" >&2
}

need_engine_tools() {
  has cargo || fail "Rust is missing. Install it from https://rustup.rs"
  need_packages build-essential ca-certificates
}

need_node() {
  { has node && has npm; } || fail "Node.js 20.19 or later is needed, with npm. Install it from https://nodejs.org"
}

need_desktop_tools() {
  need_node
  need_packages pkg-config:pkg-config libwebkit2gtk-4.1-dev libayatana-appindicator3-dev librsvg2-dev libxdo-dev \
    fonts-noto-cjk
}

need_rust_component() {
  local component=$1 subcommand=$2
  cargo "$subcommand" --version &>/dev/null && return
  has rustup || fail "cargo $subcommand is missing. Install $component the way that Rust was installed."
  say "Installing with rustup: $component"
  rustup component add "$component"
}

need_ui_packages() {
  [[ ui/node_modules/.package-lock.json -nt ui/package-lock.json ]] && return
  say "Installing with npm: the front end's packages, in ui/node_modules"
  npm --prefix ui ci --no-audit --no-fund
}

# Puts PyPI's yt-dlp first on PATH, as a distribution's is usually too old.
need_yt_dlp() {
  local venv=${XDG_CACHE_HOME:-$HOME/.cache}/reelkeep-dev/yt-dlp
  if ! "$venv/bin/yt-dlp" --version &>/dev/null; then
    python3 -c 'import ensurepip' &>/dev/null || need_packages python3-venv
    say "Installing from PyPI: yt-dlp, in $venv"
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install --quiet --disable-pip-version-check yt-dlp
  fi
  PATH=$venv/bin:$PATH
}
