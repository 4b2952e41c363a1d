#include "args.h"
#include "to_point_cloud.h"

bool toPointCloud(const FieldHandle& input, FieldHandle& output,
                  gpulab::ProgressReporter& reporter) {
    if (!input) {
        reporter.error("There is no input field.");
        return false;
    }
    const FieldInformation source(*input);
    if (source.isNonLinear()) {
        reporter.error("A field with a non-linear basis cannot become a point cloud.");
        return false;
    }
    if (source.isPointCloud()) {
        output = input;
        return true;
    }

    FieldInformation destination = source;
    destination.makePointCloud();
    if (source.hasDataOnElements()) {
        reporter.remark("The data lies on the elements, so it is dropped.");
        destination.makeNoData();
    }

    gpulab::CompileInfo info{.name = "ToPointCloud",
                             .baseClass = "ToPointCloudAlgo",
                             .templateClass = "ToPointCloudAlgoT",
                             .includes = {"to_point_cloud.h"}};
    source.fillCompileInfo(info);
    destination.fillCompileInfo(info);
    std::shared_ptr<ToPointCloudAlgo> algo;
    if (!gpulab::compile(info, algo, reporter)) {
        return false;
    }
    output = algo->convert(*input);
    return true;
}
