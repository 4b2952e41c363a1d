// Runs the student's solve() with OpenCL.
#pragma once

#include "worker/case_memory.h"
#include "worker/serve.h"

namespace gpulab::worker {

class Session final : public CaseRunner {
public:
    /// Opens the device. Failed calls go to `onFault` as they happen.
    Session(detail::Solve solve, const protocol::Setup& setup, FaultListener onFault);

    DeviceFacts device() const override;
    CaseArrays& arrays() override { return memory_; }
    void load(const protocol::Load& load, const CaseArrays::InputSource& input) override;
    void run() override;
    protocol::Report report() override;

private:
    detail::Solve solve_;
    Resources resources_;
    CaseMemory memory_;
    protocol::Load load_;
    protocol::Report report_;
};

} // namespace gpulab::worker
