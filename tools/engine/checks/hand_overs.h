// How CUDA threads hand data over without a barrier. One writes, makes a fence, and gives a signal
// with an atomic or a volatile store. Another hears it with an atomic or a volatile load, and then
// reads. Barriers may stand in between, and so may further threads that pass the signal on.
//
// This keeps plain logs of those steps, and searches them only for accesses that seem to race.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

namespace gpulab::engine {

class HandOvers {
public:
    using Time = std::uint32_t;

    /// Of a signal: its memory, its offset, and the group if that memory is local.
    using Place = std::tuple<const void*, std::uint64_t, std::uint64_t>;

    struct Event {
        std::uint64_t group;
        std::uint32_t item;
        Time time;
    };

    /// Whether the hearer has made a fence or met a barrier since it heard the signal.
    enum class Link : std::uint8_t { None, UnfencedLock, Unfenced, Fenced };

    /// `clock` is that of the accesses. Fences and signals advance it.
    HandOvers(Time& clock, std::size_t itemsInGroup) : clock_(clock), itemsInGroup_(itemsInGroup) {}

    /// The calls that follow are about this group, which is new or resumed.
    void enterGroup(std::uint64_t number);
    void endGroup();

    /// The caller has advanced the clock for these two.
    void barrier();
    void warpBarrier(std::uint32_t warp, std::uint64_t lanes);

    void fence(std::uint32_t item, bool forAllGroups);
    void signal(std::uint32_t item, const Place& place);
    void hear(std::uint32_t item, const Place& place, bool takesLock);

    /// Whether `item` has heard what was put at `place` at the time `since`.
    bool hasHeard(std::uint32_t item, const Place& place, Time since, bool asLock) const;

    /// Whether `earlier` has been handed over to `item`. Only a `thorough` search follows signals
    /// that were passed on.
    Link orders(const Event& earlier, std::uint32_t item, bool thorough) const;

private:
    /// What a work-item knows of its own group at some time.
    struct View {
        std::uint32_t item;
        Time time, barrier, warpBarrier;

        bool covers(std::uint32_t other, Time when) const;
    };

    struct Fence {
        View view;
        bool forAllGroups;
    };

    struct Signal {
        std::uint64_t group;
        View view;
    };

    /// A place at which signals have been given after a fence. The lists are in order of time.
    struct Flag {
        std::vector<Signal> all;
        std::map<std::uint64_t, std::vector<View>> byGroup;
    };

    struct Hearing {
        Place place;
        const Flag* flag = nullptr;
        std::uint32_t item = 0;
        Time time = 0; ///< 0 if there is none.
        Time logged = 0;
        bool takesLock = false;
    };

    struct Group {
        std::vector<Fence> fences;
        std::vector<Hearing> hearings; ///< In the order in which they were logged.
        std::vector<Hearing> latest;   ///< Each work-item's last, until a fence or a barrier.
        std::vector<Time> warpBarriers;
        Time barrier = 0;
        bool hasSignalled = false;
    };

    View viewOf(std::uint32_t item) const;
    void log(std::uint32_t item);
    bool isReleased(const Event& event, const View& signal, std::uint64_t hearer) const;
    bool isHeard(const Event& earlier, const Hearing& hearing, std::uint64_t hearer) const;
    bool isPassedOn(const Event& earlier, std::vector<const Hearing*> heard) const;

    Time& clock_;
    std::size_t itemsInGroup_;
    std::map<std::uint64_t, Group> groups_;
    std::map<Place, Flag> flags_;
    std::uint64_t number_ = 0;
    Group* group_ = nullptr;
};

} // namespace gpulab::engine
