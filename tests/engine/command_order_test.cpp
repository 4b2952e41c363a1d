// The order of commands, against a plain model that keeps the set of all that each command follows.
#include "engine/server/command_order.h"
#include "support/test.h"

#include <ctime>
#include <numeric>
#include <random>
#include <set>

using namespace gpulab;

namespace {

using engine::ByteUse;
using SentCommand = protocol::request::Command;

struct ModelCommand {
    SentCommand::Kind kind = SentCommand::Kind::Kernel;
    std::uint64_t start = 0, end = 0;
    ByteUse use = ByteUse::Read;
    std::set<std::size_t> earlier;

    bool overlaps(const ModelCommand& other) const {
        return start < other.end && other.start < end;
    }
    bool isKernel() const { return kind == SentCommand::Kind::Kernel; }
};

class OrderModel {
public:
    /// Returns whether it conflicts with an earlier command.
    bool add(ModelCommand command, const std::vector<std::uint64_t>& after) {
        command.earlier = complete_;
        for (const std::uint64_t number : after) {
            include(command.earlier, number - 1);
        }
        bool conflict = false;
        for (std::size_t i = 0; i < commands_.size(); ++i) {
            conflict |= !command.earlier.contains(i) && command.overlaps(commands_[i]) &&
                        (command.use == ByteUse::Write || command.use != commands_[i].use);
        }
        waits_ += std::exchange(justWaited_, false) ? 1 : 0;
        commands_.push_back(std::move(command));
        return conflict;
    }

    void hostKnows(std::uint64_t number) {
        justWaited_ |= !complete_.contains(number - 1);
        include(complete_, number - 1);
    }

    HostCounts counts() const {
        HostCounts counts{.waits = waits_};
        for (std::size_t i = 0; i < commands_.size(); ++i) {
            const ModelCommand& transfer = commands_[i];
            const std::uint64_t bytes = transfer.isKernel() ? 0 : transfer.end - transfer.start;
            bool free = false;
            for (std::size_t k = 0; k < commands_.size(); ++k) {
                free |=
                    isFed(k) && !transfer.earlier.contains(k) && !commands_[k].earlier.contains(i);
            }
            counts.copiedBytes += bytes;
            (transfer.use == ByteUse::Write ? counts.uploadedBytes : counts.downloadedBytes) +=
                bytes;
            (transfer.use == ByteUse::Write ? counts.freeUploadBytes : counts.freeDownloadBytes) +=
                free ? bytes : 0;
        }
        return counts;
    }

private:
    void include(std::set<std::size_t>& set, std::size_t index) const {
        set.insert(index);
        set.insert(commands_[index].earlier.begin(), commands_[index].earlier.end());
    }

    bool isFed(std::size_t k) const {
        return commands_[k].isKernel() &&
               std::any_of(commands_.begin(), commands_.begin() + k,
                           [&](const ModelCommand& other) {
                               return other.kind == SentCommand::Kind::Upload &&
                                      other.overlaps(commands_[k]);
                           });
    }

    std::vector<ModelCommand> commands_;
    std::set<std::size_t> complete_;
    std::uint64_t waits_ = 0;
    bool justWaited_ = false;
};

using Predecessors = std::vector<std::uint64_t>;
using QueueShape = Predecessors (*)(std::uint64_t number, std::uint64_t count);

Predecessors oneQueue(std::uint64_t number, std::uint64_t /*count*/) {
    return {number - 1};
}

Predecessors threeQueuesWithEvents(std::uint64_t number, std::uint64_t /*count*/) {
    return {number - 3, number - 7};
}

Predecessors outOfOrderWithOneBarrier(std::uint64_t number, std::uint64_t count) {
    Predecessors after(number == count / 2 ? number - 1 : 0);
    std::iota(after.begin(), after.end(), 1);
    return number > count / 2 ? Predecessors{count / 2} : after;
}

/// The CPU time of `count` kernels that update a word each, and of the waits for them.
double secondsToOrder(std::uint64_t count, QueueShape shape) {
    const std::clock_t began = std::clock();
    engine::CaseRecord record;
    engine::CommandOrder order(record, Language::OpenCl);
    for (std::uint64_t number = 1; number <= count; ++number) {
        order.begin(
            {.number = number, .kind = SentCommand::Kind::Kernel, .after = shape(number, count)});
        order.access(1, {{0, 64}}, ByteUse::Read);
        order.access(2, {{4 * number, 4 * number + 4}}, ByteUse::Write);
    }
    for (std::uint64_t number = count / 2; number <= count; ++number) {
        order.hostKnows(number);
    }
    CHECK(record.report.unsafe.empty());
    return static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
}

} // namespace

