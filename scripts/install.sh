# Sourced by demo and test: installs what is missing, and puts the virtual environment on PATH.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# install_system PACKAGE...: those of these Debian packages that are not there yet.
install_system() {
    local missing=() package sudo=()
    for package in "$@"; do
        if [[ $(dpkg-query -W -f='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            missing+=("$package")
        fi
    done
    ((${#missing[@]})) || return 0
    if ! command -v apt-get >/dev/null; then
        echo "ghostlap: this script needs Debian or Ubuntu; elsewhere, see docs/getting-started.md" >&2
        exit 1
    fi
    ((EUID == 0)) || sudo=(sudo)
    echo "Installing with apt-get: ${missing[*]}" >&2
    # One unreachable source should not stop the others from serving.
    "${sudo[@]}" apt-get update -qq >&2 || true
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >&2
}

# install_python [EXTRAS]: ghostlap, editable, in .venv. Again whenever setup.cfg or the path changes.
install_python() {
    local stamp
    stamp=$root/.venv/installed-$(cat "$root/setup.cfg" - <<<"$root ${1:-}" | sha256sum | cut -c1-16)
    if [[ ! -e $stamp ]]; then
        python3 -c 'import ensurepip' 2>/dev/null || install_system python3 python3-venv
        echo "Installing ghostlap and its Python libraries into $root/.venv" >&2
        python3 -m venv "$root/.venv"
        "$root/.venv/bin/python" -m pip install --quiet --disable-pip-version-check \
            --editable "$root${1:+[$1]}" >&2
        touch "$stamp"
    fi
    PATH=$root/.venv/bin:$PATH
}
