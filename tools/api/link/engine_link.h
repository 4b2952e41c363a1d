// A driver's connection to the engine.
#pragma once

#include "protocol/engine_requests.h"
#include "protocol/packets.h"

namespace gpulab::api {

namespace request = protocol::request;

/// Each driver defines this, to end the current call with an error of its own.
[[noreturn]] void failForWantOfEngine(std::string_view cause);

class EngineLink {
public:
    static EngineLink& instance();

    /// Connects, the first time. Returns whether there is an engine.
    bool open();

    /// `passed` gets the descriptor that comes with the reply.
    request::Reply ask(const auto& message, Descriptor* passed = nullptr) {
        return exchange(request::encode(message), passed);
    }

    /// For a request with no reply. It throws nothing.
    void tell(const auto& message) { send(request::encode(message)); }

    /// Does nothing while `aside`.
    void note(request::Note::List list, protocol::Fault fault);

    /// A signal handler may call it.
    bool send(std::string_view message) const;

    std::uint64_t newObjectNumber() { return ++objects_; }

    const Gpu& gpu() const { return welcome_.gpu; }
    const GpuModel& model() const { return welcome_.gpu.model; }
    const DeviceFacts& facts() const { return welcome_.device; }
    const Multiprocessor& multiprocessor() const { return welcome_.gpu.multiprocessor; }
    bool standalone() const { return welcome_.standalone; }

    /// As of the last reply.
    bool lateReads() const { return lateReads_; }

    bool aside = false; ///< See DriverHooks::setAside.

private:
    std::optional<request::Reply> tryExchange(std::string_view message, Descriptor* passed);
    request::Reply exchange(std::string_view message, Descriptor* passed);

    bool tried_ = false, opened_ = false, lateReads_ = false;
    int socket_ = -1, process_ = 0;
    std::uint64_t objects_ = 0;
    protocol::PacketReader reader_{SIZE_MAX};
    request::Welcome welcome_;
};

/// The return addresses that lie in the main executable, as addr2line takes them. In a signal
/// handler, `interrupted` is the instruction that was to run, which is made to look like one.
std::vector<std::uint64_t> programStack(std::uintptr_t interrupted = 0);

/// The same with no allocation, once the other has been called. Returns how many it has put in.
std::size_t programStack(std::span<std::uint64_t> stack, std::uintptr_t interrupted);

} // namespace gpulab::api
