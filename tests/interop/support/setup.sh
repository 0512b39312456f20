# Sourced by the scripts, from their folder. Each function does nothing if its work is already done.

source ../support/tools.sh

installed=$PWD/.installed
mkdir -p "$installed"

fail() {
    echo "$*" >&2
    exit 1
}

need_node_packages() {
    require_node
    if [[ ! -d node_modules ]] || ! cmp -s package.json "$installed/package.json"; then
        npm install --ignore-scripts --no-audit --no-fund --loglevel=error
        cp package.json "$installed/"
    fi
}

need_python_packages() {
    if ! cmp -s requirements.txt "$installed/requirements.txt"; then
        python3 -m venv --clear "$installed/python"
        "$installed/python/bin/pip" install --quiet --disable-pip-version-check --requirement requirements.txt
        cp requirements.txt "$installed/"
    fi
}

need_nginx() {
    export PATH=$PATH:/usr/sbin
    command -v nginx >/dev/null && return
    [[ $EUID == 0 ]] && command -v apt-get >/dev/null || fail "Install nginx."
    # Unpacked, not installed: installing would start a server on port 80.
    export PATH=$PATH:$installed/nginx/usr/sbin
    command -v nginx >/dev/null && return
    apt-get update -qq
    (cd "$installed" && apt-get download -qq nginx && dpkg-deb --extract nginx_*.deb nginx && rm nginx_*.deb)
    nginx -v
}

# Takes cargo's target options, and exports the folder that the programs are in.
need_programs() {
    cargo build --quiet --package mcp-prompts-workspace "$@"
    PROGRAMS=$(get_target_directory)/debug
    export PROGRAMS
}
