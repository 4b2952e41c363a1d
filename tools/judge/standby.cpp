#include "judge/standby.h"

#include "backends/backend.h"

#include <gpulab/base/errors.h>

#include <poll.h>
#include <sys/inotify.h>

namespace gpulab {

Standby::Standby(const Kit& kit, const RunOptions& run, const Exercise& exercise,
                 Submission submission)
    : submission_(std::move(submission)) {
    const Backend& backend = backendOf(exercise);
    // A CUDA answer is one file, so each edit makes a new program.
    if (!backend.usesChosenDevice() || !submission_.problems.empty() ||
        exercise.language() == Language::Cuda) {
        return;
    }
    try {
        const Build& build = build_.emplace(kit, run, exercise, submission_, backend.recipe(run));
        // A global object of the student's may read a kernel as the program starts.
        opened_ = Descriptor(inotify_init1(IN_CLOEXEC));
        const auto watch = [&](const fs::path& folder) {
            return inotify_add_watch(opened_.get(), folder.c_str(), IN_OPEN) >= 0;
        };
        if (!build.compiled().product.empty() && watch(build.folder()) &&
            watch(build.folder() / "problem")) {
            WorkerOptions options = backend.workerOptions(kit, limitsOf(run, exercise.rubric));
            // The type's name keeps the source out of the driver's cache.
            options.setup.warmUpSource = readFile(kit.data("kernels") / "mark.cl") +
                                         "typedef int T" + contentHash(build.scratch().string()) +
                                         ";\n";
            worker_ = std::make_unique<WorkerProcess>(kit, run, build, options);
        }
        if (worker_ && worker_->device().kind != DeviceKind::Cpu) {
            worker_.reset(); // It would keep others from a GPU that they share.
        }
    } catch (const std::runtime_error&) {
        worker_.reset(); // The check itself will say what is wrong.
    }
}

std::unique_ptr<WorkerProcess> Standby::takeFor(const JudgeContext& context) {
    const Build& build = context.build;
    std::unique_ptr<WorkerProcess> worker = std::move(worker_);
    pollfd events{opened_.get(), POLLIN, 0};
    if (!worker || !build_ || !worker->alive() || worker->hasEnded() || poll(&events, 1, 0) != 0 ||
        build.compiled().product != build_->compiled().product) {
        return nullptr;
    }
    fs::copy(build.folder(), build_->folder(),
             fs::copy_options::recursive | fs::copy_options::overwrite_existing);
    worker->setStopToken(context.run.stop);
    return worker;
}

} // namespace gpulab
