#!/usr/bin/env bash
# Set up what is missing, then run `studio` with these arguments. Without any, it opens the bundled example.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
extras=""
for word in "$@"; do
  [[ $word == -* ]] && continue
  [ "$word" = mcp ] && extras=mcp
  break
done
prepare "$extras"
exec "$venv/bin/python" -P -m studio.cli "$@"
