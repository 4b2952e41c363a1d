#include "engine/server/client.h"

#include "engine/runtime/images.h"
#include "engine/server/source_names.h"

#include <utility>

namespace gpulab::engine {
namespace {

namespace request = protocol::request;

/// With the kernels skipped, a host loop that waits for them to converge would never end.
constexpr std::uint64_t skippedCommandLimit = 5000;

constexpr std::uint64_t stepsPerNanosecond = 256;

/// Changes every number a little: a high bit of a float's mantissa, so that it stays finite.
void scramble(std::span<std::byte> data, std::uint64_t offset) {
    for (std::size_t i = (6 - offset % 4) % 4; i < data.size(); i += 4) {
        data[i] ^= std::byte{0x20};
    }
}

/// Puts back the true value of each word of a mapping that the host has left as it was shown.
void unscrambleUnchanged(std::span<std::byte> data, std::span<std::byte> truth,
                         std::uint64_t offset) {
    scramble(truth, offset);
    for (std::size_t i = 0; i < data.size();) {
        const std::size_t bytes = std::min<std::size_t>(4 - (offset + i) % 4, data.size() - i);
        if (std::memcmp(&data[i], &truth[i], bytes) == 0) {
            scramble(data.subspan(i, bytes), offset + i);
        }
        i += bytes;
    }
}

std::size_t transferBytes(const std::vector<request::Run>& runs) {
    std::size_t total = 0;
    for (const request::Run& run : runs) {
        if (run.bytes > request::transferLimit - total) {
            throw wire::Malformed();
        }
        total += run.bytes;
    }
    return total;
}

Intervals intervalsOf(const std::vector<request::Run>& runs) {
    Intervals intervals;
    for (const request::Run& run : runs) {
        intervals.emplace_back(run.offset, run.offset + run.bytes);
    }
    return intervals;
}

/// Very many become one, from the first to the last.
std::vector<request::Run> runsOf(const Intervals& intervals) {
    if (intervals.size() > 1 << 20) {
        return {{intervals.front().first, intervals.back().second - intervals.front().first}};
    }
    std::vector<request::Run> runs;
    for (const auto& [begin, end] : intervals) {
        runs.push_back({begin, end - begin});
    }
    return runs;
}

std::string fillPattern(const request::Fill& fill) {
    if (!fill.image) {
        return fill.pattern;
    }
    Color color{};
    std::string pixel(pixelBytes(*fill.image), '\0');
    if (fill.pattern.size() != sizeof color || pixel.empty()) {
        throw Refusal("the image's format is not supported");
    }
    std::memcpy(color.data(), fill.pattern.data(), sizeof color);
    encodePixel(*fill.image, color, std::as_writable_bytes(std::span(pixel)));
    return pixel;
}

/// The judge reads a report of limited size.
void shorten(std::string& text, std::vector<std::uint64_t>& stack) {
    text.resize(std::min<std::size_t>(text.size(), 2000));
    stack.resize(std::min<std::size_t>(stack.size(), 48));
}

} // namespace

Client::Client(Device& device, const protocol::control::Setup& setup, const CudaProgram& cuda,
               CaseRecord& record)
    : device_(device), setup_(setup), cuda_(cuda), record_(record),
      order_(std::in_place, record, language()) {}

std::optional<std::string> Client::handle(std::string_view message) {
    if (message.empty()) {
        throw wire::Malformed();
    }
    const auto type = static_cast<request::Type>(message[0]);
    if (type >= request::Type::Release) {
        listen(type, message.substr(1));
        return std::nullopt;
    }
    Reply reply;
    try {
        reply = answer(type, message.substr(1));
    } catch (const wire::Malformed&) {
        throw;
    } catch (const Refusal& refusal) {
        reply.refusal = refusal.what();
    } catch (const std::bad_alloc&) {
        reply.refusal = record_.failure = "the engine has run out of memory";
    } catch (const std::exception& error) {
        reply.refusal = record_.failure = std::string("the engine has failed: ") + error.what();
    }
    reply.lateReads = record_.options.reads == protocol::Reads::Late;
    return wire::encode(reply);
}

Client::Reply Client::answer(request::Type type, std::string_view body) {
    switch (type) {
    case request::Type::Open:
        ++record_.report.programs;
        return {.data = wire::encode(request::Welcome{setup_.gpu, setup_.device, standalone()})};
    case request::Type::Build:
        return build(wire::decode<request::Build>(body));
    case request::Type::Allocate:
        allocate(wire::decode<request::Allocate>(body));
        return {};
    case request::Type::Write:
        write(wire::decode<request::Write>(body));
        return {};
    case request::Type::Read:
        return read(wire::decode<request::Read>(body));
    case request::Type::Copy:
        copy(wire::decode<request::Copy>(body));
        return {};
    case request::Type::Fill:
        fill(wire::decode<request::Fill>(body));
        return {};
    case request::Type::LoadModule:
        return loadModule();
    case request::Type::Place:
        return place(wire::decode<request::Place>(body));
    case request::Type::CountRegisters:
        return countRegisters(wire::decode<request::CountRegisters>(body));
    default:
        return launch(wire::decode<request::Launch>(body));
    }
}

void Client::listen(request::Type type, std::string_view body) {
    switch (type) {
    case request::Type::Release:
        return release(wire::decode<request::Release>(body).object);
    case request::Type::MarkAsOutput:
        return device_.markAsOutput(
            bufferNumbered(wire::decode<request::MarkAsOutput>(body).buffer).memory);
    case request::Type::Command: {
        auto command = wire::decode<request::Command>(body);
        shorten(command.what, command.stack);
        bytesOfCommand_ = command.movedBytes;
        return order_->begin(std::move(command));
    }
    case request::Type::HostKnows:
        return order_->hostKnows(wire::decode<request::HostKnows>(body).command);
    case request::Type::EarlyUse:
        return noteEarlyUse(wire::decode<request::EarlyUse>(body));
    case request::Type::Note:
        return note(wire::decode<request::Note>(body));
    case request::Type::ErrorSeen:
        for (protocol::Fault& fault : std::exchange(uncheckedLaunches_, {})) {
            addFault(record_.report.failedCalls, std::move(fault));
        }
        return;
    default:
        throw wire::Malformed();
    }
}

void Client::beginCase() {
    order_.emplace(record_, language());
    for (auto& [number, buffer] : buffers_) {
        buffer.unfetchedWrite.reset();
    }
}

void Client::endCase() {
    for (const CommandLabel* command : order_->unwaitedReads()) {
        addFault(
            standalone() ? record_.report.hostWarnings : record_.report.unsafe,
            {{.kind = FindingKind::MissingWait,
              .message = (standalone() ? "the program ends" : "solve() returns") +
                         (" without waiting for " +
                          std::string(cuda_.code ? "its " : "a non-blocking ") + command->what)},
             command->stack});
    }
    for (auto& [number, buffer] : buffers_) {
        noteIfStale(buffer);
        noteIfReadInPart(buffer);
    }
    for (protocol::Fault& fault : std::exchange(uncheckedLaunches_, {})) {
        fault.finding.message += ", and the program never asks for that error";
        addFault(record_.report.unsafe, std::move(fault));
    }
    order_.emplace(record_, language());
}

Client::Reply Client::build(request::Build request) {
    if (request.units.empty()) {
        throw wire::Malformed();
    }
    for (SourceUnit& unit : request.units) {
        if (standalone()) {
            nameSource(unit, record_.report.sources);
        } else {
            unit.folder.clear(); // The judge has chosen the engine's folder.
        }
    }
    BuildReport report;
    if (request.program == 0) {
        report = device_.compile(request.units[0]);
    } else if (auto code = device_.build(request.units, report)) {
        programs_[request.program] = {std::move(code),
                                      protocol::buildOf(request.units[0].text, request.options)};
    }
    return {.data = wire::encode(report)};
}

void Client::allocate(const request::Allocate& request) {
    if (buffers_.contains(request.buffer) || request.stack.size() > 48) {
        throw wire::Malformed();
    }
    OwnedBuffer buffer{device_.allocate(request.bytes), request.bytes};
    if (request.inHostMemory) {
        buffer.madeInHostMemory = request.stack;
    }
    numbers_[buffer.memory.get()] = request.buffer;
    buffers_[request.buffer] = std::move(buffer);
    record_.report.hostWroteAfterRead |= record_.report.hostRead && request.fromHost;
}

void Client::write(request::Write request) {
    if (transferBytes(request.runs) != request.data.size()) {
        throw wire::Malformed();
    }
    std::span<std::byte> rest = std::as_writable_bytes(std::span(request.data));
    for (const request::Run& run : request.runs) {
        const std::span<std::byte> data = rest.first(run.bytes);
        rest = rest.subspan(run.bytes);
        if (request.purpose == request::Write::Purpose::FirstData) {
            device_.write(*bufferNumbered(request.buffer).memory, run.offset, data);
            continue;
        }
        Buffer& buffer = touch(request.buffer, run, true);
        if (request.purpose == request::Write::Purpose::WriteBack && scrambles()) {
            std::vector<std::byte> truth(data.size());
            device_.peek(buffer, run.offset, truth);
            unscrambleUnchanged(data, truth, run.offset);
        }
        device_.write(buffer, run.offset, data);
    }
    bufferNumbered(request.buffer).unfetchedWrite.reset(); // The host has this data already.
}

Client::Reply Client::read(const request::Read& request) {
    Reply reply{.data = std::string(transferBytes(request.runs), '\0')};
    std::span<std::byte> rest = std::as_writable_bytes(std::span(reply.data));
    for (const request::Run& run : request.runs) {
        const std::span<std::byte> data = rest.first(run.bytes);
        rest = rest.subspan(run.bytes);
        Buffer& buffer = touch(request.buffer, run, false);
        noteDownload(bufferNumbered(request.buffer), run.offset);
        if (request.forWriting) {
            device_.peek(buffer, run.offset, data);
        } else {
            device_.read(buffer, run.offset, data);
        }
        if (scrambles()) {
            scramble(data, run.offset);
        }
    }
    return reply;
}

void Client::copy(const request::Copy& request) {
    if (request.runs.size() != request.toOffsets.size()) {
        throw wire::Malformed();
    }
    for (std::size_t i = 0; i < request.runs.size(); ++i) {
        const request::Run run = request.runs[i];
        Buffer& from = touch(request.from, run, false);
        Buffer& to = touch(request.to, {request.toOffsets[i], run.bytes}, true);
        if (!to.isShared() || from.isShared()) {
            device_.copy(from, run.offset, to, request.toOffsets[i], run.bytes);
            continue;
        }
        const std::span<std::byte> data(to.data() + request.toOffsets[i], run.bytes);
        noteDownload(bufferNumbered(request.from), run.offset);
        device_.read(from, run.offset, data);
        if (scrambles()) {
            scramble(data, run.offset);
        }
    }
}

void Client::fill(const request::Fill& request) {
    std::string block = fillPattern(request);
    if (block.empty()) {
        throw wire::Malformed();
    }
    for (const request::Run& run : request.runs) {
        Buffer& buffer = touch(request.buffer, run, true);
        while (block.size() < std::min<std::uint64_t>(run.bytes, 64 << 10)) {
            block += block;
        }
        for (std::uint64_t done = 0; done < run.bytes; done += block.size()) {
            const std::size_t bytes = std::min<std::uint64_t>(block.size(), run.bytes - done);
            device_.write(buffer, run.offset + done, std::as_bytes(std::span(block)).first(bytes));
        }
    }
}

Client::Reply Client::launch(const request::Launch& request) {
    const auto program = programs_.find(request.program);
    if (program == programs_.end()) {
        throw Refusal("its program is not built");
    }
    if (record_.ended) {
        throw Refusal("the case has ended");
    }
    std::vector<Argument> arguments;
    for (const request::Argument& given : request.arguments) {
        arguments.push_back({given.value, nullptr, given.offset, given.bytes, given.readable,
                             given.writable, intervalsOf(given.mappedForReading),
                             intervalsOf(given.mappedForWriting), given.image});
        if (given.buffer != 0) {
            arguments.back().buffer = bufferNumbered(given.buffer).memory;
        }
    }
    LaunchResult result;
    if (!record_.options.skipKernels) {
        const CudaDevice cuda{heap_, setup_.device.computeUnits};
        result = device_.launch(*program->second.code, request.kernel, request.grid, arguments,
                                request.program == request::cudaProgram ? &cuda : nullptr);
    } else if (record_.commands > skippedCommandLimit) {
        throw Refusal("there are too many commands");
    }
    const std::vector<KernelSignature>& named = cuda_.module.kernels;
    const auto signature = std::ranges::find(named, request.kernel, &KernelSignature::symbol);
    const std::string& name = signature != named.end() ? signature->name : request.kernel;
    noteKernelUse(request, name, program->second.build);
    if (standalone()) {
        record_.report.launches.push_back({name, request.grid, result.groupsRun, result.predicted});
    }
    for (const Buffer* buffer : result.sampledBuffers) {
        // A sample that is used again may name a buffer that has been freed since.
        if (const auto number = numbers_.find(buffer); number != numbers_.end()) {
            order_->noteKernelData(number->second, 0, UINT64_MAX);
        }
    }
    const std::uint64_t nanoseconds =
        result.predicted ? static_cast<std::uint64_t>(std::llround(1e9 * result.predicted->seconds))
                         : 1000 + result.steps / stepsPerNanosecond;
    return {.data = wire::encode(request::Launched{std::move(result.printed), nanoseconds,
                                                   result.fault, std::move(result.failedAssertions),
                                                   noteFootprints(result.footprints)})};
}

/// Returns those of the buffers that the host can reach.
std::vector<request::Touched>
Client::noteFootprints(const std::map<const Buffer*, Footprint>& footprints) {
    std::map<std::uint64_t, const Footprint*> byNumber; // So that each run has one order.
    for (const auto& [memory, footprint] : footprints) {
        byNumber[numbers_.at(memory)] = &footprint;
    }
    std::vector<request::Touched> touched;
    for (const auto& [number, footprint] : byNumber) {
        noteAccess(number, footprint->read, ByteUse::Read);
        noteAccess(number, footprint->stored, ByteUse::Write);
        noteAccess(number, footprint->updated, ByteUse::Atomic);
        OwnedBuffer& buffer = bufferNumbered(number);
        buffer.shortRead.reset();
        buffer.isFresh = footprint->written == Intervals{{0, buffer.bytes}};
        if (buffer.hostReaches) {
            for (const auto& [begin, end] :
                 record_.options.scramblesShared ? footprint->written : Intervals()) {
                scramble({buffer.memory->data() + begin, end - begin}, begin);
            }
            touched.push_back({number, runsOf(footprint->read), runsOf(footprint->written)});
        }
    }
    return touched;
}

void Client::noteKernelUse(const request::Launch& launch, const std::string& name,
                           const std::string& build) {
    if (order_->current() == nullptr) {
        return;
    }
    std::vector<protocol::KernelUse>& kernels = record_.report.kernels;
    auto use = std::ranges::find_if(kernels, [&](const protocol::KernelUse& known) {
        return known.name == name && known.build == build;
    });
    if (use == kernels.end()) {
        use = kernels.insert(use, {name, build});
    }
    if (launch.hostChoseGroups) {
        const Size3& size = launch.grid.groupSize;
        use->groups += launch.grid.groups.volume();
        use->longestGroupSide = std::max({use->longestGroupSide, size.x, size.y, size.z});
    }
}

void Client::release(std::uint64_t object) {
    if (auto buffer = buffers_.extract(object)) {
        noteIfStale(buffer.mapped());
        noteIfReadInPart(buffer.mapped());
        numbers_.erase(buffer.mapped().memory.get());
        for (const std::uint64_t address : buffer.mapped().addresses) {
            heap_.free(address);
        }
        order_->forgetBuffer(object);
    }
    programs_.erase(object);
}

void Client::noteIfStale(OwnedBuffer& buffer) {
    const std::optional<CommandLabel> writer = std::exchange(buffer.unfetchedWrite, std::nullopt);
    if (!writer) {
        return;
    }
    protocol::Fault fault{
        {.kind = FindingKind::ApiMisuse,
         .message = writer->what + " writes to a buffer made with CL_MEM_USE_HOST_PTR, and the "
                                   "host never maps or reads that buffer afterwards",
         .advice = "A discrete GPU works on a copy in its own memory, and waiting does not bring "
                   "that back. Map the buffer for reading, or read it, before you use the array."},
        *buffer.madeInHostMemory,
        {{"written here", writer->stack}}};
    if (standalone()) {
        addFault(record_.report.hostWarnings, std::move(fault));
    } else if (!record_.report.staleHostMemory) {
        record_.report.staleHostMemory = std::move(fault);
    }
}

void Client::noteEarlyUse(const request::EarlyUse& use) {
    if (const CommandLabel* command = order_->find(use.command)) {
        addFault(record_.report.unsafe,
                 {{.kind = FindingKind::MissingWait,
                   .message = "the host uses the memory of a non-blocking " + command->what +
                              " before it has waited for it"},
                  command->stack,
                  {{"used here", {std::begin(use.stack), std::ranges::find(use.stack, 0)}}}});
    }
}

void Client::note(request::Note note) {
    protocol::Fault& fault = note.fault;
    if (wire::encode(fault).size() > (96 << 10)) {
        throw wire::Malformed();
    }
    protocol::control::CaseReport& report = record_.report;
    if (note.list == request::Note::List::Unsafe) {
        addFault(report.unsafe, std::move(fault));
    } else if (note.list == request::Note::List::Warning) {
        addFault(report.hostWarnings, std::move(fault));
    } else if (note.list == request::Note::List::FailedLaunch) {
        addFault(uncheckedLaunches_, std::move(fault));
    } else {
        addFault(report.failedCalls, std::move(fault));
    }
}

Client::OwnedBuffer& Client::bufferNumbered(std::uint64_t number) {
    const auto found = buffers_.find(number);
    if (found == buffers_.end()) {
        throw wire::Malformed();
    }
    return found->second;
}

Buffer& Client::touch(std::uint64_t number, request::Run run, bool writes) {
    OwnedBuffer& buffer = bufferNumbered(number);
    if (run.offset > buffer.bytes || run.bytes > buffer.bytes - run.offset) {
        throw Refusal("the range lies outside its buffer");
    }
    if (run.bytes > 0) {
        noteAccess(number, {{run.offset, run.offset + run.bytes}},
                   writes ? ByteUse::Write : ByteUse::Read);
    }
    return *buffer.memory;
}

void Client::noteAccess(std::uint64_t number, const Intervals& bytes, ByteUse use) {
    if (bytes.empty()) {
        return;
    }
    order_->access(number, bytes, use);
    OwnedBuffer& buffer = bufferNumbered(number);
    if (const CommandLabel* command = order_->current(); command && buffer.madeInHostMemory) {
        if (use == ByteUse::Read) {
            buffer.unfetchedWrite.reset();
        } else if (!buffer.unfetchedWrite) {
            buffer.unfetchedWrite = *command;
        }
    }
}

bool Client::scrambles() const {
    return record_.options.reads == protocol::Reads::Scrambled && order_->current() != nullptr;
}

} // namespace gpulab::engine
