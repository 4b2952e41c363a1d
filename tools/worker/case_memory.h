// A case's arrays on the device, poisoned and between guard zones.
#pragma once

#include "protocol/driver_hooks.h"
#include "protocol/protocol.h"

#include <gpulab/exercise.h>

namespace gpulab::worker {

class CaseMemory final : public detail::ArgumentSource {
public:
    /// Without `guarded`, buffers have their exact size, so that the engine sees an overrun.
    CaseMemory(const Resources& resources, bool guarded)
        : resources_(resources), guarded_(guarded) {}

    /// Makes the buffers, or keeps those of the last case if they fit, and lays the guard zones.
    void prepare(const protocol::Load& load);
    void upload(std::size_t index, std::span<const std::byte> data);
    /// For an input that inspect() will not be asked about.
    void uploadPart(std::size_t index, std::size_t offset, std::span<const std::byte> data);
    void poisonOutputs();
    void markOutputs(const protocol::DriverHooks& driver);

    /// Looks at an array's guard zones, and says whether the judge needs to see the array.
    protocol::ArrayState inspect(std::size_t index);

    /// The result is valid until the next call.
    std::span<const std::byte> download(std::size_t index);

    /// The one piece of host memory that all transfers go through.
    std::span<std::byte> staging(std::size_t bytes);

    double scalar(const char* name, detail::ElementType type) const override;
    const cl::Buffer& array(const char* name, detail::ElementType type,
                            std::size_t& count) const override;

    std::span<std::byte> hostArray(const char* name, detail::ElementType type) const override;

    /// Ends the mappings that hostArray() made.
    void unmapAll();

    /// Drops them and all the buffers, which saves writing their data back.
    void discard();

private:
    struct Slot { // NOLINT(bugprone-exception-escape): the bindings' move
        detail::ArrayInfo info;
        cl::Buffer whole, inner;
        std::size_t guardBytes = 0;
        std::string hash;
    };

    void fill(const Slot& slot, std::size_t offset, std::size_t bytes, std::size_t poison);
    std::span<const std::byte> read(const Slot& slot, std::size_t offset, std::size_t bytes);

    const Resources& resources_;
    bool guarded_;
    std::vector<detail::Scalar> scalars_;
    std::vector<Slot> slots_;
    std::vector<std::byte> staging_;
    mutable std::vector<std::pair<cl::Buffer, void*>> mappings_;
};

} // namespace gpulab::worker
