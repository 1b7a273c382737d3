# Tests the functions, and builds their packages for Linux and macOS.
name: packages

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  packages:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: "17"
      - name: Install the tools
        run: |
          rustup update stable
          rustup target add aarch64-unknown-linux-gnu aarch64-apple-darwin
          # The jar is compiled against this Spark. Name the version that your cluster runs.
          pip install cargo-zigbuild "pyspark==4.3.*"
      - name: Install the udf command of the toolkit that the crate uses
        run: |
          runtime=$(cargo metadata --format-version 1 | jq -r '.packages[] | select(.name == "udf-runtime") | .manifest_path')
          cargo install --locked --no-default-features --path "$(dirname "$runtime")/cli"
      - run: cargo test --release
      - run: udf check
      - run: udf build --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu --target aarch64-apple-darwin
      - uses: actions/upload-artifact@v5
        with:
          name: packages
          path: dist
