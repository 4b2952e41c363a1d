# shellcheck shell=bash
# The set-up that the scripts in this folder share. Source it; it goes to the
# repository's root and builds in $GPULAB_BUILD, by default build/.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${GPULAB_BUILD:-build}

kit_packages=(
    g++ cmake ninja-build binutils
    ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
    bubblewrap libarchive-dev libkainjow-mustache-dev libpugixml-dev libseccomp-dev nettle-dev
    libcctz-dev libicu-dev libyaml-cpp-dev tzdata
    libcli11-dev libfmt-dev libtoml11-dev libxxhash-dev nlohmann-json3-dev
    gnuplot-nox libgnuplot-iostream-dev fonts-dejavu-core
)
rank_packages=(libopenmpi-dev openmpi-bin libtrilinos-kokkos-dev)

is_installed() {
    # Any of gnuplot's packages will do, and they exclude one another.
    [[ $1 == gnuplot-nox ]] && command -v gnuplot >/dev/null && return
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) =~ (^|$'\n')installed ]]
}

as_root() {
    if [[ $EUID == 0 ]]; then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        echo "That needs root, and there is no sudo. docs/setup.md says how to do without." >&2
        exit 3
    fi
}

update_lists() {
    [[ -n ${lists_are_fresh:-} ]] || as_root apt-get -qq update
    lists_are_fresh=1
}

# Installs those of the named packages that are missing.
install_packages() {
    local package missing=()
    [[ -z ${GPULAB_NO_INSTALL:-} ]] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here. If the build fails, install your system's equivalents of:"
        echo "  $*"
        return
    fi
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0
    echo "Installing: ${missing[*]}"
    update_lists
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# A container's image often comes with no package lists at all.
need_lists() {
    compgen -G '/var/lib/apt/lists/*Packages*' >/dev/null || update_lists
}

# Usage: oclgrind_packages [APT OPTION]... Prints nothing where the system does not offer Oclgrind.
# The plugin needs the headers of the LLVM that it was built with.
# shellcheck disable=SC2120
oclgrind_packages() {
    local library llvm
    library=$(apt-cache "$@" depends liboclgrind-dev 2>/dev/null |
        grep -o 'liboclgrind-[0-9.]\+' | head -1) || return 0
    llvm=$(apt-cache "$@" depends "$library" | grep -o 'libllvm[0-9]\+' | head -1)
    printf '%s\n' oclgrind liboclgrind-dev "llvm-${llvm#libllvm}-dev"
}

# Usage: install_kit_packages [no]. With `no`, it leaves out MPI and Kokkos.
# shellcheck disable=SC2120
install_kit_packages() {
    local packages=("${kit_packages[@]}") simulator=()
    [[ -z ${GPULAB_NO_INSTALL:-} ]] || return 0
    [[ ${1:-} == no ]] || packages+=("${rank_packages[@]}")
    if command -v apt-get >/dev/null; then
        is_installed liboclgrind-dev || need_lists
        mapfile -t simulator < <(oclgrind_packages)
    fi
    install_packages "${packages[@]}" "${simulator[@]}"
    ((${#simulator[@]} > 0)) || command -v oclgrind >/dev/null ||
        echo "No package of Oclgrind is offered here, so the safety and technique stages will not run."
}

# For `gpulab docs`. Older systems do not offer the theme.
install_site_packages() {
    if apt-cache show doxygen-awesome-css &>/dev/null; then
        install_packages doxygen doxygen-awesome-css cmark-gfm
    fi
}

# Usage: build_kit TARGET [CMAKE OPTION]...
build_kit() {
    local target=$1 generator=() log
    shift
    [[ -e $build/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
    if ! log=$(cmake -S . -B "$build" "${generator[@]}" "$@" 2>&1); then
        echo "$log" >&2
        exit 3
    fi
    # A compiler takes up to 1 GB, and a container may have many cores and little memory.
    local jobs
    jobs=$(awk -v cores="$(nproc)" '/MemAvailable/ {
        n = int($2 / 1e6); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo)
    cmake --build "$build" --target "$target" --parallel "$jobs"
}
