#include "engine/server/server.h"

#include "gpu/launch_time.h"
#include "protocol/parent_channel.h"

#include <gpulab/base/errors.h>

#include <fcntl.h>
#include <sys/un.h>

namespace gpulab::engine {
namespace {

namespace control = protocol::control;

/// More than a socket holds. It keeps a program that never stops writing from delaying a report.
constexpr int pendingPacketLimit = 1 << 16;

Descriptor listenAt(const std::string& path) {
    sockaddr_un address{.sun_family = AF_UNIX};
    if (path.size() >= sizeof address.sun_path) {
        throw MachineError("the path " + path +
                           " is too long for a socket. Set TMPDIR to a "
                           "folder with a shorter one.");
    }
    path.copy(address.sun_path, path.size());
    Descriptor listener(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (bind(listener.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        throw MachineError("the engine cannot listen at " + path + ": " + std::strerror(errno) +
                           ". Set TMPDIR to a folder that can hold a socket.");
    }
    return listener;
}

} // namespace

Server::Server(control::Setup setup, const fs::path& kitRoot)
    : setup_(std::move(setup)), device_(setup_.gpu, setup_.macros, kitRoot) {
    if (!setup_.cudaUnits.empty()) {
        cuda_.code = device_.linkCuda(std::exchange(setup_.cudaUnits, {}), cuda_.module);
    }
    if (setup_.socketPath.empty()) {
        addConnection(Descriptor(control::programDescriptor));
    } else {
        listener_ = listenAt(setup_.socketPath);
    }
}

void Server::run() {
    for (std::vector<pollfd> watched;;) {
        watched = {{channelDescriptor, POLLIN, 0}, {listener_.get(), POLLIN, 0}};
        for (const Connection& connection : connections_) {
            const short events = connection.reply ? POLLOUT : POLLIN;
            watched.push_back({connection.socket.get(), events, 0});
        }
        if (poll(watched.data(), watched.size(), -1) < 0) {
            continue;
        }
        if (watched[0].revents != 0) {
            serveStarter();
        } else if (watched[1].revents != 0) {
            acceptPrograms();
        } else {
            servePrograms(32);
        }
    }
}

void Server::acceptPrograms() {
    for (int socket = 0; (socket = accept4(listener_.get(), nullptr, nullptr, 0)) >= 0;) {
        addConnection(Descriptor(socket));
    }
}

void Server::addConnection(Descriptor socket) {
    fcntl(socket.get(), F_SETFD, FD_CLOEXEC); // The compiler is not to inherit it.
    connections_.push_back({std::move(socket), Client(device_, setup_, cuda_, record_)});
}

bool Server::step(Connection& connection) {
    const int socket = connection.socket.get();
    if (connection.reply) {
        if (protocol::sendPacket(socket, *connection.reply, connection.sentBytes, MSG_DONTWAIT,
                                 connection.passed.get())) {
            connection.passed = Descriptor();
            if (connection.sentBytes == connection.reply->size()) {
                connection.reply.reset();
            }
        } else if (errno == EAGAIN || errno == EINTR) {
            return false;
        } else {
            connection.reply.reset(); // The program has gone, but what it sent still counts.
        }
        return true;
    }
    using Result = protocol::PacketReader::Result;
    try {
        const Result result = connection.reader.receive(socket, MSG_DONTWAIT);
        if (result == Result::Message) {
            connection.reply = connection.client.handle(connection.reader.message());
            connection.passed = connection.client.takeDescriptor();
            connection.sentBytes = 0;
        }
        connection.closed = result == Result::Closed;
        return result == Result::Message || result == Result::Packet;
    } catch (const wire::Malformed&) {
        connection.closed = true; // No driver sends that. What was found so far stands.
        return false;
    }
}

void Server::servePrograms(int packets) {
    for (Connection& connection : connections_) {
        for (int left = packets; left > 0 && step(connection);) {
            --left;
        }
        if (connection.closed && !setup_.socketPath.empty()) {
            connection.client.endCase();
        }
    }
    connections_.remove_if([](const Connection& connection) { return connection.closed; });
}

void Server::serveStarter() {
    protocol::ParentChannel starter;
    const auto request = protocol::receive<control::Request>(starter);
    servePrograms(pendingPacketLimit);
    if (request.type == control::Request::Type::Begin) {
        record_ = {.options = request.options};
        device_.beginCase(request.options.policy, request.options.readsAreOutput);
        for (Connection& connection : connections_) {
            connection.client.beginCase();
        }
        protocol::send(starter, control::Hello{});
        return;
    }
    for (Connection& connection : connections_) {
        connection.client.endCase();
    }
    Simulation& simulation = record_.report.simulation = device_.endCase();
    simulation.profile.host = simulation.sampledProfile.host = record_.counts;
    addHostTime(record_.counts, setup_.gpu, simulation.prediction);
    if (simulation.failure.empty()) {
        simulation.failure = record_.failure;
    }
    protocol::send(starter, record_.report);
    record_ = {.ended = true};
}

} // namespace gpulab::engine
