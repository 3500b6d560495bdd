#!/usr/bin/env bash
# Puts other plugins and older pytests in .cache/neighbours. In the venv they would change every test run.
# Usage: install.sh PYTHON, the interpreter that will run the tests.
set -euo pipefail
python=${1:?name the Python that runs the tests}
root=$(dirname "${BASH_SOURCE[0]}")/../../.cache/neighbours

# fetch FOLDER PACKAGE...
fetch() {
    local folder=$root/$1
    shift
    [[ -f $folder/installed.txt && $(<"$folder/installed.txt") == "$*" ]] && return
    rm -rf "$folder"
    "$python" -m pip install -q --no-deps --target "$folder" "$@"
    echo "$*" >"$folder/installed.txt"
}

fetch plugins pytest-cov coverage pytest-randomly pytest-timeout
fetch pytest-8.0 'pytest==8.0.0'
fetch pytest-8 'pytest>=8,<9'
