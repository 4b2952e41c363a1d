/// @file
/// One handle for a device and all that belongs to it.
#pragma once

#include <gpulab/buffer.h>

#include <span>
#include <string>

namespace gpulab {

/// A device with its context, an in-order queue that profiles, the programs built for it and a
/// pool of its memory. Use it from one thread at a time.
class Resources {
public:
    /// Opens the device that `GPULAB_DEVICE` names (an index, `cpu`, `gpu` or part of a name), or
    /// else the best: a discrete GPU, then an integrated one, then a CPU.
    /// @throws std::runtime_error if there is no such device.
    Resources();

    /// Opens `device`.
    explicit Resources(const cl::Device& device);

    Resources(const Resources&) = delete;
    Resources& operator=(const Resources&) = delete;
    ~Resources();

    /// The device.
    const cl::Device& device() const { return device_; }

    /// A context that holds that device alone.
    const cl::Context& context() const { return context_; }

    /// The queue.
    const cl::CommandQueue& queue() const { return queue_; }

    /// Returns the program in `file`, built with `options` such as `"-D TILE=16"`. It is read and
    /// built on the first call only.
    /// @throws cl::Error if it does not build, after printing the log.
    cl::Program program(const std::string& file, const std::string& options = "");

    /// Returns a new kernel object, with no arguments set, for `name` in `program(file, options)`.
    cl::Kernel kernel(const std::string& file, const std::string& name,
                      const std::string& options = "");

    /// Returns memory for `count` elements, with undefined content. When the last gpulab::Buffer
    /// that refers to it goes, the pool may hand it out again, at once: work already on queue()
    /// is safe, since that runs in order, but work on another queue must have finished.
    /// @throws std::length_error if the device cannot hold that much in one buffer.
    template <typename T>
    Buffer<T> allocate(std::size_t count) {
        const std::shared_ptr<cl::Buffer> loan = borrow(count, sizeof(T));
        Buffer<T> buffer(*loan, count);
        buffer.loan_ = loan;
        return buffer;
    }

    /// Copies `from` to the device, and waits. A dry run copies nothing.
    /// @throws std::length_error unless both have the same number of elements.
    template <typename T>
    void upload(const Buffer<T>& to, std::span<const std::type_identity_t<T>> from) const {
        static_assert(!std::is_const_v<T>, "a buffer of const cannot be written");
        if (shouldCopy(from.size(), to.size())) {
            cl::Event written; // A blocking write need not be complete when it returns.
            queue_.enqueueWriteBuffer(to, CL_TRUE, 0, to.bytes(), from.data(), nullptr, &written);
            written.wait();
        }
    }

    /// Copies `from` to the host, and waits. A dry run leaves `to` as it is.
    /// @throws std::length_error unless both have the same number of elements.
    template <typename T>
    void download(std::span<std::remove_const_t<T>> to, const Buffer<T>& from) const {
        if (shouldCopy(to.size(), from.size())) {
            queue_.enqueueReadBuffer(from, CL_TRUE, 0, from.bytes(), to.data());
        }
    }

    /// The bytes that allocate() has lent and not got back.
    std::size_t currentBytes() const;

    /// The most that currentBytes() has been. The pool does not grow beyond this.
    std::size_t peakBytes() const;

    /// Sets peakBytes() to currentBytes().
    void resetPeak();

    /// Frees the pool's memory that is not in use.
    void releaseUnusedMemory();

    /// Returns a handle to the same device and programs, with an empty pool of its own, on which
    /// launchKernel(), allocate(), upload() and download() check and count but do no device work.
    /// Its peakBytes() is then what the same calls would use. Calls on queue() are still real.
    Resources dryRun() const { return Resources(this); }

    /// Whether this handle came from dryRun().
    bool isDryRun() const { return dryRun_; }

private:
    std::shared_ptr<cl::Buffer> borrow(std::size_t count, std::size_t elementBytes);

    explicit Resources(const Resources* real);
    bool shouldCopy(std::size_t hostCount, std::size_t deviceCount) const;

    struct Programs;
    struct Pool;
    cl::Device device_;
    cl::Context context_;
    cl::CommandQueue queue_;
    std::shared_ptr<Programs> programs_;
    std::unique_ptr<Pool> pool_;
    bool dryRun_ = false;
};

} // namespace gpulab
