#!/usr/bin/env bash
# Usage: install.sh KIT. Installs the packages that the kit needs, and builds it in the folder KIT,
# unless one is there already.
set -euo pipefail
[[ -x $1/bin/gpulab ]] && exit
umask 022
export GPULAB_BUILD=$1
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/kit/tools/setup.sh"

install_kit_packages @RANKS@
build_kit gpulab
