# One seed must give one level on every system.
name: tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]  # x86, x86 and Arm.
        python: ["3.11", "3.13"]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # Tests skip without the programs that judge them, and the log of the tests lists each skip.
      - name: Install the judges for Linux
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends tiled graphviz neovim mosquitto fonts-dejavu-core
      - name: Install the judges for Node
        working-directory: tests/node
        run: npm install --no-package-lock --no-audit --no-fund --ignore-scripts
      - name: Install levelc
        id: install
        run: python -m pip install -e '.[dev]'

      - name: Pinned fingerprints
        run: python -m pytest tests/compile/test_determinism.py
      - name: The other tests
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: python -m pytest -n auto --dist worksteal -rfEs --ignore tests/compile/test_determinism.py
      - name: A bundle, with no Python on the path
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: python -m benchmarks.bundle
