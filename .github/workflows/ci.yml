name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

jobs:
  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.15"}
      - run: make lint
      - run: .venv/bin/python .ci/wheels.py

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v7
        with: {persist-credentials: false}
      - uses: actions/setup-python@v7
        with: {python-version: "3.15"}
      - uses: actions/setup-node@v7
        with: {node-version: 26, package-manager-cache: false}
      - name: Allow the sandboxes
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap socat
          sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install clivet and the pinned CLIs
        id: install
        run: |
          python -m pip install -r requirements-dev.txt -e .
          clivet install
      - name: Run the tests
        run: python -m pytest -n auto
      - name: Run the catalogue with the scripted model
        if: ${{ !cancelled() && steps.install.outcome == 'success' }}
        run: clivet run --evidence evidence
      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: evidence-${{ matrix.os }}
          path: evidence
          if-no-files-found: ignore
