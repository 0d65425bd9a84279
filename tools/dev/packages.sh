# The Debian and Ubuntu packages that each part of the project needs. Read by ./dev.
# shellcheck shell=bash disable=SC2034

library_packages=(gcc libc6-dev meson ninja-build pkg-config libxxhash-dev)
command_packages=(libassimp-dev libcsv-dev libjansson-dev libpng-dev libpopt-dev)
bench_packages=(g++ libbenchmark-dev python3-numpy)
test_packages=("${library_packages[@]}" "${command_packages[@]}" g++ libcmocka-dev libqhull-dev spin
    strace patchelf python3-dask python3-distributed python3-mesonpy python3-numpy python3-pip
    python3-pytest python3-venv python3-wheel)
lint_packages=(clang-format clang-tidy flake8 git mypy shellcheck)

# Debian's packages are for Debian's Python, which need not be the first on PATH.
python=$(PATH=/usr/bin:$PATH command -v python3 || echo python3)

fail() {
    echo "$*" >&2
    exit 1
}

# need PACKAGE...: installs those that are missing, or names them all where there is no apt.
need() {
    if ! command -v apt-get >/dev/null; then
        echo "This needs your system's equivalents of these Debian packages: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -x installed \
            >/dev/null || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0

    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || fail "As root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    echo "Installing ${missing[*]}" >&2
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive
        apt-get -qq -o DPkg::Lock::Timeout=300)
    "${apt[@]}" update
    "${apt[@]}" install --yes --no-install-recommends "${missing[@]}" </dev/null
}

# Prints the prefix that holds Embree and Jolt, which Debian lacks, or nothing if they cannot be had.
find_peers() {
    local peers=${XDG_CACHE_HOME:-$HOME/.cache}/stillframe-peers
    if [ ! -e "$peers/include/embree4" ] && command -v micromamba >/dev/null; then
        micromamba create -y -p "$peers" -c conda-forge embree=4.4 jolt-physics=5.5 >&2
    fi
    if [ -e "$peers/include/embree4" ]; then
        echo "$peers"
    else
        echo "Going on without Embree and Jolt. With micromamba on PATH, this fetches them." >&2
    fi
}
