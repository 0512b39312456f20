# Functions that install the programs that the test scripts need. Source this file.
# Each function does nothing if its program is already available.

tool_directory=${XDG_CACHE_HOME:-$HOME/.cache}/mcp-prompts/tools
export PATH=$PATH:/usr/sbin

exit_with_error() {
    echo "$*" >&2
    exit 1
}

# Usage: require_debian_program PROGRAM PACKAGE
require_debian_program() {
    command -v "$1" >/dev/null && return
    [[ $EUID == 0 ]] && command -v apt-get >/dev/null ||
        exit_with_error "$1 is not on PATH; install the package $2"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$2"
}

# Usage: install_conda_package NAME VERSION
# Installs the package from conda-forge under `tool_directory`, and adds it to PATH.
install_conda_package() {
    local prefix=$tool_directory/$1-$2
    if [[ ! -d $prefix/bin ]]; then
        command -v micromamba >/dev/null ||
            exit_with_error "$1 $2 is not on PATH; install it, or install micromamba"
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$1=$2"
    fi
    export PATH=$prefix/bin:$PATH
}

require_node() {
    command -v node >/dev/null && node --eval 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' && return
    install_conda_package nodejs 26
}

# Usage: require_python_tools REQUIREMENTS_FILE
# Installs the packages in a virtual environment, and sets `python_tools` to its bin directory.
require_python_tools() {
    local environment=$tool_directory/python
    if ! cmp -s "$1" "$environment/requirements.txt"; then
        python3 -m venv --clear "$environment"
        "$environment/bin/pip" install --quiet --disable-pip-version-check --requirement "$1"
        cp "$1" "$environment/requirements.txt"
    fi
    python_tools=$environment/bin
}

get_target_directory() {
    cargo metadata --format-version 1 --no-deps |
        node --print 'JSON.parse(fs.readFileSync(0)).target_directory'
}
