#!/usr/bin/env bash
# Gradescope runs this once, to build the image. It fails there rather than on a student.
set -euo pipefail
package=$(cd "$(dirname "$0")" && pwd)
root=$(dirname "$package")
kit=${GPULAB_KIT:-$root/gpulab}

bash "$package/install.sh" "$kit"
GPULAB_CACHE=$root/cache bash "$package/grade.sh" "$kit" "$package/course" --self-test
echo "The self-test has passed."
