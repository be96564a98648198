# Checks each file of a pull request's results/. The sweep regenerates the table after the merge.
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
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates make
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: tools/setup.sh build && make -j4 build/bin/anefleet-aggregator
      - run: build/bin/anefleet-aggregator refresh --fail-on-refusal results
