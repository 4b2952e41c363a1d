// gpulab-engine: the process in which kernels are compiled, run and checked.
#include "engine/server/server.h"
#include "protocol/parent_channel.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <csignal>
#include <iostream>

namespace gpulab::engine {
namespace {

void serve() {
    const fs::path kitRoot =
        fs::read_symlink("/proc/self/exe").parent_path().parent_path().parent_path();
    // Under the same user, a program could otherwise reach this one's memory and descriptors.
    prctl(PR_SET_DUMPABLE, 0);
    fcntl(channelDescriptor, F_SETFD, FD_CLOEXEC);

    protocol::ParentChannel starter;
    auto setup =
        protocol::receive<protocol::control::Setup>(starter, protocol::control::reportLimit);
    std::signal(SIGXFSZ, SIG_IGN); // Memory that the host shares is a file, and may be too large.
    std::optional<Server> server;
    try {
        server.emplace(std::move(setup), kitRoot);
    } catch (const Refusal& refusal) {
        return protocol::send(starter, protocol::control::Hello{.refusal = refusal.what()});
    } catch (const std::exception& error) {
        return protocol::send(starter, protocol::control::Hello{error.what()});
    }
    protocol::send(starter, protocol::control::Hello{});
    server->run();
}

} // namespace
} // namespace gpulab::engine

int main() {
    try {
        gpulab::engine::serve();
    } catch (const gpulab::protocol::Closed&) {
        return 0;
    } catch (const std::exception& error) {
        std::cerr << "gpulab-engine: " << error.what() << '\n';
    }
    return 1;
}
