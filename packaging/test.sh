#!/usr/bin/env bash
# Set up what is missing, Lean included, then run pytest with these arguments.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
prepare test
"$venv/bin/python" -P -m studio.cli doctor --install >&2
cd "$root"
# One more than there are cores, since a test often waits for Lean to start.
cores=$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)
exec "$venv/bin/python" -m pytest -n "$((cores < 4 ? cores + 1 : 4))" --dist loadgroup "$@"
