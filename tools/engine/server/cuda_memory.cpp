// The part of a Client that keeps a CUDA program's variables and allocations.
#include "engine/server/client.h"

#include <fmt/core.h>

namespace gpulab::engine {

Client::Reply Client::loadModule() {
    if (!cuda_.code) {
        throw Refusal("the engine has been given no CUDA program");
    }
    if (!buffers_.empty() || programs_.contains(protocol::request::cudaProgram)) {
        throw wire::Malformed();
    }
    programs_[protocol::request::cudaProgram] = {cuda_.code};
    for (const DeviceVariable& variable : cuda_.module.variables) {
        const bool isManaged = variable.kind == DeviceVariable::Kind::Managed;
        OwnedBuffer buffer{.bytes = variable.bytes, .hostReaches = isManaged};
        buffer.memory = device_.allocate(variable.bytes, isManaged ? &buffer.forHost : nullptr);
        buffer.memory->markAsSet();
        buffer.memory->write(0, std::as_bytes(std::span(variable.initialValue)));
        buffer.addresses = {heap_.add({variable.address,
                                       {.buffer = buffer.memory, .bytes = variable.bytes},
                                       variable.name,
                                       variable.elementBytes,
                                       variable.kind == DeviceVariable::Kind::Constant})};
        const std::uint64_t number = numbers_[buffer.memory.get()] = buffers_.size() + 1;
        buffers_[number] = std::move(buffer);
    }
    return {.data = wire::encode(cuda_.module)};
}

Client::Reply Client::place(const protocol::request::Place& request) {
    using Kind = protocol::request::Place::Kind;
    if (isDeviceAddress(request.address) || request.address >= firstRegionAddress) {
        throw wire::Malformed();
    }
    if (!buffers_.contains(request.buffer)) {
        OwnedBuffer made{.bytes = request.bytes, .hostReaches = request.kind != Kind::Device};
        made.memory =
            device_.allocate(request.bytes, request.kind == Kind::Shared ? &made.forHost : nullptr);
        numbers_[made.memory.get()] = request.buffer;
        buffers_[request.buffer] = std::move(made);
    }
    OwnedBuffer& buffer = bufferNumbered(request.buffer);
    // A managed variable keeps its name at the host's address too.
    const Allocation* known = buffer.addresses.empty() ? nullptr : heap_.near(buffer.addresses[0]);
    Allocation allocation = known != nullptr ? *known : Allocation();
    allocation.address = request.address;
    allocation.memory = {.buffer = buffer.memory, .bytes = buffer.bytes};
    buffer.addresses.push_back(heap_.add(std::move(allocation)));
    forReply_ = std::exchange(buffer.forHost, Descriptor());
    return {.data = wire::encode(buffer.addresses.back())};
}

Client::Reply Client::countRegisters(const protocol::request::CountRegisters& request) {
    if (!cuda_.code) {
        throw wire::Malformed();
    }
    return {.data = wire::encode(device_.registersOf(*cuda_.code, request.kernel))};
}

void Client::noteDownload(OwnedBuffer& buffer, std::uint64_t offset) {
    constexpr std::uint64_t fewestElements = 16;
    const CommandLabel* command = order_->current();
    if (command == nullptr || buffer.addresses.empty() ||
        (buffer.shortRead && buffer.shortRead->position.number == command->position.number)) {
        return;
    }
    const bool countsElements =
        bytesOfCommand_ >= fewestElements &&
        (4 * bytesOfCommand_ == buffer.bytes || 8 * bytesOfCommand_ == buffer.bytes);
    buffer.shortRead.reset();
    if (std::exchange(buffer.isFresh, false) && offset == 0 && countsElements) {
        buffer.shortRead = *command;
    }
}

/// It may have been meant, so it counts as a failed call does: only if the program then fails.
void Client::noteIfReadInPart(OwnedBuffer& buffer) {
    if (const auto read = std::exchange(buffer.shortRead, std::nullopt)) {
        addFault(record_.report.failedCalls,
                 {{.kind = FindingKind::ApiMisuse,
                   .message = fmt::format("{} fetches a byte for each element of a result of {} "
                                          "bytes, and nothing ever reads the rest",
                                          read->what, buffer.bytes),
                   .advice = "Sizes count bytes, not elements. Multiply by sizeof an element."},
                  read->stack});
    }
}

} // namespace gpulab::engine
