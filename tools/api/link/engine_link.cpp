#include "api/link/engine_link.h"

#include "protocol/engine_control.h"

#include <execinfo.h>
#include <link.h>
#include <sys/un.h>
#include <unistd.h>

#include <utility>

namespace gpulab::api {
namespace {

int connectTo(const std::string& address) {
    if (address.starts_with("fd:")) {
        return static_cast<int>(std::strtol(&address[3], nullptr, 10));
    }
    sockaddr_un name{.sun_family = AF_UNIX};
    address.copy(name.sun_path, sizeof name.sun_path - 1);
    const int made = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connect(made, reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0) {
        close(made);
        return -1;
    }
    return made;
}

void fillInDefaults(request::Welcome& welcome) {
    const auto orElse = [](auto& value, const std::remove_cvref_t<decltype(value)>& fallback) {
        if (value == std::remove_cvref_t<decltype(value)>()) {
            value = fallback;
        }
    };
    DeviceFacts& facts = welcome.device;
    orElse(facts.name, "Simulated GPU");
    orElse(facts.vendor, "gpulab");
    orElse(facts.platform, "gpulab");
    orElse(facts.driver, "1.0");
    orElse(facts.computeUnits, 2);
    orElse(facts.clockMegahertz, 1000);
    orElse(facts.floatWidth, 1);
    orElse(facts.globalBytes, 8ULL << 30);
    orElse(facts.cacheBytes, 1 << 20);
    if (facts.kind == DeviceKind::Other) {
        facts.kind = DeviceKind::DiscreteGpu;
    }
    orElse(welcome.gpu.model.maxGroupDepth, welcome.gpu.model.maxGroupSize);
    orElse(welcome.gpu.model.bufferAlignment, 128);
}

struct Executable {
    std::uint64_t bias = 0, start = UINT64_MAX, end = 0;
};

const Executable& mainExecutable() {
    static const Executable found = [] {
        Executable executable;
        const auto takeFirst = [](dl_phdr_info* info, std::size_t /*size*/, void* data) {
            auto& result = *static_cast<Executable*>(data);
            result.bias = info->dlpi_addr;
            for (const auto& header : std::span(info->dlpi_phdr, info->dlpi_phnum)) {
                if (header.p_type == PT_LOAD) {
                    result.start = std::min(result.start, header.p_vaddr);
                    result.end = std::max(result.end, header.p_vaddr + header.p_memsz);
                }
            }
            return 1;
        };
        dl_iterate_phdr(takeFirst, &executable);
        return executable;
    }();
    return found;
}

} // namespace

EngineLink& EngineLink::instance() {
    static auto* link = new EngineLink; // Never destroyed, for a program's static objects.
    return *link;
}

bool EngineLink::open() {
    const char* address = std::getenv(protocol::control::engineVariable);
    if (std::exchange(tried_, true) || address == nullptr) {
        return opened_;
    }
    socket_ = connectTo(address);
    process_ = getpid();
    if (const auto reply = tryExchange(request::encode(request::Open{}), nullptr)) {
        welcome_ = wire::decode<request::Welcome>(reply->data);
        fillInDefaults(welcome_);
        opened_ = true;
    }
    return opened_;
}

void EngineLink::note(request::Note::List list, protocol::Fault fault) {
    if (!aside) {
        tell(request::Note{list, std::move(fault)});
    }
}

bool EngineLink::send(std::string_view message) const {
    if (getpid() != process_) { // A child of fork() would take its parent's replies.
        return false;
    }
    for (std::size_t sent = 0; sent < message.size();) {
        if (!protocol::sendPacket(socket_, message, sent) && errno != EINTR) {
            return false;
        }
    }
    return true;
}

std::optional<request::Reply> EngineLink::tryExchange(std::string_view message,
                                                      Descriptor* passed) {
    using Result = protocol::PacketReader::Result;
    Result result = send(message) ? Result::Packet : Result::Closed;
    while (result == Result::Packet) {
        result = reader_.receive(socket_, 0, passed);
    }
    try {
        if (result == Result::Message) {
            auto reply = wire::decode<request::Reply>(reader_.message());
            lateReads_ = reply.lateReads;
            return reply;
        }
    } catch (const wire::Malformed&) {
        socket_ = -1; // The program has taken a part of the reply.
    }
    return std::nullopt;
}

request::Reply EngineLink::exchange(std::string_view message, Descriptor* passed) {
    if (message.size() > request::sizeLimit) {
        failForWantOfEngine("the request is too large for the engine");
    }
    std::optional<request::Reply> reply = tryExchange(message, passed);
    if (!reply) {
        failForWantOfEngine("the connection to gpulab's engine is lost");
    }
    return std::move(*reply);
}

std::size_t programStack(std::span<std::uint64_t> stack, std::uintptr_t interrupted) {
    std::array<void*, 64> frames{};
    const Executable& executable = mainExecutable();
    std::size_t count = 0;
    for (void* frame : std::span(frames.data(), backtrace(frames.data(), frames.size()))) {
        const std::uint64_t address = reinterpret_cast<std::uint64_t>(frame) - executable.bias;
        if (address >= executable.start && address < executable.end && count < stack.size()) {
            stack[count++] = address + (address + executable.bias == interrupted ? 1 : 0);
        }
    }
    return count;
}

std::vector<std::uint64_t> programStack(std::uintptr_t interrupted) {
    std::array<std::uint64_t, 32> stack{};
    return {stack.begin(), stack.begin() + programStack(stack, interrupted)};
}

} // namespace gpulab::api
