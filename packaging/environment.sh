# Sourced by the other scripts. `prepare EXTRAS` makes sure that $venv holds the studio with those extras.
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${STUDIO_VENV:-$root/.venv}

find_python() {
  local candidate
  for candidate in ${PYTHON:-} python3 python3.14 python3.13 python3.12 python3.11 python; do
    if "$candidate" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
      echo "$candidate"
      return
    fi
  done
  echo "Python 3.11 or newer is needed. Install it, or name it in PYTHON." >&2
  return 2
}

make_venv() {
  local python
  python=$(find_python) || return 2
  rm -f "$venv"/.ready-*
  "$python" -m venv "$venv" && return
  # Debian ships the part of venv that brings pip as a package of its own.
  local package
  package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
  if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
    apt-get update && apt-get install -y "$package" && "$python" -m venv "$venv" && return
  fi
  echo "Python cannot make a virtual environment. On Debian or Ubuntu, run: sudo apt-get install $package" >&2
  return 2
}

prepare() {
  local extras=$1 wanted stamp
  # The stamp is written last, so an interrupted install is simply done again.
  wanted=$({ echo "$root"; cat "$root/pyproject.toml" "$root/packaging/constraints.txt"; } | cksum)
  stamp=$venv/.ready-$extras
  if [ "$(cat "$stamp" 2>/dev/null)" = "$wanted" ] && "$venv/bin/python" -c '' 2>/dev/null; then
    return
  fi
  echo "Installing the studio's libraries into $venv" >&2
  {
    "$venv/bin/python" -m pip --version >/dev/null 2>&1 || make_venv || exit 2
    (cd "$root" && "$venv/bin/python" -m pip install --quiet -c packaging/constraints.txt -e ".${extras:+[$extras]}") || exit 2
    # Where Python is told to write no bytecode, as in many containers, every start would compile the studio again.
    "$venv/bin/python" -m compileall -q "$root/studio" || true
    "$venv/bin/python" -P -m studio.operations.setup.system_libraries
  } >&2 </dev/null
  # What was installed serves for each of these extras alone too.
  local extra
  for extra in "" ${extras//,/ } "$extras"; do
    echo "$wanted" >"$venv/.ready-$extra"
  done
}
