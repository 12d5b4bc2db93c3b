# Tests every change. A tag such as v1.2.3 also drafts a release with the packages; nothing goes to a registry.
name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: "^24.16.0"
          cache: npm
      - run: make test

  packages:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-go@v5
        with:
          go-version: "1.26"
      - uses: actions/setup-node@v4
        with:
          node-version: "^24.16.0"
          cache: npm
      - run: make release
        env:
          PACKAGE_NAME: ${{ vars.PACKAGE_NAME }}
      - uses: actions/upload-artifact@v4
        if: github.ref_type == 'tag'
        with:
          name: packages
          path: build/release

  release:
    if: github.ref_type == 'tag'
    needs: [test, packages]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
      - name: Check that the tag is the packages' version
        run: ls "compressor-${GITHUB_REF_NAME#v}-universal.tgz"
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- *.tgz SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
