name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    env:
      PERDURE_NO_DOWNLOAD: "1"
    steps:
      - uses: actions/checkout@v4
        with:
          # The upgrade check builds the first release.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # The runner has PostgreSQL already.
      - name: Install Temporal and an S3 server
        run: |
          tools="$RUNNER_TEMP/tools"
          "$CONDA/bin/conda" create -y -q -p "$tools" --override-channels -c conda-forge temporalio-cli=1.7.0 seaweedfs
          echo "$tools/bin" >> "$GITHUB_PATH"
      - run: npm ci
      - run: npm run lint
      - run: npm run typecheck
      - run: node checks/samples.mjs
      - run: npm run test:all
      - run: node checks/package.mjs
      - run: node checks/upgrade.mjs
      - run: npm run chaos -- --short
