// The engine's event loop: the control channel, and a connection for each program.
#pragma once

#include "engine/server/client.h"
#include "protocol/packets.h"

#include <gpulab/base/files.h>

#include <list>

namespace gpulab::engine {

class Server {
public:
    /// @throws MachineError if the engine cannot work on this machine, and Refusal if it
    /// does not take the CUDA program.
    Server(protocol::control::Setup setup, const fs::path& kitRoot);

    /// @throws protocol::Closed when the starter has gone, which is the only way out.
    [[noreturn]] void run();

private:
    struct Connection {
        Descriptor socket;
        Client client;
        protocol::PacketReader reader{protocol::request::sizeLimit};
        /// A program that does not take its reply must not hold up the engine.
        std::optional<std::string> reply;
        Descriptor passed{-1};
        std::size_t sentBytes = 0;
        bool closed = false;
    };

    void acceptPrograms();
    void addConnection(Descriptor socket);

    /// Moves one packet. Returns false if there is nothing to do for now.
    static bool step(Connection& connection);

    /// Takes at most `packets` from each program, and drops the connections that have ended.
    void servePrograms(int packets);

    void serveStarter();

    protocol::control::Setup setup_;
    Device device_;
    CudaProgram cuda_;
    CaseRecord record_;
    Descriptor listener_;
    std::list<Connection> connections_;
};

} // namespace gpulab::engine
