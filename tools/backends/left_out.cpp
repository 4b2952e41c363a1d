#include "backends/left_out.h"

#include "result/cuda_module.h"

#include <filesystem>
#include <sstream>
#include <vector>

namespace gpulab {
namespace {

struct Part {
    std::string_view subject;
    /// How the name of a header, a type or a function begins, after the compiler's quote.
    std::vector<std::string_view> names;
};

const Part parts[] = {
    {"Thrust", {"thrust/", "thrust'"}},
    {"cuBLAS", {"cublas"}},
    {"the use of textures and surfaces",
     {"texture'",
      "texture_types",
      "texture_fetch",
      "surface'",
      "tex1D",
      "tex2D",
      "tex3D",
      "texCubemap",
      "surf1D",
      "surf2D",
      "surf3D",
      "cudaTexture",
      "cudaSurface",
      "cudaArray",
      "cudaChannelFormat",
      "cudaResourceDesc",
      "cudaCreateChannelDesc",
      "cudaBindTexture",
      "cudaMallocArray",
      "cudaReadMode"}},
    {"the use of tensor cores", {"mma.h", "nvcuda", "wmma"}},
    {"CUB", {"cub/"}},
    {"cuRAND", {"curand"}},
    {"cuFFT", {"cufft"}},
    {"cuSPARSE", {"cusparse"}},
    {"cuSOLVER", {"cusolver"}},
    {"cuDNN", {"cudnn"}},
    {"NVRTC", {"nvrtc"}},
    {"NVTX", {"nvToolsExt", "nvtx"}},
    {"the library of <cuda/...> headers", {"cuda/", "cuda_pipeline", "cooperative_groups/memcpy"}},
    {"the use of bfloat16 and 8-bit floats", {"cuda_bf16", "cuda_fp8"}},
    {"the use of graphs",
     {"cudaGraph_t", "cudaGraphExec", "cudaGraphNode", "cudaStreamBeginCapture"}},
    {"the driver API", {"CUresult", "CUdevice", "CUcontext", "CUmodule", "CUfunction", "cuInit"}},
    {"the sharing of memory with graphics", {"cuda_gl_interop", "cudaGraphics", "cudaGL"}},
    {"the sharing of memory between processes or GPUs",
     {"cudaIpc", "cudaMemPoolProps", "cudaMemPoolPtr", "cudaMemAccessDesc"}}};

/// Clang's and GCC's errors for something that is not there. Others may quote any name of the
/// student's.
bool saysMissing(std::string_view message) {
    for (const std::string_view words :
         {"file not found", "undeclared identifier", "unknown type", "no template named",
          "expected namespace name", "not declared", "not been declared", "does not name a type"}) {
        if (message.find(words) != message.npos) {
            return true;
        }
    }
    return false;
}

/// `file` is where the error lies. A toolkit's own headers may be installed, and not compile.
std::string subjectOf(const std::string& file, const std::string& message) {
    if (const std::size_t end = message.find(isLeftOut); end != message.npos) {
        return message.substr(0, end);
    }
    if (message.starts_with("reference to __global__ function") ||
        message.starts_with("kernel launch from __device__ or __global__ function") ||
        message.find("__cudaPushCallConfiguration' in __") != message.npos) {
        return "dynamic parallelism";
    }
    const bool lacksFile = message.ends_with(": No such file or directory"); // GCC has no quotes.
    for (const Part& part : parts) {
        for (const std::string_view name : part.names) {
            if ((saysMissing(message) && message.find("'" + std::string(name)) != message.npos) ||
                (lacksFile && message.starts_with(name)) ||
                file.starts_with("/usr/include/" + std::string(name))) {
                return std::string(part.subject);
            }
        }
    }
    return "";
}

/// "./a.cu:3:10" gives "a.cu:3".
std::string withoutColumn(const std::string& place) {
    const std::size_t line = place.find(':');
    const std::string file = std::filesystem::path(place.substr(0, line)).lexically_normal();
    return line == place.npos ? file : file + place.substr(line, place.find(':', line + 1) - line);
}

} // namespace

std::optional<std::string> leftOutIn(const std::string& log) {
    constexpr std::string_view included = "In file included from ", error = "error: ";
    std::istringstream rows(log);
    std::string includedFrom;
    for (std::string row; std::getline(rows, row);) {
        if (row.starts_with(included) && !row.starts_with(std::string(included) + "/usr/")) {
            includedFrom = row.substr(included.size());
        }
        const std::size_t at = row.find(error);
        const std::string subject =
            at != row.npos ? subjectOf(row.substr(0, at), row.substr(at + error.size())) : "";
        if (!subject.empty()) {
            const std::string place = row.starts_with("/usr/") ? includedFrom : row.substr(0, at);
            return (place.empty() ? "" : withoutColumn(place) + ": ") + subject +
                   std::string(isLeftOut) + ".";
        }
    }
    return std::nullopt;
}

} // namespace gpulab
