# Builds dist/ and the dependencies' sources as artifacts, for the macOS and release workflows.
name: Build dist

on:
  workflow_call:
    inputs:
      url:
        description: Where the release will be served
        type: string
        default: ""
      server:
        description: The aggregator that its agents upload to
        type: string
        default: ""
      repository:
        description: The repository that takes results if there is no server
        type: string
        default: ""
      test:
        description: Run make test-release first
        type: boolean
        default: false
    secrets:
      key:
        description: A private SSH key that signs the checksums
        required: false

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install micromamba, which fetches zig
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - if: inputs.test
        run: make test-release
      - run: tools/setup.sh build release
      - name: make release
        env:
          RELEASE_URL: ${{ inputs.url }}
          RELEASE_SERVER: ${{ inputs.server }}
          RELEASE_REPOSITORY: ${{ inputs.repository }}
          RELEASE_KEY: ${{ secrets.key }}
        run: tools/github/build-release.sh
      # An artifact loses its files' modes, and a tar file keeps them.
      - run: |
          tar -czf dist.tar.gz dist
          tar -czf dependencies.tar.gz -C "$(tools/release/sources.sh)" .
      - uses: actions/upload-artifact@v7
        with:
          name: dist
          path: |
            dist.tar.gz
            dependencies.tar.gz
