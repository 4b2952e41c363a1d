#include "api/opencl/programs.h"

#include "api/link/engine_link.h"

#include <unistd.h>

#include <climits>
#include <sstream>

namespace gpulab::opencl {
namespace {

using BuildCallback = void (*)(cl_program, void*);

constexpr std::string_view binaryMark = "gpulab OpenCL source 1\n";

std::shared_ptr<Program> newProgram(cl_context context) {
    auto program = std::make_shared<Program>();
    program->context = objectOf<Context>(context);
    return program;
}

cl_program createWithSource(cl_context context, cl_uint count, const char** strings,
                            const std::size_t* lengths) {
    const auto program = newProgram(context);
    require(count > 0 && strings != nullptr, CL_INVALID_VALUE, "there is no source");
    std::string& source = program->source.emplace();
    for (cl_uint i = 0; i < count; ++i) {
        require(strings[i] != nullptr, CL_INVALID_VALUE, "one of the strings is null");
        const bool counted = lengths != nullptr && lengths[i] > 0;
        source.append(strings[i], counted ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    }
    return publish(program);
}

std::optional<ProgramBinary> decodeBinary(std::string_view bytes) {
    if (!bytes.starts_with(binaryMark)) {
        return std::nullopt;
    }
    try {
        auto binary = wire::decode<ProgramBinary>(bytes.substr(binaryMark.size()));
        return binary.units.empty() ? std::nullopt : std::optional(std::move(binary));
    } catch (const wire::Malformed&) {
        return std::nullopt;
    }
}

std::string encodeBinary(const ProgramBinary& binary) {
    return binary.units.empty() ? "" : std::string(binaryMark) + wire::encode(binary);
}

cl_program createWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                            const std::size_t* lengths, const unsigned char** binaries,
                            cl_int* binaryStatus) {
    const auto program = newProgram(context);
    checkDevices(count, devices);
    require(count > 0 && lengths != nullptr && binaries != nullptr && lengths[0] > 0 &&
                binaries[0] != nullptr,
            CL_INVALID_VALUE, "there is no binary");
    const auto binary = decodeBinary({reinterpret_cast<const char*>(binaries[0]), lengths[0]});
    giveBack(binaryStatus, binary ? CL_SUCCESS : CL_INVALID_BINARY);
    require(binary.has_value(), CL_INVALID_BINARY,
            "the binary is another driver's. Build the program from its source");
    program->binary = *binary;
    return publish(program);
}

cl_program createWithBuiltInKernels(cl_context context, cl_uint count, const cl_device_id* devices,
                                    const char* /*names*/) {
    objectOf<Context>(context);
    checkDevices(count, devices);
    fail(CL_INVALID_VALUE, "the device has no built-in kernels");
}

SourceUnit unitOf(const Program& program) {
    std::array<char, PATH_MAX> path{};
    SourceUnit unit{*program.source, program.options};
    if (getcwd(path.data(), path.size()) == nullptr) {
        return unit;
    }
    const std::string folder = path.data();
    if (EngineLink::instance().standalone()) {
        unit.folder = folder;
        return unit;
    }
    // The engine has a copy of an exercise's files, in a working folder of its own.
    for (std::size_t at = 0;
         folder != "/" && (at = unit.options.find(folder, at)) != std::string::npos;) {
        unit.options.replace(at, folder.size(), ".");
    }
    return unit;
}

void beginBuild(Program& program, cl_uint count, const cl_device_id* devices, const char* options,
                BuildCallback callback, const void* data) {
    checkDevices(count, devices);
    require(callback != nullptr || data == nullptr, CL_INVALID_VALUE,
            "there is user data, but no callback");
    require(program.kernelObjects == 0, CL_INVALID_OPERATION,
            "kernels of the program's last build still exist");
    program.options = options != nullptr ? options : "";
}

void callBackAfterBuild(const std::shared_ptr<Program>& program, BuildCallback callback,
                        void* data) {
    if (callback != nullptr) {
        callBackSoon([=] { callback(handleOf(program), data); });
    }
}

/// Has the engine make `binary` of its units. Returns the fault, with the status that is named.
std::optional<protocol::CallFault> make(Program& program, const ProgramBinary& binary,
                                        cl_int forOptions, cl_int forErrors) {
    program.built.reset();
    program.status = CL_BUILD_ERROR;
    const bool executable = binary.type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    const auto built = executable ? std::make_shared<BuiltProgram>() : nullptr;
    const request::Reply reply = EngineLink::instance().ask(
        request::Build{built ? built->number : 0, binary.units,
                       forErrors == CL_BUILD_PROGRAM_FAILURE ? program.options : ""});
    if (!reply.refusal.empty()) {
        program.log = reply.refusal;
        return protocol::failedCall(CL_OUT_OF_RESOURCES, currentCall(), reply.refusal);
    }
    auto report = wire::decode<BuildReport>(reply.data);
    program.log = report.log;
    if (report.status == BuildStatus::BadOptions) {
        return protocol::failedCall(forOptions, currentCall(),
                                    "the options were '" + program.options.substr(0, 1000) + "'");
    }
    if (report.status != BuildStatus::Built) {
        return protocol::failedBuild(forErrors, report.log);
    }
    if (built) {
        built->kernels = std::move(report.kernels);
    }
    program.built = built;
    program.binary = binary;
    program.status = CL_BUILD_SUCCESS;
    return std::nullopt;
}

void buildProgram(cl_program handle, cl_uint count, const cl_device_id* devices,
                  const char* options, BuildCallback callback, void* data) {
    const auto program = objectOf<Program>(handle);
    beginBuild(*program, count, devices, options, callback, data);
    ProgramBinary binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE, program->binary.units};
    if (program->source) {
        binary.units = {unitOf(*program)};
        program->binary = {};
    }
    require(!binary.units.empty(), CL_INVALID_OPERATION, "the program has no source and no binary");
    const auto fault = make(*program, binary, CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE);
    callBackAfterBuild(program, callback, data);
    if (fault) {
        fail(*fault);
    }
}

void compileProgram(cl_program handle, cl_uint count, const cl_device_id* devices,
                    const char* options, cl_uint headerCount, const cl_program* headers,
                    const char** headerNames, BuildCallback callback, void* data) {
    const auto program = objectOf<Program>(handle);
    require((headerCount == 0) == (headers == nullptr) &&
                (headerCount == 0) == (headerNames == nullptr),
            CL_INVALID_VALUE, "the lists of headers do not agree with their length");
    require(program->source.has_value(), CL_INVALID_OPERATION, "the program has no source");
    beginBuild(*program, count, devices, options, callback, data);
    SourceUnit unit = unitOf(*program);
    for (cl_uint i = 0; i < headerCount; ++i) {
        const auto header = objectOf<Program>(headers[i]);
        require(header->source && headerNames[i] != nullptr, CL_INVALID_VALUE,
                "a header has no source, or no name");
        unit.headers.push_back({headerNames[i], *header->source});
    }
    program->binary = {};
    const auto fault = make(*program, {CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT, {unit}},
                            CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE);
    callBackAfterBuild(program, callback, data);
    if (fault) {
        fail(*fault);
    }
}

/// Returns whether they ask for a library. The others only permit what the engine need not do.
bool readLinkOptions(const std::string& options) {
    constexpr std::string_view permissions[] = {
        "-enable-link-options", "-cl-denorms-are-zero",
        "-cl-no-signed-zeros",  "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only", "-cl-fast-relaxed-math",
        "-cl-kernel-arg-info"};
    bool library = false;
    std::istringstream words(options);
    for (std::string word; words >> word;) {
        library |= word == "-create-library";
        require(word == "-create-library" || std::ranges::count(permissions, word) > 0,
                CL_INVALID_LINKER_OPTIONS,
                "'" + word.substr(0, 100) + "' is no option for linking");
    }
    return library;
}

cl_program linkProgram(cl_context context, cl_uint count, const cl_device_id* devices,
                       const char* options, cl_uint inputCount, const cl_program* inputs,
                       BuildCallback callback, void* data) {
    const auto program = newProgram(context);
    beginBuild(*program, count, devices, options, callback, data);
    require(inputCount > 0 && inputs != nullptr, CL_INVALID_VALUE, "there is nothing to link");
    ProgramBinary binary{CL_PROGRAM_BINARY_TYPE_EXECUTABLE};
    for (cl_program handle : std::span(inputs, inputCount)) {
        const ProgramBinary& input = objectOf<Program>(handle)->binary;
        require(input.type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                    input.type == CL_PROGRAM_BINARY_TYPE_LIBRARY,
                CL_INVALID_OPERATION, "an input is neither a compiled object nor a library");
        binary.units.insert(binary.units.end(), input.units.begin(), input.units.end());
    }
    std::optional<protocol::CallFault> fault;
    if (readLinkOptions(program->options)) {
        program->binary = {CL_PROGRAM_BINARY_TYPE_LIBRARY, binary.units};
        program->status = CL_BUILD_SUCCESS;
    } else {
        fault = make(*program, binary, CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE);
    }
    cl_program linked = publish(program);
    callBackAfterBuild(program, callback, data);
    if (fault) {
        throw Failure{.fault = *fault, .result = linked}; // Its log says why.
    }
    return linked;
}

Answer programInfo(const Program& program, cl_program_info name) {
    switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return answer<cl_uint>(program.references());
    case CL_PROGRAM_CONTEXT:
        return answer<cl_context>(handleOf(program.context));
    case CL_PROGRAM_NUM_DEVICES:
        return answer<cl_uint>(1);
    case CL_PROGRAM_DEVICES:
        return answer<cl_device_id>(theDevice());
    case CL_PROGRAM_SOURCE:
        return answerText(program.source.value_or(""));
    case CL_PROGRAM_BINARY_SIZES:
        return answer<std::size_t>(encodeBinary(program.binary).size());
    case CL_PROGRAM_NUM_KERNELS:
        return answer<std::size_t>(program.executable().kernels.size());
    case CL_PROGRAM_KERNEL_NAMES:
        return answerText(program.executable().kernelNames());
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

void getProgramInfo(cl_program handle, cl_program_info name, std::size_t room, void* value,
                    std::size_t* size) {
    const auto program = objectOf<Program>(handle);
    if (name != CL_PROGRAM_BINARIES) {
        return programInfo(*program, name).copyTo(room, value, size);
    }
    require(value == nullptr || room >= sizeof(char*), CL_INVALID_VALUE,
            "the binaries are written through a list of pointers");
    if (char* place = value != nullptr ? *static_cast<char**>(value) : nullptr) {
        encodeBinary(program->binary).copy(place, std::string::npos);
    }
    giveBack(size, sizeof(char*));
}

Answer buildInfo(cl_program handle, cl_device_id device, cl_program_build_info name) {
    const auto program = objectOf<Program>(handle);
    checkDevice(device);
    switch (name) {
    case CL_PROGRAM_BUILD_STATUS:
        return answer<cl_build_status>(program->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return answerText(program->options);
    case CL_PROGRAM_BUILD_LOG:
        return answerText(program->log);
    case CL_PROGRAM_BINARY_TYPE:
        return answer<cl_program_binary_type>(program->binary.type);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

} // namespace

BuiltProgram::BuiltProgram() : number(EngineLink::instance().newObjectNumber()) {}

BuiltProgram::~BuiltProgram() {
    EngineLink::instance().tell(request::Release{number});
}

std::string BuiltProgram::kernelNames() const {
    std::string names;
    for (const KernelSignature& kernel : kernels) {
        names += (names.empty() ? "" : ";") + kernel.name;
    }
    return names;
}

const BuiltProgram& Program::executable() const {
    require(built != nullptr, CL_INVALID_PROGRAM_EXECUTABLE,
            status == CL_BUILD_ERROR ? "the program's build has failed"
                                     : "the program has not been built");
    return *built;
}

void addProgramCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateProgramWithSource, createWithSource);
    GPULAB_ENTRY(clCreateProgramWithBinary, createWithBinary);
    GPULAB_ENTRY(clCreateProgramWithBuiltInKernels, createWithBuiltInKernels);
    GPULAB_ENTRY(clBuildProgram, buildProgram);
    GPULAB_ENTRY(clCompileProgram, compileProgram);
    GPULAB_ENTRY(clLinkProgram, linkProgram);
    GPULAB_ENTRY(clGetProgramInfo, getProgramInfo);
    GPULAB_ENTRY(clGetProgramBuildInfo, buildInfo);
    GPULAB_ENTRY(clRetainProgram, retainObject<Program>);
    GPULAB_ENTRY(clReleaseProgram, releaseObject<Program>);
}

} // namespace gpulab::opencl
