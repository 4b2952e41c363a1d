#include "engine/checks/hand_overs.h"

#include "engine/runtime/launch.h"

#include <algorithm>

namespace gpulab::engine {
namespace {

constexpr std::uint32_t cudaWarpWidth = 32;

/// The entries of a list in order of time that are later than `time`.
template <typename Entry>
std::span<const Entry> after(const std::vector<Entry>& list, std::uint32_t time, auto timeOf) {
    return {std::ranges::upper_bound(list, time, {}, timeOf), list.end()};
}

} // namespace

bool HandOvers::View::covers(std::uint32_t other, Time when) const {
    return when < barrier || (other == item && when <= time) ||
           (other / cudaWarpWidth == item / cudaWarpWidth && when < warpBarrier);
}

void HandOvers::enterGroup(std::uint64_t number) {
    number_ = number;
    group_ = &groups_[number];
    group_->latest.resize(itemsInGroup_);
    group_->warpBarriers.resize(itemsInGroup_ / cudaWarpWidth + 1);
}

void HandOvers::endGroup() {
    if (group_->hasSignalled) {
        group_->latest = std::vector<Hearing>();
    } else {
        groups_.erase(number_);
    }
    group_ = nullptr;
}

HandOvers::View HandOvers::viewOf(std::uint32_t item) const {
    return {item, clock_, group_->barrier, group_->warpBarriers[item / cudaWarpWidth]};
}

void HandOvers::log(std::uint32_t item) {
    Hearing& latest = group_->latest[item];
    if (latest.flag != nullptr) {
        latest.logged = clock_;
        group_->hearings.push_back(latest);
        latest.flag = nullptr;
    }
}

void HandOvers::barrier() {
    group_->barrier = clock_;
    for (std::uint32_t item = 0; item < itemsInGroup_ && !flags_.empty(); ++item) {
        log(item);
    }
}

void HandOvers::warpBarrier(std::uint32_t warp, std::uint64_t lanes) {
    group_->warpBarriers[warp] = clock_;
    forEachBit(lanes, [&](std::uint32_t lane) { log(warp * cudaWarpWidth + lane); });
}

void HandOvers::fence(std::uint32_t item, bool forAllGroups) {
    log(item);
    group_->fences.push_back({viewOf(item), forAllGroups});
    ++clock_;
}

void HandOvers::signal(std::uint32_t item, const Place& place) {
    if (group_->fences.empty()) {
        return;
    }
    ++clock_;
    Flag& flag = flags_[place];
    flag.all.push_back({number_, viewOf(item)});
    flag.byGroup[number_].push_back(viewOf(item));
    group_->hasSignalled = true;
}

void HandOvers::hear(std::uint32_t item, const Place& place, bool takesLock) {
    Hearing& latest = group_->latest[item];
    if (latest.place != place) {
        log(item);
    }
    const auto flag = flags_.find(place);
    latest = {place, flag != flags_.end() ? &flag->second : nullptr, item, clock_, 0, takesLock};
}

bool HandOvers::hasHeard(std::uint32_t item, const Place& place, Time since, bool asLock) const {
    const View view = viewOf(item);
    const auto counts = [&](const Hearing& hearing) {
        return hearing.place == place && hearing.time >= since && (!asLock || hearing.takesLock) &&
               view.covers(hearing.item, hearing.time);
    };
    const auto logged = after(group_->hearings, since - 1, &Hearing::logged);
    return counts(group_->latest[item]) || std::any_of(logged.rbegin(), logged.rend(), counts);
}

/// Whether a fence that the signal follows has made `event` visible to the group `hearer`.
bool HandOvers::isReleased(const Event& event, const View& signal, std::uint64_t hearer) const {
    const auto timeOf = [](const Fence& fence) { return fence.view.time; };
    for (const Fence& fence : after(groups_.at(event.group).fences, event.time - 1, timeOf)) {
        if (fence.view.time >= signal.time) {
            break;
        }
        if ((fence.forAllGroups || hearer == event.group) &&
            fence.view.covers(event.item, event.time) &&
            signal.covers(fence.view.item, fence.view.time)) {
            return true;
        }
    }
    return false;
}

bool HandOvers::isHeard(const Event& earlier, const Hearing& hearing, std::uint64_t hearer) const {
    const auto signals = hearing.flag->byGroup.find(earlier.group);
    if (signals == hearing.flag->byGroup.end()) {
        return false;
    }
    for (const View& signal : after(signals->second, earlier.time, &View::time)) {
        if (signal.time > hearing.time) {
            break;
        }
        if (signal.covers(earlier.item, earlier.time) && isReleased(earlier, signal, hearer)) {
            return true;
        }
    }
    return false;
}

/// Goes back from what has been heard to what the signallers had heard themselves.
bool HandOvers::isPassedOn(const Event& earlier, std::vector<const Hearing*> heard) const {
    std::vector<std::uint64_t> hearers(heard.size(), number_);
    std::map<const Flag*, Time> searched;
    for (std::size_t i = 0; i < heard.size(); ++i) { // It grows.
        const Hearing& hearing = *heard[i];
        const std::uint64_t hearer = hearers[i];
        if (isHeard(earlier, hearing, hearer)) {
            return true;
        }
        Time& done = searched.try_emplace(hearing.flag, earlier.time).first->second;
        const auto timeOf = [](const Signal& signal) { return signal.view.time; };
        for (const Signal& signal : after(hearing.flag->all, done, timeOf)) {
            if (signal.view.time > hearing.time) {
                break;
            }
            const Group& giver = groups_.at(signal.group);
            for (const Hearing& relayed : after(giver.hearings, earlier.time, &Hearing::logged)) {
                if (relayed.logged > signal.view.time) {
                    break;
                }
                if (signal.view.covers(relayed.item, relayed.time) &&
                    isReleased({signal.group, relayed.item, relayed.time}, signal.view, hearer)) {
                    heard.push_back(&relayed);
                    hearers.push_back(signal.group);
                }
            }
        }
        done = std::max(done, hearing.time);
    }
    return false;
}

HandOvers::Link HandOvers::orders(const Event& earlier, std::uint32_t item, bool thorough) const {
    const View view = viewOf(item);
    const auto logged = after(group_->hearings, earlier.time, &Hearing::logged);
    constexpr std::size_t fewHearings = 8;
    std::vector<const Hearing*> heard;
    const auto last = thorough ? logged : logged.last(std::min(logged.size(), fewHearings));
    for (auto hearing = last.rbegin(); hearing != last.rend(); ++hearing) {
        if (view.covers(hearing->item, hearing->time)) {
            if (isHeard(earlier, *hearing, number_)) {
                return Link::Fenced;
            }
            heard.push_back(&*hearing);
        }
    }
    const Hearing& latest = group_->latest[item];
    const Link unfenced = latest.takesLock ? Link::UnfencedLock : Link::Unfenced;
    if (latest.flag != nullptr && isHeard(earlier, latest, number_)) {
        return unfenced;
    }
    if (!thorough) {
        return Link::None;
    }
    if (isPassedOn(earlier, heard)) {
        return Link::Fenced;
    }
    return latest.flag != nullptr && isPassedOn(earlier, {&latest}) ? unfenced : Link::None;
}

} // namespace gpulab::engine
