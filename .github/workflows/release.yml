name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  tag:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .ci/release tag "$GITHUB_REF_NAME"

  check:
    needs: tag
    uses: ./.github/workflows/ci.yml

  binary:
    needs: check
    strategy:
      matrix:
        # An older Debian, so that the binary runs with an older glibc.
        include:
          - {runner: ubuntu-24.04, container: "rust:1.95-bullseye"}
          - {runner: ubuntu-24.04-arm, container: "rust:1.95-bullseye"}
          - {runner: macos-15, container: ""}
    runs-on: ${{ matrix.runner }}
    container: ${{ matrix.container }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup default 1.95
      - run: cargo build --release --locked
      - run: .ci/release pack-binary
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.runner }}
          path: dist/

  image:
    needs: check
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: sudo apt-get update && sudo apt-get install --yes buildah
      - run: buildah build --tag usher --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - uses: ./.github/actions/registry
      - run: .ci/release push-image

  publish:
    needs: [binary, image]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
      id-token: write
    defaults:
      run:
        # A login shell, which has micromamba's programs.
        shell: bash -leo pipefail {0}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          environment-name: release
          create-args: cosign=3 kubernetes-helm=4 syft
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - uses: ./.github/actions/registry
      - run: .ci/release join-images
      - run: .ci/release pack-chart
      - run: .ci/release push-chart
      - run: .ci/release sbom
      - run: .ci/release checksums
      - run: .ci/release sign
      - run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/*
        env:
          GH_TOKEN: ${{ github.token }}
