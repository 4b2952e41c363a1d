// The operations that a kernel reaches through the hooks `call` and `inspect`.
#include "engine/runtime/images.h"
#include "engine/runtime/machine.h"
#include "engine/runtime/print.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace gpulab::engine {
namespace {

/// What one launch may print, as much as GPUs' drivers promise. The rest is dropped.
constexpr std::size_t printBytes = (1 << 20) + 4096;

Coordinates coordinatesIn(const std::byte* slot, const ValueType& type) {
    Coordinates at{.integer = type.kind != ValueType::Kind::Float};
    for (std::size_t lane = 0; lane < std::min(type.lanes, 3U); ++lane) {
        std::int32_t integer = 0;
        float real = 0;
        std::memcpy(&integer, slot + 4 * lane, 4);
        std::memcpy(&real, slot + 4 * lane, 4);
        at.values[lane] = at.integer ? static_cast<double>(integer) : real;
    }
    return at;
}

} // namespace

void Machine::report(Incident what, const Site& site, std::int64_t value) {
    for (Observer* observer : observers_) {
        observer->incident(what, *item_, site, value);
    }
}

Shadow Machine::inspect(const Site& site, Shadow shadow) {
    const auto fromHere = [&] {
        return Shadow{originOf({&site, item_})} << originShift | (shadow & laneBits);
    };
    std::int64_t offset = 0;
    switch (site.operation) {
    case Operation::Variable:
        return shadow >= unassigned ? fromHere() : shadow;
    case Operation::Division:
        report(Incident::DivisionByZero, site);
        return fromHere();
    case Operation::Range:
        report(Incident::OutOfRange, site);
        return 0;
    case Operation::Member:
        std::memcpy(&offset, slot(0), sizeof offset);
        report(Incident::MemberOverrun, site, offset);
        return 0;
    default:
        use(shadow, site, UnsetUse::Branch);
        return 0;
    }
}

Shadow Machine::call(const Site& site, Shadow ofOthers, Shadow ofValue) {
    if (ofOthers != 0) {
        use(ofOthers, site, UnsetUse::Index);
    }
    switch (site.operation) {
    case Operation::Copy:
        copy(site);
        break;
    case Operation::Fill:
        fill(site, ofValue);
        break;
    case Operation::Forget:
        forget(site);
        break;
    case Operation::AsyncCopy:
        startCopy(site);
        break;
    case Operation::Print:
        print(site);
        break;
    case Operation::ReadImage:
        return readImage(site);
    case Operation::WriteImage:
        writeImage(site, ofValue);
        break;
    case Operation::QueryImage:
        queryImage(site);
        break;
    case Operation::Poll:
        poll(site);
        break;
    case Operation::Leave:
        group_.leftEarly[item_->warp] |= 1ULL << item_->lane;
        break;
    case Operation::Trap:
    case Operation::Assert:
    case Operation::TooDeep:
        endAbruptly(site);
        break;
    default:
        meet(site, ofValue);
    }
    return 0;
}

void Machine::endAbruptly(const Site& site) {
    item_->state = Item::State::Finished;
    if (site.operation == Operation::TooDeep) {
        tooDeepAt_ = kernel_.place(site.line);
        return;
    }
    const bool asserts = site.operation == Operation::Assert;
    report(asserts ? Incident::FailedAssertion : Incident::Trap, site);
    giveUp(asserts ? LaunchFault::FailedAssertion : LaunchFault::Trap);
    if (asserts && failedAssertions_.size() < printBytes) {
        const auto text = [&](std::size_t index) {
            return stringAt(site, argument(site, index)).value_or("").substr(0, 1000);
        };
        failedAssertions_ +=
            fmt::format("{}:{}: {}: block: [{}], thread: [{}] Assertion `{}` failed.\n", text(1),
                        argument(site, 2), text(3), fmt::join(group_.id, ","),
                        fmt::join(localIds_[item_->local], ","), text(0));
    }
}

void Machine::meet(const Site& site, Shadow ofValue) {
    using enum Operation;
    ItemState& state = *state_;
    state.given = argument(site, site.operation == Barrier ? 1 : 0);
    state.ofGiven = ofValue;
    state.selector = static_cast<std::uint32_t>(argument(site, site.operation == Shuffle ? 1 : 0));
    state.mask =
        site.hasMask ? static_cast<std::uint32_t>(argument(site, site.arguments.size() - 1)) : 0;
    if (site.operation == WaitForCopies) {
        awaitCopies(site);
        state.selector = ~0U;
    }
    const bool wholeGroup = site.operation <= WaitForCopies;
    state.changes += wholeGroup ? 1 : 0;
    item_->state = wholeGroup                ? Item::State::AtBarrier
                   : site.operation == Fence ? Item::State::AtFence
                                             : Item::State::AtWarpCall;
    item_->waitingAt = &site;
}

