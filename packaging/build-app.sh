#!/usr/bin/env bash
# Build dist/lean-task-studio-VERSION-linux-ARCH.tar.gz, which holds its own Python, beside the wheel and the sdist.
set -euo pipefail
source "$(dirname "${BASH_SOURCE[0]}")/environment.sh"
prepare build
cd "$root"
"$venv/bin/python" -m build --outdir dist >&2
version=$("$venv/bin/python" -c 'import studio; print(studio.__version__)')
name=lean-task-studio-$version-linux-$(uname -m)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
app=$scratch/$name

"$venv/bin/python" -P studio/lean/conda_install.py 'python=3.12' "$app/python" "$scratch/downloads" conda-forge >/dev/null
"$venv/bin/python" -m pip --python "$app/python/bin/python3" install --quiet -c packaging/constraints.txt \
  "dist/lean_task_studio-$version-py3-none-any.whl[cluster,mcp]"
rm -rf "$app"/python/{include,conda-meta,man,share/{doc,man,info}}
cp LICENSE "$app"
cat >"$app/studio" <<'LAUNCHER'
#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
# OpenSSL would look for certificates where the build was made.
if [ -z "${SSL_CERT_FILE:-}" ]; then
  SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt
  [ -f "$SSL_CERT_FILE" ] || SSL_CERT_FILE=$here/python/ssl/cacert.pem
  export SSL_CERT_FILE
fi
exec "$here/python/bin/python3" -I -m studio.cli "$@"
LAUNCHER
chmod +x "$app/studio"
tar -C "$scratch" --owner=0 --group=0 -czf "dist/$name.tar.gz" "$name"
echo "dist/$name.tar.gz"
