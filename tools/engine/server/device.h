// The modelled GPU: it builds programs, holds memory, runs kernels and keeps what the checks saw.
// Every argument may come from a student's code, so each is checked here.
#pragma once

#include "engine/checks/footprints.h"
#include "engine/runtime/heap.h"
#include "result/simulation.h"

#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <stdexcept>

namespace gpulab::engine {

class Program;

/// A request that the device cannot carry out. The message is for the student.
struct Refusal : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct LaunchResult {
    std::string printed;                           ///< By printf.
    std::map<const Buffer*, Footprint> footprints; ///< Of the groups that ran.
    std::uint64_t groupsRun = 0, steps = 0;
    bool stopped = false; ///< By a limit on steps, or by a wait that cannot end.
    LaunchFault fault = LaunchFault::None;
    std::string failedAssertions;
    std::optional<LaunchPrediction> predicted;
    /// Where there are no checks and so no footprints: those that the prediction's groups load.
    std::vector<const Buffer*> sampledBuffers;
};

/// A CUDA program's memory, and the multiprocessors that its groups have.
struct CudaDevice {
    const Heap& heap;
    std::uint32_t multiprocessors;
};

class Device {
public:
    /// `macros` are further options such as "-DNAME=1" and "-UNAME", after the model's own.
    Device(const Gpu& gpu, const std::vector<std::string>& macros,
           const std::filesystem::path& kitRoot);
    ~Device();

    /// Only looks for errors in `unit`, for clCompileProgram. The report names no kernels.
    BuildReport compile(const SourceUnit& unit);

    /// Compiles and links. Returns null unless `report.status` is Built.
    std::shared_ptr<Program> build(const std::vector<SourceUnit>& units, BuildReport& report);

    /// See Compiler::linkCuda(). @throws Refusal
    std::shared_ptr<Program> linkCuda(const std::vector<std::string>& units, CudaModule& module);

    /// Its bytes are unset, and cost no memory until they are touched. With `forHost`, it is one
    /// that the host can map. @throws Refusal
    std::shared_ptr<Buffer> allocate(std::uint64_t bytes, Descriptor* forHost = nullptr);

    /// Transfers. Each throws Refusal for a range outside its buffer. A copy carries along which
    /// bytes are unset.
    void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> data);
    void read(Buffer& from, std::uint64_t offset, std::span<std::byte> data);
    void peek(Buffer& from, std::uint64_t offset, std::span<std::byte> data); ///< Never an output.
    void copy(Buffer& from, std::uint64_t fromOffset, Buffer& to, std::uint64_t toOffset,
              std::uint64_t bytes);

    /// Makes `buffer` an exercise's output: it keeps its data, but counts as unset, and an unset
    /// value that is in it when the case ends is a finding. In a sampled case it counts as
    /// unknown instead, so it can also stand for an input that is too large to be worth sending.
    void markAsOutput(const std::shared_ptr<Buffer>& buffer);

    /// Forgets all findings and counts. With `readsAreOutput`, an unset value that the host reads
    /// is a finding, which suits a program whose outputs nobody has marked.
    void beginCase(const LaunchPolicy& policy, bool readsAreOutput);

    /// @throws Refusal if the grid or the arguments do not suit the kernel or the model.
    LaunchResult launch(Program& program, const std::string& kernel, const Grid& grid,
                        const std::vector<Argument>& arguments, const CudaDevice* cuda = nullptr);

    /// The estimate for a work-item, if groups were small. @throws Refusal
    std::uint32_t registersOf(Program& program, const std::string& kernel) const;

    /// What the kernels have shown since beginCase().
    Simulation endCase();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace gpulab::engine
