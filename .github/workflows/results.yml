name: Results

on:
  pull_request:
    paths: ["results/**"]

permissions:
  contents: read

jobs:
  verify:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates make
      # This checks out the merge, whose first parent is the branch that it goes into.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: tools/setup.sh build && make -j4
      - name: Verify the bundles that this pull request adds or changes
        run: |
          git diff -z --name-only --no-renames --diff-filter=d HEAD^ HEAD -- 'results/*.zst' |
            xargs -0 --no-run-if-empty build/bin/anefleet-aggregator verify
      - name: Check that the table matches its inputs
        run: make table-check
