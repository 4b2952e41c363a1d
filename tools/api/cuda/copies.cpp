// cudaMemcpy and cudaMemset in all their forms. Each is a box of rows and slices.
#include "api/cuda/host_accesses.h"
#include "api/cuda/module.h"
#include "api/cuda/transfers.h"

#include <fmt/format.h>

namespace gpulab::cuda {
namespace {

using CommandKind = request::Command::Kind;

/// For so many rows the lists would take more memory than any such copy's data.
constexpr double mostRows = 1 << 24;

/// One end of a copy.
struct Side {
    Side(const void* pointer, std::uint64_t rowPitch = 0, std::uint64_t layerPitch = 0)
        : address(addressOf(pointer)), pitch(rowPitch), slicePitch(layerPitch) {}

    Side(const cudaPitchedPtr& rows, const cudaPos& at = {})
        : address(addressOf(rows.ptr) + at.x + (at.y + at.z * rows.ysize) * rows.pitch),
          pitch(rows.pitch), slicePitch(rows.pitch * rows.ysize) {}

    std::uint64_t address, pitch, slicePitch;
    const Allocation* memory = nullptr; ///< Null for the host's plain memory.

    bool is(Allocation::Kind kind) const { return memory != nullptr && memory->kind == kind; }
    bool isOnDevice() const {
        return is(Allocation::Kind::Device) || is(Allocation::Kind::Managed);
    }
    bool isInEngine() const { return memory != nullptr && !is(Allocation::Kind::Registered); }

