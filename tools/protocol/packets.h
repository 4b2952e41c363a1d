// Messages between a driver and the engine, over a SOCK_SEQPACKET socket. The program under test
// holds that socket too, so each packet has a mark, and one without it is dropped.
#pragma once

#include "protocol/wire.h"

#include <gpulab/base/files.h>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cerrno>

namespace gpulab::protocol {

constexpr std::string_view packetMark{"\x89gpulab\x01", 8};
constexpr std::size_t packetPayload = 64 << 10; ///< Well within a socket's default buffer.

/// The byte after the mark. A Whole message may come between the parts of a longer one.
enum class PacketRole : char { Whole, Part, LastPart };

/// Room for the one descriptor that a packet may bring.
struct alignas(cmsghdr) DescriptorRoom {
    std::array<char, CMSG_SPACE(sizeof(int))> bytes{};

    void attachTo(msghdr& header) {
        header.msg_control = bytes.data();
        header.msg_controllen = bytes.size();
    }
};

/// Sends the packet of `message` that starts at `sent`, and advances that. Returns false with
/// `errno` set if it cannot. A signal handler may call it.
inline bool sendPacket(int socket, std::string_view message, std::size_t& sent, int flags = 0,
                       int descriptor = -1) {
    const std::size_t bytes = std::min(message.size() - sent, packetPayload);
    PacketRole role = PacketRole::Part;
    if (sent + bytes == message.size()) {
        role = sent == 0 ? PacketRole::Whole : PacketRole::LastPart;
    }
    std::array<iovec, 3> parts{{{const_cast<char*>(packetMark.data()), packetMark.size()},
                                {&role, 1},
                                {const_cast<char*>(message.data()) + sent, bytes}}};
    msghdr header{.msg_iov = parts.data(), .msg_iovlen = parts.size()};
    DescriptorRoom room;
    if (descriptor >= 0) {
        room.attachTo(header);
        cmsghdr* control = CMSG_FIRSTHDR(&header);
        control->cmsg_len = CMSG_LEN(sizeof descriptor);
        control->cmsg_level = SOL_SOCKET;
        control->cmsg_type = SCM_RIGHTS;
        std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
    }
    if (sendmsg(socket, &header, flags | MSG_NOSIGNAL) < 0) {
        return false;
    }
    sent += bytes;
    return true;
}

class PacketReader {
public:
    enum class Result : std::uint8_t { Message, Packet, Nothing, Closed };

    explicit PacketReader(std::size_t limitBytes) : limitBytes_(limitBytes) {}

    /// Takes one packet. After Message, message() is valid until the next call. A descriptor that
    /// comes with it is dropped, unless `passed` is given.
    /// @throws wire::Malformed if a message is longer than the limit.
    Result receive(int socket, int flags = 0, Descriptor* passed = nullptr) {
        const ssize_t got = take(socket, flags, passed);
        if (got < 0) {
            if (errno == EINTR || errno == ECONNRESET) { // What it sent before it left comes next.
                return Result::Packet;
            }
            return errno == EAGAIN ? Result::Nothing : Result::Closed;
        }
        if (got == 0 && hasEnded(socket)) {
            return Result::Closed;
        }
        const std::string_view packet(packet_.data(), static_cast<std::size_t>(got));
        if (packet.size() <= packetMark.size() || !packet.starts_with(packetMark)) {
            return Result::Packet;
        }
        const auto role = static_cast<PacketRole>(packet[packetMark.size()]);
        message_ = packet.substr(packetMark.size() + 1);
        if (role == PacketRole::Whole) {
            return Result::Message;
        }
        if (parts_.size() + message_.size() > limitBytes_) {
            throw wire::Malformed();
        }
        parts_ += message_;
        if (role == PacketRole::Part) {
            return Result::Packet;
        }
        joined_.swap(parts_);
        parts_.clear();
        message_ = joined_;
        return Result::Message;
    }

    std::string_view message() const { return message_; }

private:
    ssize_t take(int socket, int flags, Descriptor* passed) {
        iovec whole{packet_.data(), packet_.size()};
        msghdr header{.msg_iov = &whole, .msg_iovlen = 1};
        DescriptorRoom room;
        if (passed != nullptr) {
            room.attachTo(header);
        }
        const ssize_t got = recvmsg(socket, &header, flags | MSG_CMSG_CLOEXEC);
        if (const cmsghdr* control = CMSG_FIRSTHDR(&header);
            got > 0 && passed != nullptr && control != nullptr) {
            int descriptor = -1;
            std::memcpy(&descriptor, CMSG_DATA(control), sizeof descriptor);
            *passed = Descriptor(descriptor);
        }
        return got;
    }

    /// recvmsg() returns 0 for an empty packet too.
    static bool hasEnded(int socket) {
        pollfd state{.fd = socket, .events = POLLRDHUP};
        int waitingBytes = 0;
        return poll(&state, 1, 0) > 0 &&
               (ioctl(socket, FIONREAD, &waitingBytes) != 0 || waitingBytes == 0);
    }

    std::size_t limitBytes_;
    std::string packet_ = std::string(packetMark.size() + 1 + packetPayload, '\0');
    std::string parts_, joined_;
    std::string_view message_;
};

} // namespace gpulab::protocol
