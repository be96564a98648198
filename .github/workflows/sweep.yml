# Takes the open result issues into results/, deploys the site, and answers them (docs/first-hour.md).
# Nothing of an issue is named here: the script reads them all from the API, as data.
name: Sweep

on:
  issues:
    types: [opened, edited, reopened]
  push:
    branches: [main]
    paths: ["results/**"]
  workflow_dispatch:
  # No schedule: GitHub disables a whole workflow that has one, in a fork and after 60 quiet days.

permissions:
  contents: write
  issues: write
  pages: write
  id-token: write

# GitHub keeps only one waiting run of a group. That is enough, as each sweep takes every issue.
concurrency:
  group: sweep
  cancel-in-progress: false

jobs:
  sweep:
    if: vars.RELEASE_URL == ''
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 45
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - run: apt-get update -qq && apt-get install -y -qq git ca-certificates make python3
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }} # as it is now, and not as it was when this run began to wait
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: tools/setup.sh build && make -j4 build/bin/anefleet-aggregator
      - run: tools/github/sweep.py collect build/sweep
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - uses: actions/upload-pages-artifact@v5
        with:
          name: site-${{ github.run_attempt }}
          path: build/sweep/site
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: site-${{ github.run_attempt }}
      - run: tools/github/sweep.py answer build/sweep
        env:
          GITHUB_TOKEN: ${{ github.token }}
