# shellcheck shell=bash
# Sourced after setup.sh: what it takes to build for Windows on Linux, and to run the result in Wine.

WINDOWS=x86_64-pc-windows-gnu
MINGW=gcc-mingw-w64-x86-64-win32:x86_64-w64-mingw32-gcc
windows_cache=${XDG_CACHE_HOME:-$HOME/.cache}/reelkeep-dev/windows
windows_flags=

# cargo_for_windows SUBCOMMAND ARGUMENTS...
cargo_for_windows() {
  # The encoded form, because the plain one is split at spaces, which a path may have.
  CARGO_ENCODED_RUSTFLAGS=$windows_flags CARGO_ENCODED_RUSTDOCFLAGS=$windows_flags \
    cargo "$1" --locked --target $WINDOWS "${@:2}"
}

need_windows_toolchain() {
  need_engine_tools
  need_packages "$MINGW"
  [[ -d $(rustc --print target-libdir --target $WINDOWS) ]] && return

  local version sysroot
  read -r _ version _ < <(rustc --version)
  sysroot=$windows_cache/rust-$version
  if [[ ! -d $sysroot ]]; then
    has micromamba || fail "Rust's standard library for Windows is missing. Run: rustup target add $WINDOWS
Or put micromamba on PATH, and this script builds the library from conda-forge's rust-src."
    build_standard_library "$version" "$sysroot"
  fi
  windows_flags=--sysroot=$sysroot
}

# Builds it in a folder of its own, so the installed toolchain is left as it is.
build_standard_library() (
  local version=$1 sysroot=$2 work=$2.work startup
  local library=$work/source/lib/rustlib/src/rust/library built=$work/sysroot/lib/rustlib/$WINDOWS/lib
  say "Building Rust $version's standard library for Windows, from conda-forge's rust-src, in $sysroot"
  micromamba create --quiet --yes --prefix "$work/source" --override-channels --channel conda-forge "rust-src==$version"
  # Nothing uses the DLL, and linking it would need the start-up objects that are made last.
  sed -i 's/^crate-type = .*/crate-type = ["rlib"]/' "$library/std/Cargo.toml"
  export RUSTC_BOOTSTRAP=1
  RUSTFLAGS=-Zforce-unstable-if-unmarked cargo build --locked --release --target $WINDOWS --target-dir "$work/target" \
    --manifest-path "$library/sysroot/Cargo.toml" --features backtrace
  mkdir -p "$built"
  cp "$work/target/$WINDOWS/release/deps/"*.{rlib,rmeta} "$built"
  for startup in rsbegin rsend; do
    rustc --sysroot "$work/sysroot" --target $WINDOWS --emit obj -o "$built/$startup.o" "$library/rtstartup/$startup.rs"
  done
  mv "$work/sysroot" "$sysroot"
  rm -rf "$work"
)

# Afterwards, `wine` runs in a Windows of its own in the given folder, apart from the person's ~/.wine.
need_wine() {
  need_packages wine:wine wine64:wineserver "$MINGW"
  # Without the overrides, a new prefix offers to download Mono and Gecko, and edits the desktop's menus.
  export WINEPREFIX=$1 WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
  # Wine spells file names in the locale's encoding.
  export WINEDEBUG=${WINEDEBUG:--all} LC_ALL=C.UTF-8
  local system=$WINEPREFIX/drive_c/windows/system32
  [[ -e $system/bcryptprimitives.dll ]] && return
  say "Setting up Wine in $WINEPREFIX"
  mkdir -p "$WINEPREFIX"
  wine winecfg -v win10
  wineserver --wait
  [[ -e $system/bcryptprimitives.dll ]] ||
    x86_64-w64-mingw32-gcc -shared -o "$system/bcryptprimitives.dll" packaging/windows/bcryptprimitives.c
}

# make_installer PROGRAMS VERSION OUTPUT MAKENSIS_OPTIONS...
make_installer() {
  # Under an ASCII locale, makensis cannot handle the Chinese names.
  LC_ALL=C.UTF-8 makensis -V2 -WX -INPUTCHARSET UTF8 -DPROGRAMS="$1" -DVERSION="$2" -DOUTPUT="$3" "${@:4}" \
    packaging/windows/installer.nsi
}
