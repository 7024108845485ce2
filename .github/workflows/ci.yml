name: ci

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    env:
      CCACHE_DIR: ${{ github.workspace }}/build/ccache
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      # Both caches go by contents, so that of any earlier run helps.
      - uses: actions/cache@v4
        with:
          path: |
            build/ccache
            build/tidy
          key: ci-${{ github.sha }}
          restore-keys: ci-
      - run: .ci/run
