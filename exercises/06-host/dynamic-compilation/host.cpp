#include "args.h"
#include "to_point_cloud.h"

bool toPointCloud(const FieldHandle& input, FieldHandle& output,
                  gpulab::ProgressReporter& reporter) {
    // TODO: deal with the special cases, name the two field types, and compile and run
    // ToPointCloudAlgoT for them (about 30 lines).
    reporter.error("It is not written yet.");
    return false;
}
