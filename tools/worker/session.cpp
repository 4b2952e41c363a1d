#include "worker/session.h"

#include "worker/trace.h"

#include <gpulab/base/errors.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <filesystem>

namespace gpulab::worker {
namespace {

cl::Device openDevice(const protocol::Setup& setup) {
    Trace& trace = Trace::instance();
    trace.setup = setup;
    if (!setup.pluginFile.empty()) {
        void* plugin = dlopen(setup.pluginFile.c_str(), RTLD_NOW);
        void* link = plugin != nullptr ? dlsym(plugin, simulatorLinkSymbol) : nullptr;
        if (link == nullptr) {
            throw MachineError(fmt::format("its plugin does not load ({})", dlerror()));
        }
        trace.simulator = reinterpret_cast<SimulatorLink* (*)()>(link)();
    }
    return detail::defaultDevice();
}

/// Adds the time that `work` takes to `seconds`.
void addTime(double& seconds, const auto& work) {
    jc::Timer timer;
    timer.start();
    work();
    seconds += std::chrono::duration<double>(timer.elapsed()).count();
}

} // namespace

Session::Session(detail::Solve solve, const protocol::Setup& setup,
                 std::function<void(const protocol::Fault&)> onFault)
    : solve_(solve), resources_(openDevice(setup)), memory_(resources_, setup.pluginFile.empty()) {
    if (!setup.warmUpSource.empty()) {
        Trace::instance()
            .setup.kernelFiles.clear(); // They must stay unopened until the first case.
        cl::Program(resources_.context(), setup.warmUpSource).build();
        Trace::instance().setup = setup;
    }
    Trace::instance().onFault = std::move(onFault);
}

void Session::load(const protocol::Load& load,
                   const std::function<std::span<const std::byte>(std::size_t)>& inputAt) {
    load_ = load;
    report_ = {};
    if (!load.options.keepMemory) {
        resources_.releaseUnusedMemory();
    }
    memory_.prepare(load);
    for (std::size_t i = 0; i < load.arrays.size(); ++i) {
        if (load.arrays[i].role != detail::Role::Output) {
            const auto data = inputAt(i);
            addTime(report_.times.staging, [&] { memory_.upload(i, data); });
        }
    }
    SimulatorLink* simulator = Trace::instance().simulator;
    if (simulator != nullptr) {
        simulator->setPoisoning(true);
    }
    memory_.poisonOutputs();
    if (simulator != nullptr) {
        simulator->setPoisoning(false);
    }
    resources_.queue().finish();
}

void Session::run() {
    Trace::instance().beginCase(load_.options);
    const auto explain = [&](const Finding& finding) {
        Trace::instance().fail(CL_INVALID_OPERATION, finding);
        report_.exception = finding.message;
        report_.explained = true;
    };
    try {
        solve_(resources_, memory_);
    } catch (const detail::ArgumentMismatch& mismatch) {
        report_.argumentError = mismatch.message();
    } catch (const LaunchError& error) {
        explain({.kind = FindingKind::BadLaunch,
                 .message = error.rule(),
                 .places = {{std::filesystem::path(error.where().file_name()).filename(),
                             static_cast<int>(error.where().line())}},
                 .advice = "The checked launch stopped this before the kernel ran."});
    } catch (const CompileObjection& objection) {
        explain({.kind = FindingKind::CompileError,
                 .detail = std::string(objection.what()).substr(0, 1 << 16)});
    } catch (const Objection& objection) {
        explain({.kind = FindingKind::WrongResult,
                 .message = objection.what(),
                 .advice = "The lab sheet has the exact contract."});
    } catch (const cl::Error& error) {
        report_.exception =
            fmt::format("{} ({}, {})", error.what(), jc::readableStatus(error.err()), error.err());
        report_.explained = true;
    } catch (const std::exception& error) {
        report_.exception = error.what();
    } catch (...) {
        report_.exception = "something that is not a std::exception";
    }
    Trace::instance().endCase();
}

protocol::Report Session::report() {
    Trace::instance().fillIn(report_);
    memory_.unmapAll();
    for (std::size_t i = 0; i < load_.arrays.size(); ++i) {
        report_.arrays.push_back(memory_.inspect(i));
        if (load_.arrays[i].role == detail::Role::Output) {
            addTime(report_.times.staging, [&] { memory_.download(i); });
        }
    }
    return report_;
}

} // namespace gpulab::worker

gpulab::Aside::Aside() : wasRecording_(worker::Trace::instance().setRecording(false)) {}

gpulab::Aside::~Aside() {
    worker::Trace::instance().setRecording(wasRecording_);
    worker::Trace::instance().noteSetup(began_);
}

gpulab::DeviceTimes gpulab::deviceTimes() {
    DeviceTimes times;
    for (const protocol::Span& span : worker::Trace::instance().spans()) {
        (span.type == protocol::Span::Type::Kernel ? times.kernels : times.transfers)
            .push_back(1e-9 * static_cast<double>(span.end - span.start));
    }
    return times;
}