void Machine::copy(const Site& site) {
    if (const std::uint64_t bytes = argument(site, 2); bytes > 0) {
        Target to = locate(kernel_.sites[site.id + 1], argument(site, 0), bytes, true);
        moveBytes(locate(site, argument(site, 1), bytes, false), to);
    }
}

void Machine::fill(const Site& site, Shadow ofValue) {
    Target target = locate(site, argument(site, 0), argument(site, 2), true);
    if (target.access.bytes > 0 && admit(target)) {
        const auto value = static_cast<std::byte>(argument(site, 1));
        const std::span bytes(target.data, target.access.bytes);
        target.access.keepsValue = std::ranges::count(bytes, value) == std::ssize(bytes);
        std::ranges::fill(bytes, value);
        writeBytes(target, nullptr, ofValue);
    }
}

void Machine::forget(const Site& site) {
    const Target start = locate(site, argument(site, 0), 0, true);
    if (start.data != nullptr && start.access.region->space == Space::Private &&
        start.access.offset == 0) {
        std::memset(start.marks, neverWritten, start.access.region->bytes);
    }
}

/// The first work-item to come starts the copy, and each other must ask for the same.
void Machine::startCopy(const Site& site) {
    const std::size_t index = state_->copiesIssued++;
    const std::uint64_t event = argument(site, 4);
    const AsyncCopy asked{&site,
                          argument(site, 0),
                          argument(site, 1),
                          argument(site, 2),
                          argument(site, 3),
                          event != 0 ? event : index + 1};
    if (index == copies_.size()) {
        copies_.push_back(asked);
    }
    AsyncCopy& known = copies_[index];
    ++known.askers;
    if (known.site != &site || known.to != asked.to || known.from != asked.from ||
        known.count != asked.count || known.stride != asked.stride) {
        report(Incident::CopyMismatch, site);
    }
    setResult(known.event);
}

void Machine::awaitCopies(const Site& site) {
    const auto count = static_cast<std::int32_t>(argument(site, 0));
    for (std::int64_t i = 0; i < count; ++i) {
        std::uint64_t event = 0;
        const Target entry =
            locate(site, argument(site, 1) + i * sizeof event, sizeof event, false);
        if (!admit(entry)) {
            return;
        }
        std::memcpy(&event, entry.data, sizeof event);
        state_->given = mixHash(state_->given, event);
        for (std::size_t k = firstPendingCopy_; k < state_->copiesIssued; ++k) {
            copies_[k].awaited |= copies_[k].event == event;
        }
    }
}

/// A copy may happen at any time until it is awaited. Its data moves as late as it can.
void Machine::advanceCopies() {
    for (std::size_t i = firstPendingCopy_; i < copies_.size(); ++i) {
        AsyncCopy& copy = copies_[i];
        if (!copy.done) {
            if (copy.awaited && copy.askers != launch_.items.size()) {
                report(Incident::CopyMismatch, *copy.site);
            }
            runCopy(copy);
            copy.done = copy.awaited;
        }
    }
    while (firstPendingCopy_ < copies_.size() && copies_[firstPendingCopy_].done) {
        ++firstPendingCopy_;
    }
}

void Machine::runCopy(const AsyncCopy& copy) {
    const Site& site = *copy.site;
    const Region* destination = locate(site, copy.to, 0, false).access.region;
    const bool gathers = destination != nullptr && destination->space == Space::Local;
    for (std::uint64_t i = 0; i < copy.count; ++i) {
        const std::uint64_t at = i * site.bytes;
        Target from = locate(site, copy.from + at * (gathers ? copy.stride : 1), site.bytes, false);
        Target to = locate(site, copy.to + at * (gathers ? 1 : copy.stride), site.bytes, true);
        from.access.item = to.access.item = nullptr;
        from.access.pending = to.access.pending = !copy.awaited;
        moveBytes(from, to);
        publishAccesses();
        ++exchange_.steps;
        if (from.data == nullptr || to.data == nullptr) {
            return;
        }
    }
}

