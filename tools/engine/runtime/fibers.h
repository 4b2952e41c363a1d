// A stack for each work-item that is under way, and the switches between them and the scheduler.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace gpulab::engine {

/// A fiber may be abandoned wherever it pauses, so its frames must own nothing there.
class Fibers {
public:
    using Body = void (*)(void* argument);

    /// Abandons all fibers. Those that follow run `body`, and may use `stackBytes`.
    void reset(Body body, void* argument, std::size_t stackBytes);

    /// Returns a number from 1 on. One that was released goes on where it paused, so a body is a
    /// loop. @throws std::bad_alloc
    std::uint32_t create();
    void release(std::uint32_t fiber) { free_.push_back(fiber); }

    /// Pauses the caller, and goes on with `fiber`. A fiber's body must not return.
    void switchTo(std::uint32_t fiber);

    /// Stands for the thread's own stack.
    static constexpr std::uint32_t scheduler = 0;

private:
    struct Unmap {
        std::size_t bytes;
        void operator()(std::byte* stack) const;
    };
    struct Fiber {
        std::unique_ptr<std::byte, Unmap> stack;
        void* context = nullptr;
    };

    std::vector<Fiber> fibers_;
    std::uint32_t running_ = scheduler, paused_ = scheduler;
    std::vector<std::uint32_t> free_;
    std::size_t stackBytes_ = 0;
    Body body_ = nullptr;
    void* argument_ = nullptr;
};

} // namespace gpulab::engine
