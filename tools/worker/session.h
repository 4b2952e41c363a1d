// Runs the student's solve() on one case after another.
#pragma once

#include "worker/case_memory.h"

#include <functional>

namespace gpulab::worker {

class Session {
public:
    /// Opens the device. Failed calls go to `onFault` as they happen.
    Session(detail::Solve solve, const protocol::Setup& setup,
            std::function<void(const protocol::Fault&)> onFault);

    const Resources& resources() const { return resources_; }

    /// Gives some bytes of an input array. It is asked for all of them, in order.
    using InputSource = std::function<std::span<const std::byte>(
        std::size_t array, std::size_t offset, std::size_t bytes)>;

    void load(const protocol::Load& load, const InputSource& input);

    /// Calls solve() and waits for all that it enqueued.
    void run();

    protocol::Report report();
    std::span<const std::byte> download(std::size_t index) { return memory_.download(index); }

    /// Room for an input on its way to load().
    std::span<std::byte> staging(std::size_t bytes) { return memory_.staging(bytes); }

private:
    detail::Solve solve_;
    Resources resources_;
    CaseMemory memory_;
    protocol::Load load_;
    protocol::Report report_;
};

} // namespace gpulab::worker
