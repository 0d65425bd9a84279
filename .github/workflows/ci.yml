name: CI

on: [push, pull_request]

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The verdicts of the linters vary with their versions, and the cross builds need Debian.
    container: debian:12
    timeout-minutes: 90
    steps:
      # Without git, the checkout would be a plain archive, and the installation test clones it.
      - run: apt-get update && apt-get install --yes --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # The workspace belongs to the runner's user, and the container's is root.
      - run: chown -R root .
      - run: .ci/run
