/// @file
/// A message on its way.
#pragma once

#include <gpulab/packing/datatype.h>

#include <exception>
#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace gpulab::packing {

namespace detail {

struct Transfer {
    MPI_Request handle = MPI_REQUEST_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    Datatype datatype;
    std::optional<int> expectedElements; // Set for a receive.
    std::function<void()> finish;        // It holds the views.
    std::size_t elementBytes = 1;
};

/// By default MPI aborts on a message that is too long, and says nothing of its size.
class ErrorsReturn {
public:
    explicit ErrorsReturn(MPI_Comm comm) : comm_(comm) {
        MPI_Comm_get_errhandler(comm_, &before_);
        MPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    }
    ErrorsReturn(const ErrorsReturn&) = delete;
    ErrorsReturn& operator=(const ErrorsReturn&) = delete;
    ~ErrorsReturn() {
        MPI_Comm_set_errhandler(comm_, before_);
        MPI_Errhandler_free(&before_);
    }

private:
    MPI_Comm comm_;
    MPI_Errhandler before_ = MPI_ERRHANDLER_NULL;
};

[[noreturn]] inline void failOnSize(int expected, int source, const std::string& arrived) {
    throw MessageError("the receiving view has " + std::to_string(expected) +
                       " elements, but the message from rank " + std::to_string(source) + " has " +
                       arrived + ". Both ends need the same extents and element type.");
}

/// Elements cannot be counted when the sender's are of another size, or more than an `int` holds.
inline std::size_t bytesOf(const MPI_Status& status) {
    MPI_Count bytes = 0;
    MPI_Get_elements_x(&status, MPI_BYTE, &bytes);
    return static_cast<std::size_t>(bytes);
}

inline std::string lengthText(std::size_t bytes, std::size_t elementBytes) {
    return bytes % elementBytes == 0 ? std::to_string(bytes / elementBytes)
                                     : std::to_string(bytes) + " bytes, of another type";
}

inline void checkSize(const Transfer& transfer, int outcome, const MPI_Status& status) {
    const int expected = *transfer.expectedElements;
    int kind = MPI_SUCCESS;
    MPI_Error_class(outcome, &kind);
    if (kind == MPI_ERR_TRUNCATE) {
        failOnSize(expected, status.MPI_SOURCE, "more");
    }
    check(outcome, "receiving");
    if (const std::size_t bytes = bytesOf(status);
        bytes != static_cast<std::size_t>(expected) * transfer.elementBytes) {
        failOnSize(expected, status.MPI_SOURCE, lengthText(bytes, transfer.elementBytes));
    }
}

} // namespace detail

/// Keeps a message's views and datatype alive, and unpacks when a receive completes.
///
/// While it waits for a receive, the communicator's error handler is `MPI_ERRORS_RETURN`, so only
/// one thread at a time may do that on one communicator.
class [[nodiscard]] Request {
public:
    /// A request that is complete.
    Request() = default;
    /// isend() and irecv() call this.
    explicit Request(detail::Transfer transfer) : transfer_(std::move(transfer)) {}
    /// Leaves `other` complete.
    Request(Request&& other) noexcept : transfer_(std::exchange(other.transfer_, {})) {}
    /// Ends the message that this held as the destructor would.
    Request& operator=(Request other) noexcept {
        transfer_.swap(other.transfer_);
        return *this;
    }

    /// Waits, since MPI may still use the buffers; an error then ends the program. If an exception
    /// is on its way, a receive is cancelled instead and errors are dropped.
    ~Request() { // NOLINT(bugprone-exception-escape): a lost error would be worse
        if (!transfer_ || std::uncaught_exceptions() == 0) {
            wait();
            return;
        }
        const detail::ErrorsReturn quiet(transfer_->comm);
        if (transfer_->expectedElements) {
            MPI_Cancel(&transfer_->handle);
        }
        MPI_Wait(&transfer_->handle, MPI_STATUS_IGNORE);
    }

    /// Returns when a sent view may be changed, or a received one is unpacked and fenced.
    /// @throws MessageError if the message had another size. The request is complete even so.
    void wait() { complete(true); }

    /// The same if the message is through; otherwise it returns false at once.
    bool test() { return complete(false); }

private:
    bool complete(bool block) {
        if (!transfer_) {
            return true;
        }
        MPI_Status status{};
        int done = 1;
        int outcome = MPI_SUCCESS;
        {
            std::optional<detail::ErrorsReturn> quiet;
            if (transfer_->expectedElements) {
                quiet.emplace(transfer_->comm);
            }
            outcome = block ? MPI_Wait(&transfer_->handle, &status)
                            : MPI_Test(&transfer_->handle, &done, &status);
        }
        if (outcome == MPI_SUCCESS && done == 0) {
            return false;
        }
        const detail::Transfer ended = *std::exchange(transfer_, {});
        if (ended.expectedElements) {
            detail::checkSize(ended, outcome, status);
        }
        detail::check(outcome, "sending");
        ended.finish();
        return true;
    }

    std::optional<detail::Transfer> transfer_;
};

/// Waits for them all. @throws MessageError for the first that failed, once all are complete.
inline void waitAll(std::span<Request> requests) {
    std::exception_ptr first;
    for (Request& request : requests) {
        try {
            request.wait();
        } catch (const MessageError&) {
            if (!first) {
                first = std::current_exception();
            }
        }
    }
    if (first) {
        std::rethrow_exception(first);
    }
}

} // namespace gpulab::packing