    /// Offsets count from the allocation's start, or are addresses if the engine does not have it.
    std::vector<request::Run> runs(const cudaExtent& box) const {
        std::vector<request::Run> all;
        for (std::uint64_t z = 0; z < box.depth; ++z) {
            for (std::uint64_t y = 0; y < box.height; ++y) {
                all.push_back(
                    {address - (isInEngine() ? memory->address : 0) + z * slicePitch + y * pitch,
                     box.width});
            }
        }
        return all;
    }
};

/// Finds the side's allocation, and sees that the box lies in it. `role` is for messages.
void resolve(Side& side, const cudaExtent& box, const char* role) {
    const auto real = [](std::uint64_t number) { return static_cast<double>(number); };
    require(box.height == 1 || box.width <= side.pitch,
            fmt::format("the {}'s pitch is less than the width, and both count bytes", role),
            cudaErrorInvalidPitchValue);
    require(real(box.height) * real(box.depth) <= mostRows, "it has too many rows");
    if (side.address == 0) {
        failAsFault(fmt::format("the {} is a null pointer", role),
                    "See that its allocation has been made, and has succeeded.");
    }
    side.memory = allocationAt(side.address);
    if (side.memory == nullptr && !isDeviceAddress(side.address)) {
        return;
    }
    if (side.memory != nullptr && side.memory->isFreed) {
        failAsFault(fmt::format("the {} has been freed", role),
                    "Free memory after the last copy that uses it.");
    }
    const char* advice = "Sizes count bytes, and adding to a pointer counts elements. Compare the "
                         "allocation's size with the copy's.";
    if (side.memory == nullptr) {
        failAsFault(fmt::format("the {} lies outside every allocation", role), advice);
    }
    const double bytes = real(box.depth - 1) * real(side.slicePitch) +
                         real(box.height - 1) * real(side.pitch) + real(box.width);
    const std::uint64_t offset = side.address - side.memory->address;
    if (bytes > real(side.memory->bytes - offset)) {
        failAsFault(
            fmt::format("it asks for {:.0f} bytes at offset {} of the {}, which has {} bytes",
                        bytes, offset, role, side.memory->bytes),
            advice);
    }
}

void requireOnDevice(const Side& side, const char* role, const std::string& claim) {
    if (side.memory != nullptr) {
        return;
    }
    if (const std::string name = variableAround(pointerTo(side.address)); !name.empty()) {
        failAsFault(fmt::format("the {} is `{}`, which host code cannot point to", role, name),
                    "Use cudaMemcpyToSymbol and cudaMemcpyFromSymbol, or get its address from "
                    "cudaGetSymbolAddress.");
    }
    failAsFault(fmt::format("{}the {} is the host's memory", claim, role),
                "The destination comes first, and the direction must say where each pointer "
                "leads. Give it what cudaMalloc returned, and not the address of that pointer.");
}

void checkDirection(const Side& to, const Side& from, cudaMemcpyKind kind) {
    constexpr std::array names{"cudaMemcpyHostToHost", "cudaMemcpyHostToDevice",
                               "cudaMemcpyDeviceToHost", "cudaMemcpyDeviceToDevice"};
    const auto number = static_cast<unsigned>(kind);
    require(number <= cudaMemcpyDefault, "there is no such direction",
            cudaErrorInvalidMemcpyDirection);
    if (kind == cudaMemcpyDefault) {
        return;
    }
    const std::string claim = fmt::format("the direction is {}, but ", names[number]);
    for (const bool isSource : {false, true}) {
        const Side& side = isSource ? from : to;
        const char* role = isSource ? "source" : "destination";
        if ((number & (isSource ? 2 : 1)) != 0) {
            requireOnDevice(side, role, claim);
        } else if (side.is(Allocation::Kind::Device)) {
            failAsFault(fmt::format("{}the {} is the device's memory", claim, role),
                        "The destination comes first, and the direction must say where each "
                        "pointer leads.");
        }
    }
}

void moveBytes(const Side& to, const Side& from, const cudaExtent& box) {
    const std::vector<request::Run> targets = to.runs(box);
    const std::vector<request::Run> sources = from.runs(box);
    request::Copy copy;
    std::vector<HostRun> runs;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (to.isInEngine() && from.isInEngine()) {
            copy.runs.push_back(sources[i]);
            copy.toOffsets.push_back(targets[i].offset);
        } else if (to.isInEngine() || from.isInEngine()) {
            runs.push_back(to.isInEngine() ? HostRun{targets[i], sources[i].offset}
                                           : HostRun{sources[i], targets[i].offset});
        } else {
            std::memmove(pointerTo(targets[i].offset), pointerTo(sources[i].offset), box.width);
        }
    }
    if (!copy.runs.empty()) {
        copy.from = from.memory->buffer;
        copy.to = to.memory->buffer;
        const request::Reply reply = EngineLink::instance().ask(copy);
        require(reply.refusal.empty(), reply.refusal);
    } else if (!runs.empty()) {
        to.isInEngine() ? upload(to.memory->buffer, runs) : download(from.memory->buffer, runs);
    }
}

/// `async` holds the stream of a call whose name ends so.
void copyBox(Side to, Side from, const cudaExtent& box, cudaMemcpyKind kind,
             std::optional<cudaStream_t> async) {
    Stream& stream = streamOf(async.value_or(nullptr));
    if (box.width == 0 || box.height == 0 || box.depth == 0) {
        return;
    }
    resolve(to, box, "destination");
    resolve(from, box, "source");
    checkDirection(to, from, kind);

    // Even an asynchronous copy into plain memory is complete when it returns. One from there has
    // only taken its data. One within the device never makes the host wait.
    const bool staysOnDevice = to.is(Allocation::Kind::Device) && from.is(Allocation::Kind::Device);
    const bool staysOnHost = !to.isOnDevice() && !from.isOnDevice();
    const bool waits = async ? to.memory == nullptr || staysOnHost : !staysOnDevice;
    const CommandKind role = to.isOnDevice() == from.isOnDevice() ? CommandKind::Other
                             : to.isOnDevice()                    ? CommandKind::Upload
                                                                  : CommandKind::Download;
    beginCommand(stream, {.kind = role,
                          .what = calls().name,
                          .blocking = waits,
                          .movedBytes = staysOnHost ? 0 : box.width * box.height * box.depth});
    if (calls().fault == cudaSuccess) {
        moveBytes(to, from, box);
    }
    if (waits) {
        return await(stream.last);
    }
    if (from.memory != nullptr) {
        closeHostMemory(*from.memory, stream, calls().name, from.runs(box), {});
    }
    closeHostMemory(*to.memory, stream, calls().name, {}, to.runs(box));
}

void fillBox(Side to, int byte, const cudaExtent& box, std::optional<cudaStream_t> async) {
    Stream& stream = streamOf(async.value_or(nullptr));
    if (box.width == 0 || box.height == 0 || box.depth == 0) {
        return;
    }
    resolve(to, box, "destination");
    requireOnDevice(to, "destination", "");
    beginCommand(stream, {.what = calls().name});
    const std::vector<request::Run> runs = to.runs(box);
    if (to.isInEngine()) {
        const request::Reply reply = EngineLink::instance().ask(
            request::Fill{to.memory->buffer, runs, std::string(1, static_cast<char>(byte))});
        require(reply.refusal.empty(), reply.refusal);
    } else {
        for (const request::Run& run : runs) {
            std::memset(pointerTo(run.offset), byte, run.bytes);
        }
    }
    if (!async && !to.is(Allocation::Kind::Device)) {
        return await(stream.last);
    }
    closeHostMemory(*to.memory, stream, calls().name, {}, runs);
}

void copyBox(const cudaMemcpy3DParms* copy, std::optional<cudaStream_t> async) {
    require(copy != nullptr && copy->srcArray == nullptr && copy->dstArray == nullptr,
            "the arrays must be null: set all of the struct to zero first");
    copyBox({copy->dstPtr, copy->dstPos}, {copy->srcPtr, copy->srcPos}, copy->extent, copy->kind,
            async);
}

void* partOf(const void* symbol, std::size_t offset) {
    return pointerTo(variableAt(symbol).address + offset);
}

} // namespace
} // namespace gpulab::cuda

