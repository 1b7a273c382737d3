# Builds the command's wheels for a tag, and attaches them to a release.
name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  wheel:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-24.04, options: --zig --compatibility manylinux_2_17 }
          - { runner: ubuntu-24.04-arm, options: --zig --compatibility manylinux_2_17 }
          - { runner: macos-latest, options: "" }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0
      - run: pip install --requirement tests/shipping/requirements.txt
      - run: maturin build --release --manifest-path udf-runtime/cli/Cargo.toml --out wheels ${{ matrix.options }}
      - name: Try it away from the checkout
        run: |
          pip install wheels/*.whl
          cd "$RUNNER_TEMP"
          udf new mine
          udf query --lib mine "select shout('hello')"
      - uses: actions/upload-artifact@v5
        with:
          name: wheel-${{ matrix.runner }}
          path: wheels

  release:
    needs: wheel
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" ./*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
