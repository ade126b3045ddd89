name: test

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  schedule:
    - cron: '17 3 * * *'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    env:
      TARGET: ${{ (github.event_name == 'schedule' || github.ref_type == 'tag') && 'test-all' || 'test' }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # stage 0 is built from an earlier commit
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - run: .ci/run "$TARGET"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: results
          path: |
            out/ci.log
            out/test/*.json
            out/test/bin/fuzz/*.test.*
