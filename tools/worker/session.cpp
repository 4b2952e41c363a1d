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
    cl::Device device = detail::defaultDevice();
    if (setup.onEngine) {
        const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
        void* getter =
            clGetExtensionFunctionAddressForPlatform(platform(), protocol::DriverHooks::getter);
        if (getter == nullptr) {
            throw MachineError("the OpenCL loader gives another driver than the engine's");
        }
        trace.useEngineDriver(*reinterpret_cast<const protocol::DriverHooks* (*)()>(getter)());
    }
    return device;
}

} // namespace

Session::Session(detail::Solve solve, const protocol::Setup& setup, FaultListener onFault)
    : solve_(solve), resources_(openDevice(setup)), memory_(resources_, !setup.onEngine) {
    if (!setup.warmUpSource.empty()) {
        Trace::instance()
            .setup.kernelFiles.clear(); // They must stay unopened until the first case.
        cl::Program(resources_.context(), setup.warmUpSource).build();
        Trace::instance().setup = setup;
    }
    Trace::instance().onFault = std::move(onFault);
}

DeviceFacts Session::device() const {
    return detail::factsOf(resources_.device());
}

void Session::load(const protocol::Load& load, const CaseArrays::InputSource& input) {
    load_ = load;
    try {
        if (!load.options.keepMemory) {
            resources_.releaseUnusedMemory();
        }
        report_ = {.times = {.staging = memory_.load(load, input)}};
        if (const protocol::DriverHooks* driver = Trace::instance().engineDriver()) {
            memory_.markOutputs(*driver);
        }
        resources_.queue().finish();
    } catch (const cl::Error& error) {
        throw MachineError(fmt::format("{} gave {}. Choose another device with --device.",
                                       error.what(), jc::readableStatus(error.err())));
    }
}

void Session::run() {
    Trace::instance().beginCase();
    const auto explain = [&](const Finding& finding) {
        Trace::instance().refuse({CL_INVALID_OPERATION, finding});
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
    if (Trace::instance().setup.onEngine && !load_.options.discardOutputs) {
        memory_.unmapAll(); // The engine looks at the outputs before report() is called.
    }
}

protocol::Report Session::report() {
    Trace::instance().fillIn(report_);
    if (load_.options.discardOutputs) {
        memory_.discard();
        return report_;
    }
    memory_.unmapAll();
    memory_.inspect(report_);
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
