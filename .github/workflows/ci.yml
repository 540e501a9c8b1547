name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    # .ci/run installs Debian's packages, as root.
    container: debian:bookworm
    steps:
      - run: apt-get update -qq && apt-get install -y -qq ca-certificates curl bzip2 git python3
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: .ci/run
