# Publishes tenantbox, and one package with the addon for each platform, when a version's tag is pushed.
# It passes actionlint, and has not yet been run. Started by hand, it builds and tests but does not publish.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest runners, since the addon needs a glibc as new as the one that built it.
          - { platform: linux-x64-gnu, runner: ubuntu-22.04 }
          - { platform: linux-arm64-gnu, runner: ubuntu-22.04-arm }
          - { platform: linux-x64-musl, runner: ubuntu-24.04 }
          - { platform: linux-arm64-musl, runner: ubuntu-24.04-arm }
          - { platform: darwin-x64, runner: macos-15-intel }
          - { platform: darwin-arm64, runner: macos-15 }
          - { platform: win32-x64-msvc, runner: windows-2022 }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      # Each addon carries the relay for Linux containers of both processors.
      TENANTBOX_ALL_RELAYS: 1
      RELAY_TARGETS: x86_64-unknown-linux-musl aarch64-unknown-linux-musl
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Build and test
        if: ${{ !endsWith(matrix.platform, '-musl') }}
        run: rustup update stable && xargs rustup target add <<<"$RELAY_TARGETS" && npm test
      - name: Build and test in Alpine
        if: ${{ endsWith(matrix.platform, '-musl') }}
        run: >-
          docker run --rm -e TENANTBOX_ALL_RELAYS -v "$PWD:/src" -w /src rust:1-alpine
          sh -c "apk add build-base nodejs npm && rustup target add $RELAY_TARGETS && npm test"
      - run: cp tenantbox.node tenantbox.${{ matrix.platform }}.node
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: tenantbox.${{ matrix.platform }}.node
          if-no-files-found: error

  publish:
    if: ${{ github.ref_type == 'tag' }}
    needs: build
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Check the tag against the version
        run: test "$GITHUB_REF_NAME" = "v$(node -p 'require("./package.json").version')"
      # The guests are the same on every platform, so they go in tenantbox itself. Cargo fetches one of them.
      - name: Assemble the packages
        run: |
          npm ci --ignore-scripts
          npm run build:js
          rustup update stable
          node scripts/build-guests.mjs
          npm install --global @napi-rs/cli@3
          napi create-npm-dirs
          napi artifacts --output-dir artifacts
      # The first command publishes the platforms' packages, and adds them to optionalDependencies.
      - name: Publish
        run: |
          registry=$(npm config get registry)
          npm config set "${registry#https:}:_authToken" "$NPM_TOKEN"
          napi pre-publish --tag-style npm --no-gh-release
          npm pkg delete scripts.prepare
          npm publish
        env:
          NPM_TOKEN: ${{ secrets.NPM_TOKEN }}
