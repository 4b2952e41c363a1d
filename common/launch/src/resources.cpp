#include <gpulab/resources.h>

#include <JC/util.h>
#include <gpulab/detail/devices.h>

#include <fmt/format.h>

#include <map>

namespace gpulab {

struct Resources::Stores {
    std::map<std::pair<std::string, std::string>, cl::Program> programs;
    /// By size in bytes. A block is free when the pool holds the only reference. Sizes must match
    /// exactly, so that a simulator sees an overrun.
    std::multimap<std::size_t, std::shared_ptr<cl::Buffer>> pool;
};

Resources::Resources() : Resources(detail::defaultDevice()) {}

Resources::Resources(const cl::Device& device)
    : device_(device), context_(device), queue_(context_, device, CL_QUEUE_PROFILING_ENABLE),
      stores_(std::make_unique<Stores>()) {}

Resources::~Resources() = default;

cl::Program Resources::program(const std::string& file, const std::string& options) {
    cl::Program& program = stores_->programs[{file, options}];
    if (program() == nullptr) {
        program = jc::buildProgram(file, context_, device_, options);
    }
    return program;
}

cl::Kernel Resources::kernel(const std::string& file, const std::string& name,
                             const std::string& options) {
    return {program(file, options), name.c_str()};
}

void Resources::releaseUnusedMemory() {
    std::erase_if(stores_->pool, [](const auto& block) { return block.second.use_count() == 1; });
}

std::shared_ptr<cl::Buffer> Resources::borrow(std::size_t count, std::size_t elementBytes) {
    const cl_ulong limit = device_.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    if (count > limit / elementBytes) {
        throw std::length_error(fmt::format("cannot allocate {} elements of {} bytes: a buffer on "
                                            "this device holds at most {} bytes",
                                            count, elementBytes, limit));
    }
    const std::size_t bytes = std::max<std::size_t>(count * elementBytes, 1); // OpenCL refuses 0.
    for (auto [block, end] = stores_->pool.equal_range(bytes); block != end; ++block) {
        if (block->second.use_count() == 1) {
            return block->second;
        }
    }
    auto block = std::make_shared<cl::Buffer>(context_, CL_MEM_READ_WRITE, bytes);
    stores_->pool.emplace(bytes, block);
    return block;
}

} // namespace gpulab
