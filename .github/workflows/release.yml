name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  TAURI_CLI: "@tauri-apps/cli@2"

jobs:
  test:
    uses: ./.github/workflows/test.yml

  # The oldest Ubuntu with WebKitGTK 4.1: what is built here runs on newer systems too.
  linux:
    runs-on: ubuntu-22.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
      - run: scripts/package deb
      - name: Check that the deb installs and is the tag's version
        run: |
          sudo apt-get install --yes ./dist/*.deb
          test "$(reelkeep --version)" = "reelkeep ${GITHUB_REF_NAME#v}"
      - name: Bundle the AppImage
        run: |
          npx --yes "$TAURI_CLI" bundle --bundles appimage
          cp target/release/bundle/appimage/*.AppImage dist
      - uses: actions/upload-artifact@v4
        with:
          name: linux
          path: dist

  # Linked statically, since a NAS often has an old C library.
  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
        with:
          targets: ${{ matrix.target }}
      - run: sudo apt-get update && sudo apt-get install --yes musl-tools
      - run: cargo build --locked --release --package reelkeep --target ${{ matrix.target }}
        env:
          CC: musl-gcc
      - run: scripts/package --binaries target/${{ matrix.target }}/release archive
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  windows:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
        with:
          targets: x86_64-pc-windows-gnu
      - run: scripts/package windows
      - uses: actions/upload-artifact@v4
        with:
          name: windows
          path: dist

  windows-installs:
    needs: windows
    runs-on: windows-2025
    steps:
      - uses: actions/download-artifact@v5
        with:
          name: windows
      - name: Install, and start both programs
        run: |
          $setup = Start-Process (Get-Item *-setup.exe) /S -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer exited with $($setup.ExitCode)" }
          $folder = "$env:LOCALAPPDATA\Programs\Reelkeep"
          $app = Start-Process "$folder\reelkeep-desktop.exe" -PassThru
          if ($app.WaitForExit(15000)) { throw "The app exited with $($app.ExitCode)" }
          & "$folder\reelkeep.exe" queue

  macos:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@v5
      - uses: ./.github/actions/toolchains
        with:
          targets: x86_64-apple-darwin
      - name: Bundle the dmg
        env:
          # Signed ad hoc: with no signature at all, macOS calls the app damaged.
          APPLE_SIGNING_IDENTITY: "-"
        run: |
          npx --yes "$TAURI_CLI" build --target universal-apple-darwin --bundles dmg -- --locked
          mkdir dist
          cp target/universal-apple-darwin/release/bundle/dmg/*.dmg dist
      - name: Pack the command line
        run: |
          cargo build --locked --release --package reelkeep --target aarch64-apple-darwin --target x86_64-apple-darwin
          lipo -create -output reelkeep target/{aarch64,x86_64}-apple-darwin/release/reelkeep
          tar -czf "dist/reelkeep-${GITHUB_REF_NAME#v}-macos.tar.gz" reelkeep LICENSE
      - uses: actions/upload-artifact@v4
        with:
          name: macos
          path: dist

  draft:
    needs: [test, linux, archive, windows-installs, macos]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- * > "$RUNNER_TEMP/SHA256SUMS"
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- * "$RUNNER_TEMP/SHA256SUMS"
