# Hosted runners are virtual machines with no Neural Engine. They do have Apple's dyld, signature
# checks, Objective-C classes, IOSurface and Core ML, none of which a test on Linux
# can vouch for.
name: macOS

on:
  push:
    branches: [main]
    paths-ignore: ["results/**"]
  pull_request:
    paths-ignore: ["results/**"]

permissions:
  contents: read

jobs:
  dist:
    uses: ./.github/workflows/dist.yml

  macos:
    needs: dist
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, macos-26]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          name: dist
          path: build/artifact
      - run: |
          mkdir build/dependencies build/doctor
          tar -xzf build/artifact/dist.tar.gz -C build/artifact
          tar -xzf build/artifact/dependencies.tar.gz -C build/dependencies

      - name: Run the cross-built agent's doctor, which checks our packages with Core ML
        run: |
          agent=build/artifact/dist/dl/anefleet-agent-macos-arm64
          codesign --verify --verbose "$agent"
          tools/release/check-doctor.sh "$agent" build/doctor/cross-built.json

      - name: Build a release with the system compiler, and run its doctor
        if: ${{ !cancelled() }}
        run: |
          tools/setup.sh release
          make release DEPS=build/dependencies
          tools/release/check-doctor.sh dist/dl/anefleet-agent-macos-arm64 build/doctor/native.json

      - name: Build and install both programs
        if: ${{ !cancelled() }}
        run: |
          tools/setup.sh build
          make -j3 install PREFIX="$RUNNER_TEMP/prefix"
          "$RUNNER_TEMP/prefix/bin/anefleet-aggregator" table results

      - name: Run the tests that need no virtual Mac
        if: ${{ !cancelled() }}
        run: make test

      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: doctor-${{ matrix.runner }}
          path: build/doctor
