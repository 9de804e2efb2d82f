name: checks

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      full:
        description: Add the slow checks
        type: boolean
        default: true

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-latest
    # The checks install Debian 12's packages, as root.
    container: rust:1.95-bookworm
    timeout-minutes: 120
    env:
      VELO_SHARED: /shared
    steps:
      - uses: actions/checkout@v4
        with:
          # The full checks compare with the released commit.
          fetch-depth: 0
      - name: Fetch the peers' vectors, which are not in this repository
        if: vars.VELO_SHARED_URL != ''
        env:
          ARCHIVE: ${{ vars.VELO_SHARED_URL }}
        run: |
          curl --fail --silent --show-error --location --output /tmp/shared.tar.gz "$ARCHIVE"
          mkdir "$VELO_SHARED"
          tar -xzf /tmp/shared.tar.gz -C "$VELO_SHARED" --strip-components 1
      - name: Skip the tests that read the peers' vectors
        if: vars.VELO_SHARED_URL == ''
        run: |
          echo "::warning::The tests that read the peers' vectors are SKIPPED, because the variable VELO_SHARED_URL is not set. See CONTRIBUTING.md."
          echo VELO_SHARED_OPTIONAL=1 >>"$GITHUB_ENV"
      - name: Install micromamba, for the newer versions of OpenSSL
        if: inputs.full
        uses: mamba-org/setup-micromamba@v2
      - run: git config --global --add safe.directory '*'
      - run: .ci/run ${{ inputs.full && 'full' || '' }}
