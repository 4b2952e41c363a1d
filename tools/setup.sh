# shellcheck shell=bash
# The set-up that the scripts in this folder share. Source it; it goes to the
# repository's root and builds in $GPULAB_BUILD, by default build/.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
build=${GPULAB_BUILD:-build}
llvm_version=${GPULAB_LLVM:-} # The engine's. If it is empty, install_kit_packages chooses one.

kit_packages=(
    g++ cmake ninja-build binutils
    ocl-icd-opencl-dev opencl-clhpp-headers pocl-opencl-icd
    bubblewrap
    libarchive-dev libkainjow-mustache-dev libpugixml-dev libseccomp-dev nettle-dev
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

# The versions of LLVM that the engine builds with. It is tested with the first three.
llvm_versions=(19 15 22 18 20 21 17 16)

# Prints the version of the libclc that is installed, if one is.
installed_libclc() {
    dpkg-query -W -f '${db:Status-Status} ${Package}\n' 'libclc-*' 2>/dev/null |
        sed -n 's/^installed libclc-\([0-9]\+\)$/\1/p' || true
}

# Prints a version of LLVM for which all that the engine needs is installed, if there is one.
installed_llvm() {
    local version libclc
    libclc=$(installed_libclc)
    for version in "${llvm_versions[@]}"; do
        if ((${libclc:-99} <= version)) && is_installed "clang-$version" &&
            is_installed "llvm-$version-dev"; then
            echo "$version"
            return
        fi
    done
}

# Usage: offered_llvm [APT OPTION]... Prints the version of LLVM to install. PoCL's saves a download.
# shellcheck disable=SC2120
offered_llvm() {
    local version libclc library pocl
    libclc=$(installed_libclc)
    library=$(apt-cache "$@" depends pocl-opencl-icd | grep -om1 'libpocl[0-9][a-z0-9]*') || true
    pocl=$(apt-cache "$@" depends "$library" 2>/dev/null | grep -om1 'libllvm[0-9]\+') || true
    pocl=${pocl#libllvm}
    [[ " ${llvm_versions[*]:0:3} " == *" $pocl "* ]] || pocl=
    for version in $pocl "${llvm_versions[@]}"; do
        if ((${libclc:-0} <= version)) &&
            [[ -n $(apt-cache "$@" madison "llvm-$version-dev" 2>/dev/null) ]]; then
            echo "$version"
            return
        fi
    done
    echo "The engine needs LLVM 15 or later, and no older than the libclc that is installed." \
        "This system offers none. docs/setup.md lists the systems that do." >&2
    return 3
}

# Usage: engine_packages VERSION. The packages of libclc exclude one another, and Mesa's driver
# depends on one, so one that is there already stays. An LLVM can read an older libclc.
engine_packages() {
    printf '%s\n' "clang-$1" "llvm-$1-dev"
    [[ -n $(installed_libclc) ]] || echo "libclc-$1"
}

# Usage: install_kit_packages [no]. With `no`, it leaves out MPI and Kokkos.
# shellcheck disable=SC2120
install_kit_packages() {
    local packages=("${kit_packages[@]}") engine=(clang llvm-dev libclc)
    [[ -z ${GPULAB_NO_INSTALL:-} ]] || return 0
    [[ ${1:-} == no ]] || packages+=("${rank_packages[@]}")
    if command -v apt-get >/dev/null; then
        [[ -n $llvm_version ]] || llvm_version=$(installed_llvm)
        [[ -n $llvm_version ]] || { need_lists && llvm_version=$(offered_llvm); }
        mapfile -t engine < <(engine_packages "$llvm_version")
    fi
    install_packages "${packages[@]}" "${engine[@]}"
}

# For `gpulab docs`. Older systems do not offer the theme.
install_site_packages() {
    if apt-cache show doxygen-awesome-css &>/dev/null; then
        install_packages doxygen doxygen-awesome-css cmark-gfm libjs-katex
    fi
}

# Usage: build_kit TARGET [CMAKE OPTION]...
build_kit() {
    local target=$1 generator=() llvm=() log
    shift
    # CMake would take the oldest LLVM that it finds, which may be too old for the libclc.
    if [[ -n $llvm_version ]] && ! grep -qs '^GPULAB_ENGINE_LLVM_CONFIG' "$build/CMakeCache.txt"; then
        llvm=("-DGPULAB_ENGINE_LLVM_CONFIG:FILEPATH=$(command -v "llvm-config-$llvm_version")")
    fi
    [[ -e $build/CMakeCache.txt ]] || ! command -v ninja >/dev/null || generator=(-G Ninja)
    if ! log=$(cmake -S . -B "$build" "${generator[@]}" "${llvm[@]}" "$@" 2>&1); then
        echo "$log" >&2
        exit 3
    fi
    # A compiler takes up to 1 GB, and a container may have many cores and little memory.
    local jobs
    jobs=$(awk -v cores="$(nproc)" '/MemAvailable/ {
        n = int($2 / 1e6); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo)
    cmake --build "$build" --target "$target" --parallel "$jobs"
}
