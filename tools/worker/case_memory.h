// A case's arrays as OpenCL buffers.
#pragma once

#include "protocol/driver_hooks.h"
#include "worker/case_arrays.h"

#include <gpulab/exercise.h>

namespace gpulab::worker {

class CaseMemory final : public CaseArrays, public detail::ArgumentSource {
public:
    CaseMemory(const Resources& resources, bool guarded)
        : CaseArrays(guarded), resources_(resources) {}

    void markOutputs(const protocol::DriverHooks& driver);

    double scalar(const char* name, detail::ElementType type) const override;
    const cl::Buffer& array(const char* name, detail::ElementType type,
                            std::size_t& count) const override;

    std::span<std::byte> hostArray(const char* name, detail::ElementType type) const override;

    /// Ends the mappings that hostArray() made.
    void unmapAll();

    /// Drops them and all the buffers, which saves writing their data back.
    void discard();

private:
    struct Buffers { // NOLINT(bugprone-exception-escape): the bindings' move
        cl::Buffer whole, inner;
    };

    void allocate(std::size_t index, std::size_t bytes, std::size_t guardBytes) override;
    void write(std::size_t index, std::size_t offset, std::span<const std::byte> data) override;
    void read(std::size_t index, std::size_t offset, std::span<std::byte> data) override;

    const Resources& resources_;
    std::vector<Buffers> buffers_;
    mutable std::vector<std::pair<cl::Buffer, void*>> mappings_;
};

} // namespace gpulab::worker
