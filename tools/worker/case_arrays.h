// A case's arrays on the device, poisoned and between guard zones, whatever the language.
#pragma once

#include "protocol/protocol.h"

#include <functional>

namespace gpulab::worker {

class CaseArrays {
public:
    /// Gives some bytes of an input array. It is asked for all of them, in order.
    using InputSource = std::function<std::span<const std::byte>(
        std::size_t array, std::size_t offset, std::size_t bytes)>;

    /// Makes the arrays, or keeps those of the last case if they fit, and fills them. Returns the
    /// seconds that the inputs took.
    double load(const protocol::Load& load, const InputSource& input);

    /// Looks at the guard zones, and says which arrays the judge needs to see.
    void inspect(protocol::Report& report);

    /// The result is valid until the next call.
    std::span<const std::byte> download(std::size_t index);

    /// @throws detail::ArgumentMismatch if the problem has none of that name and type.
    double scalarNamed(const char* name, detail::ElementType type) const;

    /// The one piece of host memory that all transfers go through.
    std::span<std::byte> staging(std::size_t bytes);

protected:
    struct Slot {
        detail::ArrayInfo info;
        std::size_t guardBytes = 0;
        std::string hash;
    };

    /// Without `guarded`, arrays have their exact size, so that the engine sees an overrun.
    explicit CaseArrays(bool guarded) : guarded_(guarded) {}
    ~CaseArrays() = default;

    /// Replaces the memory of an array with some for `bytes`, and a guard zone on either side.
    virtual void allocate(std::size_t index, std::size_t bytes, std::size_t guardBytes) = 0;

    /// Offsets count from the start of the first guard zone. Both are complete when they return.
    virtual void write(std::size_t index, std::size_t offset, std::span<const std::byte> data) = 0;
    virtual void read(std::size_t index, std::size_t offset, std::span<std::byte> data) = 0;

    /// @throws detail::ArgumentMismatch if the problem has none of that name and type.
    const Slot& arrayNamed(const char* name, detail::ElementType type) const;

    std::size_t indexOf(const Slot& slot) const { return &slot - slots_.data(); }
    const std::vector<Slot>& slots() const { return slots_; }
    void forgetArrays() { slots_.clear(); }

private:
    void prepare(const protocol::Load& load);
    protocol::ArrayState inspect(std::size_t index);
    void fill(std::size_t index, std::size_t offset, std::size_t bytes, std::size_t poison);
    std::span<const std::byte> fetch(std::size_t index, std::size_t offset, std::size_t bytes);

    bool guarded_;
    std::vector<detail::Scalar> scalars_;
    std::vector<Slot> slots_;
    std::vector<std::byte> staging_;
};

} // namespace gpulab::worker
