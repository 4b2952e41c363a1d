#!/usr/bin/env bash
# Usage: grade.sh KIT SUBMISSION [OPTION]... Grades with this package's course and seed.
set -euo pipefail
package=$(cd "$(dirname "$0")" && pwd)
kit=$1 submission=$2
shift 2

# Students' code runs as another user, or in a sandbox, and must not see the private cases.
chmod go= "$package" 2>/dev/null || true
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/state"
cp "$package/seed.json" "$work/state/"

"$kit/bin/gpulab" grade "$submission" --course "$package/course" --out "$work" --jobs 1 \
    @ARGUMENTS@ "$@"
