// A worker's side of the conversation with the judge, whatever the language.
#pragma once

#include "worker/case_arrays.h"

#include <memory>

namespace gpulab::worker {

/// Runs the student's solve() on one case after another.
class CaseRunner {
public:
    virtual ~CaseRunner() = default;

    virtual DeviceFacts device() const = 0;
    virtual CaseArrays& arrays() = 0;

    /// @throws MachineError if the device cannot hold the case.
    virtual void load(const protocol::Load& load, const CaseArrays::InputSource& input) = 0;

    /// Calls solve() and waits for all that it enqueued.
    virtual void run() = 0;

    virtual protocol::Report report() = 0;
};

using FaultListener = std::function<void(const protocol::Fault&)>;

/// Opens the device. Failed calls go to the listener as they happen. The page may be null.
/// @throws UsageError, MachineError
using OpenDevice = std::function<std::unique_ptr<CaseRunner>(const protocol::Setup&,
                                                             protocol::StatusPage*, FaultListener)>;

/// Ends the process when the judge goes.
[[noreturn]] void serve(const OpenDevice& open);

} // namespace gpulab::worker
