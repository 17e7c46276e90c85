name: Test and build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

env:
  ORT_DISABLE_TELEMETRY: "1"
  PYTHONUTF8: "1"

jobs:
  # Qt's wheels come without the text of their licence, and macOS and Windows have no copy.
  licences:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && python3 packaging/licence_texts.py build/licences
      - uses: actions/upload-artifact@v4
        with:
          name: licences
          path: build/licences
          retention-days: 1

  build:
    needs: licences
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - name: Check files out with the line ends that they have
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: packaging/constraints.txt
      - uses: actions/download-artifact@v4
        with:
          name: licences
          path: build/licences
      - name: Install Qt's libraries and the validators
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          python -c 'import runpy; print(*runpy.run_path("editor/netwright/ui/system.py")["missing_packages"](True))' |
            xargs sudo apt-get install --yes appstream desktop-file-utils fonts-dejavu-core shared-mime-info
        env:
          QT_QPA_PLATFORM: xcb # the bundle carries libraries for X11, so they must be here
      - name: Lint
        if: runner.os == 'Linux'
        run: python run.py lint
      - name: Test
        run: python run.py test
      - name: Install from a wheel and from git
        if: ${{ !cancelled() }}
        run: python packaging/check_installs.py
      - name: Build and try the bundle
        if: ${{ !cancelled() }}
        run: python packaging/build_bundle.py --licences build/licences
      - uses: actions/upload-artifact@v4
        with:
          name: netwright-${{ runner.os }}
          path: |
            dist/*.whl
            dist/*.tar.gz
            dist/*.zip
          if-no-files-found: error
