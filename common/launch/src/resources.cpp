#include <gpulab/resources.h>

#include <JC/util.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <map>

namespace gpulab {

struct Resources::Programs {
    std::map<std::pair<std::string, std::string>, cl::Program> built;
};

struct Resources::Pool {
    /// By size in bytes. A block is free when the pool holds the only reference. Sizes must match
    /// exactly, so that the engine sees an overrun.
    std::multimap<std::size_t, std::shared_ptr<cl::Buffer>> blocks;
    std::size_t peakBytes = 0;

    std::size_t bytes(bool freeToo) const {
        std::size_t sum = 0;
        for (const auto& [size, block] : blocks) {
            sum += freeToo || block.use_count() > 1 ? size : 0;
        }
        return sum;
    }

    void shrinkTo(std::size_t limit) {
        std::size_t held = bytes(true);
        std::erase_if(blocks, [&](const auto& entry) {
            const bool drop = held > limit && entry.second.use_count() == 1;
            held -= drop ? entry.first : 0;
            return drop;
        });
    }
};

Resources::Resources() : Resources(detail::defaultDevice()) {}

Resources::Resources(const cl::Device& device)
    : device_(device), context_(device), queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
      programs_(std::make_shared<Programs>()), pool_(std::make_unique<Pool>()) {}

Resources::Resources(const Resources* real)
    : device_(real->device_), context_(real->context_), queue_(real->queue_),
      programs_(real->programs_), pool_(std::make_unique<Pool>()), dryRun_(true) {}

Resources::~Resources() = default;

cl::Program Resources::program(const std::string& file, const std::string& options) {
    cl::Program& program = programs_->built[{file, options}];
    if (program() == nullptr) {
        program = jc::buildProgram(file, context_, device_, options + detail::argumentInfoOption);
    }
    return program;
}

cl::Kernel Resources::kernel(const std::string& file, const std::string& name,
                             const std::string& options) {
    return {program(file, options), name.c_str()};
}

std::size_t Resources::currentBytes() const {
    return pool_->bytes(false);
}

std::size_t Resources::peakBytes() const {
    return pool_->peakBytes;
}

void Resources::resetPeak() {
    pool_->peakBytes = currentBytes();
}

void Resources::releaseUnusedMemory() {
    pool_->shrinkTo(0);
}

std::shared_ptr<cl::Buffer> Resources::borrow(std::size_t count, std::size_t elementBytes) {
    const cl_ulong limit = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    if (count > limit / elementBytes) {
        throw std::length_error(fmt::format("cannot allocate {} elements of {} bytes: a buffer on "
                                            "this device holds at most {} bytes",
                                            count, elementBytes, limit));
    }
    const std::size_t bytes = std::max<std::size_t>(count * elementBytes, 1); // OpenCL refuses 0.
    pool_->peakBytes = std::max(pool_->peakBytes, currentBytes() + bytes);
    for (auto [block, end] = pool_->blocks.equal_range(bytes); block != end; ++block) {
        if (block->second.use_count() == 1) {
            return block->second;
        }
    }
    // Free blocks of other sizes must not make the pool hold more than the peak that it reports.
    pool_->shrinkTo(pool_->peakBytes - bytes);
    auto block = std::make_shared<cl::Buffer>(
        dryRun_ ? cl::Buffer() : cl::Buffer(context_, CL_MEM_READ_WRITE, bytes));
    pool_->blocks.emplace(bytes, block);
    return block;
}

bool Resources::shouldCopy(std::size_t hostCount, std::size_t deviceCount) const {
    if (hostCount != deviceCount) {
        throw std::length_error(
            fmt::format("cannot copy between {} elements on the host and {} on the device",
                        hostCount, deviceCount));
    }
    return !dryRun_ && hostCount > 0;
}

} // namespace gpulab
