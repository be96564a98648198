# A tag such as v0.2.0 publishes a release, and starts the sweep that puts it on Pages
# (docs/first-hour.md). docs/release.md has the optional RELEASE_URL and RELEASE_KEY.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  addresses:
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      contents: read
      pages: read
    outputs:
      url: ${{ steps.find.outputs.url }}
      server: ${{ steps.find.outputs.server }}
      repository: ${{ steps.find.outputs.repository }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: find
        run: tools/github/release.py addresses >> "$GITHUB_OUTPUT"
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RELEASE_URL: ${{ vars.RELEASE_URL }}

  dist:
    needs: addresses
    uses: ./.github/workflows/dist.yml
    with:
      url: ${{ needs.addresses.outputs.url }}
      server: ${{ needs.addresses.outputs.server }}
      repository: ${{ needs.addresses.outputs.repository }}
      test: true
    secrets:
      key: ${{ secrets.RELEASE_KEY }}

  starts-on-a-mac:
    needs: dist
    runs-on: macos-15
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
      - run: tar -xzf dist.tar.gz
      - run: tools/release/check-doctor.sh dist/dl/anefleet-agent-macos-arm64 doctor.json

  publish:
    needs: starts-on-a-mac
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      actions: write
      contents: write
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
      - run: tar -xzf dist.tar.gz
      - run: tools/github/release.py publish dist/dl/*
        env:
          GITHUB_TOKEN: ${{ github.token }}
          RELEASE_URL: ${{ vars.RELEASE_URL }}
