#include "backends/worker_process.h"

#include "backends/devices.h"
#include "protocol/load.h"

#include <gpulab/base/errors.h>

#include <fcntl.h>
#include <unistd.h>

namespace gpulab {
namespace {

using namespace protocol;

/// For starting a driver and moving data, which are not the student's time.
constexpr Seconds transferTimeout{120};

/// The judge keeps it open: the worker could put a link or a pipe in its place.
Descriptor newStatusFile(const fs::path& file) {
    writeFile(file, std::string(sizeof(StatusPage), '\0'));
    return Descriptor(open(file.c_str(), O_RDONLY | O_CLOEXEC));
}

Command commandFor(const Kit& kit, const RunOptions& run, const Build& build,
                   const WorkerOptions& options, const fs::path& statusFile) {
    Command command{.arguments = {build.program(options.setup.onEngine)},
                    .folder = build.folder(),
                    .environment = driverEnvironment(kit, run),
                    .limits = options.limits,
                    .stop = run.stop};
    command.environment[StatusPage::variable] = statusFile;
    if (options.wrap) {
        options.wrap(command, statusFile.parent_path());
    }
    if (build.sandbox().confines()) {
        // It may write where it runs, as in `check`, but another worker must not get what it wrote.
        command.folder = statusFile.parent_path() / "files";
        fs::copy(build.folder(), command.folder, fs::copy_options::recursive);
        // The kernel cache is this submission's own, and a worker on the engine has no part in it.
        Access access{
            {build.folder()}, {statusFile.parent_path(), command.folder}, options.loopback};
        if (options.onRealDevice) {
            access.writable.push_back(writableFolder(build.scratch() / "kernels"));
        }
        command.environment["POCL_CACHE_DIR"] = access.writable.back();
        command.environment["GPULAB_LAUNCHER"] = ""; // One such as srun would leave the sandbox.
        fs::permissions(statusFile, fs::perms{0666});
        build.sandbox().confine(command, access);
    }
    return command;
}

} // namespace

WorkerProcess::WorkerProcess(const Kit& kit, const RunOptions& run, const Build& build,
                             const WorkerOptions& options)
    : limits_(options.limits), grace_(options.grace), sandbox_(build.sandbox()),
      folder_(build.scratch()), status_(newStatusFile(folder_.path() / "status")),
      process_(commandFor(kit, run, build, options, folder_.path() / "status")) {
    Setup setup = options.setup;
    for (const auto& [name, text] : build.submission().files) {
        if (!name.ends_with(".cpp")) {
            setup.kernelFiles.push_back(name);
        }
    }

    Hello hello;
    try {
        process_.restartClock(std::max(limits_.time, Seconds(30)));
        send(process_, setup);
        hello = receive<Hello>(process_);
    } catch (const Closed&) {
        collectExit(false); // Most likely by one of the student's global objects.
    } catch (const wire::Malformed&) {
        collectExit(true);
    }
    if (exit_ && exit_->outcome.exitReason == ExitReason::Exited && exit_->outcome.code == 127) {
        throw MachineError("the program cannot start: " + exit_->outcome.output +
                           "Run `gpulab doctor`.");
    }
    if (hello.wrongUsage) {
        throw UsageError(hello.error);
    }
    if (!hello.error.empty()) {
        throw MachineError(hello.error);
    }
    device_ = hello.device;
    if (const auto& wanted = run.requiredDevice;
        wanted && !exit_ && options.onRealDevice &&
        (device_.name != wanted->name || device_.platform != wanted->platform)) {
        throw MachineError("confined code gets the device " + device_.name + ", and not " +
                           wanted->name +
                           ", which was chosen. List that driver's folders in "
                           "GPULAB_READABLE, or choose another with --device.");
    }
}

Run WorkerProcess::run(const Instance& instance, const Options& options, const CaseHooks& hooks) {
    Run run;
    try {
        if (!exit_) {
            exchange(instance, options, hooks, run);
        }
    } catch (const Closed&) {
        collectExit(false);
    } catch (const wire::Malformed&) {
        collectExit(true);
    }
    if (exit_) {
        return {.faults = std::move(run.faults), .exit = exit_, .output = exit_->outcome.output};
    }
    if (!run.report.argumentError.empty()) {
        throw UsageError(run.report.argumentError);
    }
    setupSeconds_ = std::max(setupSeconds_, run.report.times.setup);
    run.output = process_.takeOutput();
    return run;
}

void WorkerProcess::exchange(const Instance& instance, const Options& options,
                             const CaseHooks& hooks, Run& run) {
    process_.restartClock(transferTimeout);
    Load load = loadOf(instance, options);
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        if (instance.arrays()[i].blank) { // In a sampled case, the engine takes those for unknown.
            load.arrays[i].role = detail::Role::Output;
        }
    }
    const auto firstByte = std::chrono::steady_clock::now();
    send(process_, load);
    for (const JobArray& array : instance.arrays()) {
        if (!array.blank) {
            sendBytes(process_, array.data);
        }
    }
    if (const auto ready = receive<Signal>(process_); !ready.error.empty()) {
        throw MachineError("case " + instance.name() + " cannot be set up: " + ready.error);
    }

    if (hooks.beforeWork) {
        hooks.beforeWork();
    }
    process_.restartClock(limits_.time + grace_);
    const auto began = std::chrono::steady_clock::now();
    send(process_, Signal{});
    while (auto fault = receive<Progress>(process_).fault) {
        if (run.faults.size() < 16) {
            run.faults.push_back(std::move(*fault));
        }
    }
    run.wallSeconds = Seconds(std::chrono::steady_clock::now() - began).count();

    if (hooks.afterWork) {
        hooks.afterWork();
    }
    process_.restartClock(transferTimeout);
    if (hooks.afterWork) {
        send(process_, Signal{});
    }
    run.report = receive<Report>(process_);
    if (options.discardOutputs) {
        return;
    }
    if (run.report.arrays.size() != load.arrays.size()) {
        throw wire::Malformed();
    }
    run.arrays.resize(load.arrays.size());
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        if (run.report.arrays[i].sent) {
            run.arrays[i].resize(load.arrays[i].bytes());
            receiveBytes(process_, run.arrays[i]);
        } else if (load.arrays[i].role == detail::Role::Output) {
            throw wire::Malformed();
        }
    }
    run.roundTripSeconds = Seconds(std::chrono::steady_clock::now() - firstByte).count();
}

void WorkerProcess::collectExit(bool garbled) {
    process_.restartClock(Seconds(2)); // It may have closed its channel and carried on.
    WorkerExit exit{.outcome = sandbox_.unwrap(process_.finish()), .garbled = garbled};
    StatusPage page{};
    [[maybe_unused]] const auto got = pread(status_.get(), &page, sizeof page, 0);
    exit.kernel.assign(page.kernel, strnlen(page.kernel, sizeof page.kernel));
    exit.building = page.building != 0;
    exit.onHostThread = page.crashedOnHostThread != 0;
    exit.stack.assign(std::begin(page.stack), std::end(page.stack));
    exit_ = std::move(exit);
}

Limits limitsOf(const RunOptions& run, const Rubric& rubric) {
    return {.time = Seconds(rubric.secondsPerCase * run.timeScale),
            .memoryBytes = rubric.memoryBytes};
}

} // namespace gpulab
