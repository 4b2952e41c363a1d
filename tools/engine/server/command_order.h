// Finds missing waits. On the engine every command runs at once, so nothing goes wrong by chance;
// this works out what the program was really promised about their order, and holds it to that.
#pragma once

#include "engine/server/access_history.h"
#include "engine/server/case_record.h"
#include "engine/server/overlap_counter.h"
#include "protocol/engine_requests.h"

#include <deque>

namespace gpulab::engine {

class CommandOrder {
public:
    CommandOrder(CaseRecord& record, Language language)
        : record_(record), queue_(language == Language::Cuda ? "stream" : "in-order queue"),
          overlap_(record.counts) {}

    /// The accesses that follow are this command's. @throws wire::Malformed for a wrong number.
    void begin(protocol::request::Command command);

    /// `bytes` are sorted and disjoint.
    void access(std::uint64_t buffer, const Intervals& bytes, ByteUse use);

    /// The kernel uses some of these bytes. That counts for overlap, and shows no missing wait.
    void noteKernelData(std::uint64_t buffer, std::uint64_t start, std::uint64_t end);

    /// Null for one of the kit's own.
    const CommandLabel* current() const {
        return current_ ? commands_.back().label.get() : nullptr;
    }

    /// Null if the host knows that it and all before it are complete.
    const CommandLabel* find(std::uint64_t number) const;

    void hostKnows(std::uint64_t number);
    void forgetBuffer(std::uint64_t buffer);

    /// The non-blocking reads and maps that the host has not waited for.
    std::vector<const CommandLabel*> unwaitedReads() const;

private:
    struct Command {
        AccessHistory::Label label;
        CommandClock clock; ///< Itself, and all that is sure to be complete when it starts.
        bool showsData = false;
        bool endsChain = true;
    };

    /// What the accesses of the last command still have to show.
    struct Current {
        bool uploads = false, unfedKernel = false, conflicted = false;
    };

    bool has(std::uint64_t number) const { return number - firstNumber_ < commands_.size(); }
    void noteHostData(const protocol::request::Command& command);

    CaseRecord& record_;
    std::string queue_; ///< What keeps commands in order, for messages.
    OverlapCounter overlap_;
    std::deque<Command> commands_; ///< From the first that the host does not know to be complete.
    std::uint64_t firstNumber_ = 0, chains_ = 0;
    std::optional<Current> current_;
    CommandClock complete_; ///< As far as the host can know.
    bool justWaited_ = false;
    std::map<std::uint64_t, AccessHistory> histories_; ///< By buffer.
};

} // namespace gpulab::engine
