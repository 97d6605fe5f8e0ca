#!/usr/bin/env bash
# Set up what is missing, Lean included, then run pytest with these arguments.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
prepare test
"$venv/bin/python" -P -m studio.cli doctor --install >&2
cd "$root"
exec "$venv/bin/python" -m pytest -n auto --maxprocesses 4 --dist loadgroup "$@"