std::optional<std::string> Machine::stringAt(const Site& site, std::uint64_t address) {
    const Target start = locate(site, address, 1, false);
    if (start.data == nullptr) {
        return std::nullopt;
    }
    const auto* text = reinterpret_cast<const char*>(start.data);
    const std::uint64_t room = start.access.region->bytes - start.access.offset;
    return std::string(text, strnlen(text, std::min<std::uint64_t>(room, printBytes)));
}

void Machine::print(const Site& site) {
    std::vector<PrintArgument> arguments;
    for (std::size_t i = 1; i < site.arguments.size(); ++i) {
        const ValueType& type = site.arguments[i];
        arguments.push_back({type.kind == ValueType::Kind::Float     ? PrintArgument::Type::Float
                             : type.kind == ValueType::Kind::Pointer ? PrintArgument::Type::Pointer
                                                                     : PrintArgument::Type::Integer,
                             type.lanes, type.laneBytes, slot(i)});
    }
    std::optional<std::string> text = stringAt(site, argument(site, 0));
    if (text && printed_.size() < printBytes) {
        text = formatPrint(*text, arguments, [&](std::uint64_t at) { return stringAt(site, at); });
        printed_.append(text.value_or(""), 0, printBytes - printed_.size());
    }
    if (!text) {
        report(Incident::BadFormat, site);
    }
    setResult(!text ? -1 : launch_.isCuda() ? static_cast<int>(arguments.size()) : 0);
}

const ImageLayout* Machine::imageAt(std::uint64_t address) const {
    const std::uint64_t number = regionNumberOf(address);
    const Argument* argument =
        number < launch_.regions.size() ? launch_.regions[number].argument : nullptr;
    return argument != nullptr && pixelBytes(argument->image) != 0 ? &argument->image : nullptr;
}

Shadow Machine::readImage(const Site& site) {
    const std::uint64_t address = argument(site, 0);
    const ImageLayout* image = imageAt(address);
    Shadow shadow = 0;
    std::optional<Color> color;
    if (image != nullptr && site.arguments.size() > 1) {
        const std::size_t last = site.arguments.size() - 1;
        const std::size_t bytes = pixelBytes(*image);
        color =
            sampleImage(*image, static_cast<std::uint32_t>(last == 2 ? argument(site, 1) : 0),
                        coordinatesIn(slot(last), site.arguments[last]), [&](std::uint64_t offset) {
                            static constexpr std::array<std::byte, sizeof(Color)> zeros{};
                            const Target pixel = locate(site, address + offset, bytes, false);
                            if (!admit(pixel)) {
                                return std::span(zeros.data(), bytes);
                            }
                            announce(pixel.access);
                            shadow = std::max(shadow, shadowOfBytes(pixel, 0, bytes));
                            return std::span<const std::byte>(pixel.data, bytes);
                        });
    }
    if (!color) {
        report(Incident::OutsideImage, site);
    }
    setResult(color.value_or(Color{}));
    return shadow;
}

void Machine::writeImage(const Site& site, Shadow ofValue) {
    const ImageLayout* image = site.arguments.size() == 3 ? imageAt(argument(site, 0)) : nullptr;
    const auto offset = image != nullptr
                            ? pixelOffset(*image, coordinatesIn(slot(1), site.arguments[1]))
                            : std::nullopt;
    if (!offset) {
        report(Incident::OutsideImage, site);
        return;
    }
    Color color{};
    std::memcpy(color.data(), slot(2), sizeof color);
    std::array<std::byte, sizeof color> pixel{};
    encodePixel(*image, color, pixel);
    // An image with fewer than four channels leaves some lanes out, so only all of them count.
    const Shadow ofPixel = (ofValue & laneBits) == lowLanes(4) ? ofValue : 0;
    if (Target target = locate(site, argument(site, 0) + *offset, pixelBytes(*image), true);
        admit(target)) {
        writeBytes(target, pixel.data(), ofPixel);
    }
}

void Machine::queryImage(const Site& site) {
    const ImageLayout* found = imageAt(argument(site, 0));
    const ImageLayout image = found != nullptr ? *found : ImageLayout();
    if (site.name == "get_image_dim") {
        setResult(Color{static_cast<std::uint32_t>(image.width),
                        static_cast<std::uint32_t>(image.height),
                        static_cast<std::uint32_t>(image.depth), 0});
        return;
    }
    setResult(site.name == "get_image_width"           ? image.width
              : site.name == "get_image_height"        ? image.height
              : site.name == "get_image_depth"         ? image.depth
              : site.name == "get_image_array_size"    ? image.layers
              : site.name == "get_image_channel_order" ? image.channelOrder
                                                       : image.channelType);
}

} // namespace gpulab::engine