using namespace gpulab::cuda;

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
    return runCall(__func__, [&] { copyBox(to, from, {bytes, 1, 1}, kind, std::nullopt); });
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
    return runCall(__func__, [&] { copyBox(to, from, {bytes, 1, 1}, kind, stream); });
}

cudaError_t cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes) {
    return cudaMemcpyPeerAsync(to, toDevice, from, fromDevice, bytes, nullptr);
}

cudaError_t cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice,
                                size_t bytes, cudaStream_t stream) {
    return runCall(__func__, [&] {
        requireDevice(toDevice);
        requireDevice(fromDevice);
        copyBox(to, from, {bytes, 1, 1}, cudaMemcpyDeviceToDevice, stream);
    });
}

cudaError_t cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch,
                         size_t widthBytes, size_t height, cudaMemcpyKind kind) {
    return runCall(__func__, [&] {
        copyBox({to, toPitch}, {from, fromPitch}, {widthBytes, height, 1}, kind, std::nullopt);
    });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch,
                              size_t widthBytes, size_t height, cudaMemcpyKind kind,
                              cudaStream_t stream) {
    return runCall(__func__, [&] {
        copyBox({to, toPitch}, {from, fromPitch}, {widthBytes, height, 1}, kind, stream);
    });
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) {
    return runCall(__func__, [&] { copyBox(copy, std::nullopt); });
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
    return runCall(__func__, [&] { copyBox(copy, stream); });
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
    return runCall(__func__, [&] {
        copyBox(partOf(symbol, offset), from, {bytes, 1, 1}, kind, std::nullopt);
    });
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
    return runCall(__func__, [&] {
        copyBox(partOf(symbol, offset), from, {bytes, 1, 1}, kind, stream);
    });
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
    return runCall(__func__, [&] {
        copyBox(to, partOf(symbol, offset), {bytes, 1, 1}, kind, std::nullopt);
    });
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
    return runCall(__func__, [&] {
        copyBox(to, partOf(symbol, offset), {bytes, 1, 1}, kind, stream);
    });
}

cudaError_t cudaMemset(void* to, int byte, size_t bytes) {
    return runCall(__func__, [&] { fillBox(to, byte, {bytes, 1, 1}, std::nullopt); });
}

cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
    return runCall(__func__, [&] { fillBox(to, byte, {bytes, 1, 1}, stream); });
}

cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t widthBytes, size_t height) {
    return runCall(__func__, [&] {
        fillBox({to, pitch}, byte, {widthBytes, height, 1}, std::nullopt);
    });
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t widthBytes, size_t height,
                              cudaStream_t stream) {
    return runCall(__func__, [&] { fillBox({to, pitch}, byte, {widthBytes, height, 1}, stream); });
}

cudaError_t cudaMemset3D(cudaPitchedPtr to, int byte, cudaExtent extent) {
    return runCall(__func__, [&] { fillBox(to, byte, extent, std::nullopt); });
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr to, int byte, cudaExtent extent, cudaStream_t stream) {
    return runCall(__func__, [&] { fillBox(to, byte, extent, stream); });
}