TEST_CASE("command order: random programs get the model's first conflict, and its counts") {
    int conflicts = 0;
    for (unsigned seed = 0; seed < 300; ++seed) {
        CAPTURE(seed);
        std::mt19937 random(seed);
        engine::CaseRecord record;
        engine::CommandOrder order(record, Language::OpenCl);
        OrderModel model;
        bool conflict = false;
        for (std::uint64_t number = 1; number <= 25; ++number) {
            ModelCommand command{static_cast<SentCommand::Kind>(1 + random() % 3),
                                 random() % (100 + 5 * seed)};
            command.end = command.start + 1 + random() % 12;
            command.use = command.isKernel() ? static_cast<ByteUse>(random() % 3)
                          : command.kind == SentCommand::Kind::Upload ? ByteUse::Write
                                                                      : ByteUse::Read;
            SentCommand sent{.number = number, .kind = command.kind};
            sent.movedBytes = command.isKernel() ? 0 : command.end - command.start;
            for (auto left = random() % 4; left > 0 && number > 1; --left) {
                sent.after.push_back(number - 1 -
                                     random() % std::min<std::uint64_t>(number - 1, 5));
            }
            order.begin(sent);
            order.access(1, {{command.start, command.end}}, command.use);
            conflict |= model.add(command, sent.after);
            REQUIRE(record.report.unsafe.empty() == !conflict);
            if (random() % 5 == 0) {
                const std::uint64_t known = number - random() % std::min<std::uint64_t>(number, 3);
                order.hostKnows(known);
                model.hostKnows(known);
            }
        }
        CHECK(wire::encode(record.counts) == wire::encode(model.counts()));
        conflicts += conflict ? 1 : 0;
    }
    CHECK(conflicts > 50);
    CHECK(conflicts < 280);
}

TEST_CASE("command order: the time grows with the commands, and not with their square") {
    const QueueShape shape = GENERATE(&oneQueue, &threeQueuesWithEvents, &outOfOrderWithOneBarrier);
    CHECK(secondsToOrder(50'000, shape) < 40 * secondsToOrder(5'000, shape) + 0.5);
}

TEST_CASE("command order: strided kernels conflict only where they share a byte") {
    const auto strided = [](std::uint64_t first) {
        Intervals bytes;
        for (std::uint64_t start = first; start < 100'000; start += 8) {
            bytes.emplace_back(start, start + 4);
        }
        return bytes;
    };
    const auto conflict = [](const Intervals& first, const Intervals& second, bool linked) {
        engine::CaseRecord record;
        engine::CommandOrder order(record, Language::OpenCl);
        order.begin({.number = 1});
        order.access(1, first, ByteUse::Write);
        order.begin({.number = 2, .after = Predecessors(linked ? 1 : 0, 1)});
        order.access(1, second, ByteUse::Read);
        return !record.report.unsafe.empty();
    };
    CHECK_FALSE(conflict(strided(0), strided(4), false));
    CHECK(conflict(strided(0), strided(3), false));
    CHECK_FALSE(conflict(strided(0), strided(3), true));
    CHECK_FALSE(conflict(strided(0), {{804, 808}}, false));
    CHECK(conflict(strided(0), {{804, 809}}, false));
    CHECK_FALSE(conflict({{804, 808}}, strided(0), false));
    CHECK(conflict({{803, 808}}, strided(0), false));
}

TEST_CASE("command order: a driver that skips a number is refused") {
    engine::CaseRecord record;
    engine::CommandOrder order(record, Language::OpenCl);
    order.begin({.number = 5, .after = {0, 4, 5, UINT64_MAX}});
    CHECK_THROWS_AS(order.begin({.number = 7}), wire::Malformed);
}
