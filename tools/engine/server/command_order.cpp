#include "engine/server/command_order.h"

#include <utility>

namespace gpulab::engine {

using CommandKind = protocol::request::Command::Kind;

void CommandOrder::begin(protocol::request::Command command) {
    current_.reset();
    if (command.number == 0) {
        return;
    }
    if (commands_.empty()) {
        firstNumber_ = command.number;
    } else if (command.number != firstNumber_ + commands_.size()) {
        throw wire::Malformed();
    }
    noteHostData(command);
    ++record_.commands;
    record_.counts.copiedBytes += command.movedBytes;
    record_.counts.waits += std::exchange(justWaited_, false) ? 1 : 0;

    CommandClock clock = complete_;
    std::optional<std::uint64_t> chain;
    for (const std::uint64_t number : command.after) {
        if (has(number)) {
            Command& earlier = commands_[number - firstNumber_];
            clock.merge(earlier.clock);
            if (!chain && std::exchange(earlier.endsChain, false)) {
                chain = earlier.label->position.chain;
            }
        }
    }
    const ChainPosition position{chain ? *chain : chains_++, command.number};
    clock.add(position);

    const bool moves = command.movedBytes > 0;
    const bool uploads = moves && command.kind == CommandKind::Upload;
    if (uploads || (moves && command.kind == CommandKind::Download)) {
        overlap_.addTransfer(position, clock, command.movedBytes, uploads);
    }
    current_ = {.uploads = uploads, .unfedKernel = command.kind == CommandKind::Kernel};
    commands_.push_back({std::make_shared<const CommandLabel>(CommandLabel{
                             position, std::move(command.what), std::move(command.stack)}),
                         std::move(clock), command.showsData()});
}

void CommandOrder::noteHostData(const protocol::request::Command& command) {
    protocol::control::CaseReport& report = record_.report;
    report.hostRead |= command.showsData();
    report.hostWroteAfterRead |= report.hostRead && (command.kind == CommandKind::Upload ||
                                                     command.kind == CommandKind::MapForUpdate);
    if (command.showsData() && !command.blocking && !report.lateRead &&
        record_.options.reads == protocol::Reads::Late) {
        report.lateRead = {{.kind = FindingKind::MissingWait,
                            .message = "the host uses the data of a non-blocking " + command.what +
                                       " before it has waited for it"},
                           command.stack};
    }
}

void CommandOrder::noteKernelData(std::uint64_t buffer, std::uint64_t start, std::uint64_t end) {
    if (current_ && current_->unfedKernel && overlap_.wasUploaded(buffer, start, end)) {
        overlap_.addKernel(commands_.back().label->position, commands_.back().clock);
        current_->unfedKernel = false;
    }
}

void CommandOrder::access(std::uint64_t buffer, const Intervals& bytes, ByteUse use) {
    if (!current_) {
        return;
    }
    const Command& command = commands_.back();
    for (const auto& [start, end] : bytes) {
        if (current_->uploads) {
            overlap_.noteUploaded(buffer, start, end);
        } else {
            noteKernelData(buffer, start, end);
        }
    }
    const auto earlier = histories_[buffer].access(command.label, command.clock, bytes, use);
    if (earlier && !std::exchange(current_->conflicted, true)) {
        addFault(record_.report.unsafe,
                 {{.kind = FindingKind::MissingWait,
                   .message = command.label->what + " uses the same memory as the earlier " +
                              earlier->what + ", and nothing makes it wait: they are not on one " +
                              queue_ + ", and no event links them"},
                  command.label->stack,
                  {{"the earlier command", earlier->stack}}});
    }
}

const CommandLabel* CommandOrder::find(std::uint64_t number) const {
    return has(number) ? commands_[number - firstNumber_].label.get() : nullptr;
}

void CommandOrder::hostKnows(std::uint64_t number) {
    if (!has(number)) {
        return;
    }
    current_.reset();
    const Command& command = commands_[number - firstNumber_];
    justWaited_ |= !complete_.includes(command.label->position);
    complete_.merge(command.clock);
    while (!commands_.empty() && complete_.includes(commands_.front().label->position)) {
        commands_.pop_front();
        ++firstNumber_;
    }
    if (commands_.empty()) {
        complete_ = {};
        chains_ = 0;
        histories_.clear();
        overlap_.forgetCommands();
    }
}

void CommandOrder::forgetBuffer(std::uint64_t buffer) {
    histories_.erase(buffer);
    overlap_.forgetBuffer(buffer);
}

std::vector<const CommandLabel*> CommandOrder::unwaitedReads() const {
    std::vector<const CommandLabel*> reads;
    for (const Command& command : commands_) {
        if (command.showsData && !complete_.includes(command.label->position)) {
            reads.push_back(command.label.get());
        }
    }
    return reads;
}

} // namespace gpulab::engine
