name: Toolchains
description: Sets up Rust and Node.js, and restores the build cache

inputs:
  targets:
    description: Rust targets besides the runner's own, separated by commas
    default: ""

runs:
  using: composite
  steps:
    # The workspace's rust-version, so that a new release's lints cannot fail an unchanged commit.
    - uses: dtolnay/rust-toolchain@1.95.0
      with:
        components: clippy, rustfmt
        targets: ${{ inputs.targets }}
    - uses: actions/setup-node@v5
      with:
        node-version: 22
    - uses: Swatinem/rust-cache@v2
