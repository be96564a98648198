name: Linux

# A change to results/ alone is for the Results workflow, and leaves the table to the sweep.
on:
  push:
    branches: [main]
    paths-ignore: ["results/**"]
  pull_request:
    paths-ignore: ["results/**"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    container:
      image: debian:12
      options: --init
    timeout-minutes: 45
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0 # the tests build release 0.1.0 from the history
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - name: Install micromamba, which fetches zig and actionlint
        uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - run: bash .ci/run
