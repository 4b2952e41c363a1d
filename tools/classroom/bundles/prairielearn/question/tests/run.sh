#!/usr/bin/env bash
# PrairieLearn runs this for each submission, as /grade/tests/run.sh.
set -uo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
results=$root/results/results.json

# This stands until the real results replace it, in one step.
mkdir -p "$root/results"
chmod go= "$root/results"
echo '{"gradable": false, "format_errors": "The autograder did not finish. Tell your instructor."}' >"$results"

bash "$root/tests/grade.sh" "${GPULAB_KIT:-/opt/gpulab}" "$root/student" \
    --platform prairielearn --platform-out "$results"
exit 0
