#include "engine/server/clock.h"

#include <algorithm>
#include <array>

namespace gpulab::engine {

/// Chain 0 is at the root. Chain c is chain (c - 1) / 2 of the child (c - 1) % 2.
struct CommandClock::Node {
    std::uint64_t number = 0;
    std::array<Tree, 2> children;
    /// The last tree that was found to add nothing. Without it, a clock that takes in many others
    /// would compare what they share with all that it has gained, again for each.
    mutable std::weak_ptr<const Node> covers;

    bool operator==(const Node& other) const {
        return number == other.number && children == other.children;
    }
};

bool CommandClock::includes(ChainPosition command) const {
    const Node* node = root_.get();
    for (std::uint64_t chain = command.chain; node != nullptr && chain > 0;
         chain = (chain - 1) / 2) {
        node = node->children[(chain - 1) % 2].get();
    }
    return node != nullptr && node->number >= command.number;
}

void CommandClock::add(ChainPosition command) {
    root_ = raised(root_, command.chain, command.number);
}

void CommandClock::merge(const CommandClock& other) {
    root_ = merged(root_, other.root_);
}

CommandClock::Tree CommandClock::raised(const Tree& tree, std::uint64_t chain,
                                        std::uint64_t number) {
    Node node = tree ? *tree : Node();
    if (chain == 0) {
        node.number = std::max(node.number, number);
    } else {
        Tree& child = node.children[(chain - 1) % 2];
        child = raised(child, (chain - 1) / 2, number);
    }
    return std::make_shared<const Node>(std::move(node));
}

CommandClock::Tree CommandClock::merged(const Tree& a, const Tree& b) {
    if (!a || !b || a == b) {
        return a ? a : b;
    }
    if (a->covers.lock() == b) {
        return a;
    }
    Node node{std::max(a->number, b->number),
              {merged(a->children[0], b->children[0]), merged(a->children[1], b->children[1])}};
    if (node == *b && node != *a) {
        return b;
    }
    Tree result = node == *a ? a : std::make_shared<const Node>(std::move(node));
    result->covers = b;
    return result;
}

} // namespace gpulab::engine
