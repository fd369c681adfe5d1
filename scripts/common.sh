# shellcheck shell=bash
# What the scripts share. Sourcing it moves to the top of the source tree.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit 1

as_root() {
    if [ "$(id -u)" -eq 0 ]; then "$@"; else sudo "$@"; fi
}

# Installs those of the named Debian packages that are missing, and says which. With ONLY_INSTALL set, the script
# ends there.
install_packages() {
    install_missing "$@"
    [ -z "${ONLY_INSTALL-}" ] || exit 0
}

install_missing() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian. Make sure that you have the equivalents of: $*"
        return
    fi
    local package missing=()
    for package in "$@"; do
        dpkg-query -W -f='${Architecture} ${Status}\n' "$package" 2>/dev/null |
            grep -Eq "^(all|$(architecture_of "$package")) install ok installed" || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    echo "Installing: ${missing[*]}"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}"
}

architecture_of() {
    if [[ $1 == *:* ]]; then echo "${1#*:}"; else dpkg --print-architecture; fi
}

# build FOLDER [CMake options]
build() {
    echo "Building in $1"
    cmake -S . -B "$@" -DCMAKE_RULE_MESSAGES=OFF --log-level=WARNING >/dev/null
    cmake --build "$1" --parallel "$(nproc)" >"$1/build.log" 2>&1 || {
        tail -n 60 "$1/build.log"
        return 1
    }
}

# run_ctest FOLDER [options of ctest]
run_ctest() { (cd "$1" && ctest --parallel "$(nproc)" --output-on-failure --no-tests=error "${@:2}"); }

# Puts conda-forge's GCC for glibc 2.28, the oldest that we support, and the libraries of the C tests into $old_tools.
# $old_cc is that compiler. Without micromamba, the script exits with 77.
install_old_toolchain() {
    command -v micromamba >/dev/null || {
        echo "Skipped: micromamba is not installed"
        exit 77
    }
    local platform=linux-aarch64
    [ "$(uname -m)" != x86_64 ] || platform=linux-64
    old_tools=$PWD/build-old-glibc/tools
    # shellcheck disable=SC2034 # for the scripts
    old_cc=$old_tools/bin/$(uname -m)-conda-linux-gnu-gcc
    if [ ! -e "$old_tools/ready" ]; then
        micromamba create --yes --quiet --prefix "$old_tools" --override-channels --channel conda-forge \
            "sysroot_$platform=2.28" "gcc_impl_$platform=12" cmocka openblas liblapacke "libblas=*=*openblas"
        touch "$old_tools/ready"
    fi
}
