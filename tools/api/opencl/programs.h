// Programs and kernels.
#pragma once

#include "api/opencl/objects.h"
#include "result/program.h"

namespace gpulab::opencl {

/// A program as the engine has built it.
struct BuiltProgram {
    BuiltProgram();
    BuiltProgram(const BuiltProgram&) = delete;
    BuiltProgram& operator=(const BuiltProgram&) = delete;
    ~BuiltProgram();

    std::uint64_t number;
    std::vector<KernelSignature> kernels;

    /// As CL_PROGRAM_KERNEL_NAMES has them.
    std::string kernelNames() const;
};

/// What stands for compiled code, here and in a program's binary: the engine takes only source.
struct ProgramBinary {
    cl_program_binary_type type = CL_PROGRAM_BINARY_TYPE_NONE;
    std::vector<SourceUnit> units;

    void fields(auto& visit) { visit(type, units); }
};

struct Program : Object {
    using Api = cl_program;
    static constexpr cl_int invalid = CL_INVALID_PROGRAM;
    static constexpr const char* noun = "program";

    std::shared_ptr<Context> context;
    std::optional<std::string> source;
    ProgramBinary binary;
    cl_build_status status = CL_BUILD_NONE;
    std::string options, log;
    std::shared_ptr<BuiltProgram> built;
    std::size_t kernelObjects = 0;

    /// @throws Failure unless it is built.
    const BuiltProgram& executable() const;
};

struct KernelArgument {
    bool set = false;
    std::string value;
    std::size_t localBytes = 0;
    /// A buffer, an image or a sampler. As in OpenCL, the kernel does not keep it alive.
    std::optional<std::weak_ptr<Object>> object;
};

struct Kernel : Object {
    using Api = cl_kernel;
    static constexpr cl_int invalid = CL_INVALID_KERNEL;
    static constexpr const char* noun = "kernel";

    Kernel(std::shared_ptr<Program> owner, const KernelSignature& declared);
    ~Kernel() override;

    std::shared_ptr<Program> program;
    const KernelSignature& signature; ///< A program that has kernels is not built again.
    std::vector<KernelArgument> arguments;

    protocol::ParameterFacts parameter(cl_uint index) const;
    std::uint64_t localBytes() const;
    detail::Extent requiredGroup() const;
};

} // namespace gpulab::opencl
