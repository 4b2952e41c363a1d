// A helper process's end of its channel to the judge.
#pragma once

#include <gpulab/base/process.h>

#include <sys/socket.h>

#include <cerrno>

namespace gpulab::protocol {

struct ParentChannel {
    static bool send(std::span<const std::byte> bytes) {
        return moveAll(bytes, [](auto rest) {
            return ::send(channelDescriptor, rest.data(), rest.size(), MSG_NOSIGNAL);
        });
    }

    static bool receive(std::span<std::byte> bytes) {
        return moveAll(bytes, [](auto rest) {
            return ::recv(channelDescriptor, rest.data(), rest.size(), MSG_WAITALL);
        });
    }

private:
    static bool moveAll(auto bytes, auto moveSome) {
        while (!bytes.empty()) {
            const ssize_t moved = moveSome(bytes);
            if (moved == 0 || (moved < 0 && errno != EINTR)) {
                return false;
            }
            bytes = bytes.subspan(moved > 0 ? static_cast<std::size_t>(moved) : 0);
        }
        return true;
    }
};

} // namespace gpulab::protocol
