name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    strategy:
      fail-fast: false
      matrix:
        # The third part needs the conformance suite, which is not in this repository.
        part: [quick, cluster]
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
      - run: rustup default 1.95
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.part }}
          cache-directories: ~/.cache/usher-tests
      - run: .ci/run ${{ matrix.part }}
