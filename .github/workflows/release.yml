# A tag such as v0.1.0 makes a draft release. Set the repository variable RELEASE_URL first, and the
# secret RELEASE_KEY if the checksums are to be signed.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  dist:
    uses: ./.github/workflows/dist.yml
    with:
      url: ${{ vars.RELEASE_URL }}
      test: true
    secrets:
      key: ${{ secrets.RELEASE_KEY }}

  publish:
    needs: dist
    runs-on: macos-15
    timeout-minutes: 15
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: dist
      - name: Check that a Mac runs it, and that its version is the tag's
        run: |
          tar -xzf dist.tar.gz
          tools/release/check-doctor.sh dist/dl/anefleet-agent-macos-arm64 doctor.json
          test "v$(jq -r .version dist/dl/manifest.json)" = "$GITHUB_REF_NAME"
      - name: Make the draft
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" --draft --generate-notes dist.tar.gz dist/dl/*
