name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  without-r:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: bash .ci/run

  with-r:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: docker build --tag synthparity .
      - name: The whole suite, with live R
        run: docker run --rm --network none synthparity pytest -n auto /opt/synthparity
      - name: Live R still makes the recorded outputs
        run: docker run --rm --network none synthparity synthparity drift
