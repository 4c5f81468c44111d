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
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "3.11"}
      - run: make lint
      - run: .venv/bin/python .ci/wheels.py

  test:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11"}
          - {os: macos-latest, python: "3.12"}
          - {os: windows-latest, python: "3.12"}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with: {persist-credentials: false}
      - uses: actions/setup-python@v6
        with: {python-version: "${{ matrix.python }}"}
      - uses: actions/setup-node@v5
        with: {node-version: 22, package-manager-cache: false}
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
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: evidence-${{ matrix.os }}
          path: evidence
          if-no-files-found: ignore
