// Vector clocks over chains of commands. Copies share their nodes, so that a program with very
// many independent commands pays for the differences between two clocks, and not for their size.
#pragma once

#include <cstdint>
#include <memory>

namespace gpulab::engine {

/// Each command of a chain waits for the one before it, and has a higher number.
struct ChainPosition {
    std::uint64_t chain = 0, number = 0;
};

/// A set of commands that holds, with each, all those before it in its chain.
class CommandClock {
public:
    bool includes(ChainPosition command) const;
    void add(ChainPosition command);
    void merge(const CommandClock& other);

private:
    struct Node;
    using Tree = std::shared_ptr<const Node>;

    static Tree raised(const Tree& tree, std::uint64_t chain, std::uint64_t number);
    static Tree merged(const Tree& a, const Tree& b);

    Tree root_;
};

} // namespace gpulab::engine
