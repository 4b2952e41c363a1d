#include "engine/checks/tracer.h"

#include "gpu/request_cost.h"

#include <cstring>

namespace gpulab::engine {
namespace {

/// A warp's steps are taken when it has made so many visits, though its lanes may not have met.
constexpr std::size_t mostVisits = 16384;

/// Most garbage is never used, so which place gives a finding is known only at the end.
constexpr Mark mostOrigins = 8;

/// Further kernels share the last one's traces of the costliest requests.
constexpr int mostKernels = 6;

/// Of a longer access, such as a large struct's copy, the rest is left out.
constexpr std::uint64_t mostBytesOfAccess = 256;

/// Calls `visit` with the offset and the size of each piece. `v[i].x` touches one component only.
void forEachPiece(const Access& access, const auto& visit) {
    const Site& site = *access.site;
    std::uint64_t begin = 0;
    std::uint64_t end = std::min(access.bytes, mostBytesOfAccess);
    if (site.partial && site.usedLanes != 0) {
        begin = std::uint64_t{site.laneBytes} * std::countr_zero(site.usedLanes);
        end = std::uint64_t{site.laneBytes} * std::bit_width(site.usedLanes);
    }
    for (; begin < end; begin += TracedValue::mostBytes) {
        visit(access.offset + static_cast<std::int64_t>(begin),
              static_cast<std::uint32_t>(
                  std::min<std::uint64_t>(end - begin, TracedValue::mostBytes)));
    }
}

TracedValue valueAt(const Region& region, std::int64_t offset, std::uint32_t bytes) {
    TracedValue value;
    std::memcpy(value.words.data(), region.data + offset, bytes);
    for (std::uint32_t at = 0; at < bytes; ++at) {
        const Mark mark = region.incomplete         ? unknownMark
                          : region.marks != nullptr ? region.marks[offset + at]
                                                    : setMark;
        if (mark != setMark) {
            (mark == unknownMark ? value.unknown : value.unset) |= 1U << at;
        }
    }
    return value;
}

TracedValue valueOf(std::uint64_t word, Shadow shadow) {
    TracedValue value{{word, 0}};
    if (shadow != 0) {
        (shadow >> originShift == unknownMark ? value.unknown : value.unset) = 0xFFFF;
    }
    return value;
}

FindingKind kindOf(Incident what) {
    using enum Incident;
    switch (what) {
    case MemberOverrun:
    case OutsideImage:
        return FindingKind::OutOfBounds;
    case CopyMismatch:
    case PartialWarpBarrier:
    case NotInOwnMask:
    case AbsentLane:
        return FindingKind::BarrierDivergence;
    default:
        return FindingKind::UndefinedBehavior; // Such a trace is found by its line alone.
    }
}

bool makesStep(const Site& site) {
    return site.isCounted || (isMeeting(site.operation) && site.operation != Operation::Fence);
}

std::vector<Waiters> waitersAmong(std::span<const Item> items) {
    std::map<std::tuple<std::uint32_t, std::uint64_t>, Waiters> byPlace;
    for (const Item& item : items) {
        const Site* site = item.state != Item::State::Finished ? item.waitingAt : nullptr;
        Waiters& waiters =
            site != nullptr ? byPlace[{site->id, item.path}] : byPlace[{none, item.lastBranchLine}];
        if (site == nullptr) {
            waiters.place = {.kind = StepKind::End, .line = item.lastBranchLine};
        } else if (waiters.items.empty()) {
            waiters = {{.kind = StepKind::Wait,
                        .line = site->line,
                        .loop = item.block->loop,
                        .iterations = iterationsOf(item, *item.block),
                        .name = site->name},
                       site->callLine};
        }
        waiters.items.push_back(item.local);
    }
    std::vector<Waiters> all;
    all.reserve(byPlace.size());
    for (auto& [place, waiters] : byPlace) {
        all.push_back(std::move(waiters));
    }
    return all;
}

} // namespace

void Tracer::beginLaunch() {
    ++launches_;
    const int next = std::min(static_cast<int>(kernelNumbers_.size()), mostKernels - 1);
    kernelNumber_ = kernelNumbers_.try_emplace(kernel().family(), next).first->second;
    warps_.clear(); // The last launch may have failed.
    history_.clear();
}

void Tracer::enterGroup(bool isResumed) {
    moments_.clear();
    events_.clear();
    copies_.clear();
    if (hasRecordedEnough()) {
        return;
    }
    history_.beginGroup(isResumed);
    const std::span<const Item> items = launch().items;
    for (std::size_t first = 0; first < items.size(); first += model_.warpWidth) {
        warps_.emplace_back(
            kernel(),
            items.subspan(first, std::min<std::size_t>(model_.warpWidth, items.size() - first)));
    }
}

void Tracer::leaveGroup(bool hasEnded) {
    if (warps_.empty()) {
        return;
    }
    for (std::uint32_t warp = 0; warp < warps_.size(); ++warp) {
        settle(warp);
    }
    settleCopies();
    for (Moment& moment : moments_) {
        if (moment.step) {
            cut(moment, hasEnded);
        }
    }
    moments_.clear();
    warps_.clear();
}

void Tracer::beforeStore(const Access& access) {
    overwritten_.clear();
    if (!warps_.empty()) {
        forEachPiece(access, [&](std::int64_t offset, std::uint32_t bytes) {
            overwritten_.push_back(valueAt(*access.region, offset, bytes));
        });
    }
}

void Tracer::afterAccess(const Access& access) {
    addEvents(access, false);
}

void Tracer::addEvents(const Access& access, bool strays) {
    if (warps_.empty() || access.pending) {
        return;
    }
    LaneEvent event{.kind = access.atomic  ? StepKind::Atomic
                            : access.store ? StepKind::Store
                                           : StepKind::Load,
                    .site = access.site,
                    .region = access.region,
                    .leg = access.leg};
    forEachPiece(access, [&](std::int64_t offset, std::uint32_t bytes) {
        event.bytes = bytes;
        event.part = {.strays = strays, .offset = offset};
        if (!strays) {
            event.part.value = valueAt(*access.region, offset, bytes);
            event.part.before = access.store ? overwritten_.at(event.piece) : TracedValue();
        }
        if (access.item != nullptr) {
            event.part.lane = static_cast<std::uint8_t>(access.item->lane);
            events_.push_back(event);
        } else {
            addToCopy(event);
        }
        ++event.piece;
    });
}

/// A GPU shares the elements out among the lanes, in order.
void Tracer::addToCopy(const LaneEvent& event) {
    const auto isOpen = [&](const RecordedStep& copy) { return copy.step.kind == event.kind; };
    if (const auto open = std::ranges::find_if(copies_, isOpen);
        open != copies_.end() &&
        (open->step.parts.size() == model_.warpWidth || open->site != event.site)) {
        settleCopies();
    }
    auto open = std::ranges::find_if(copies_, isOpen);
    if (open == copies_.end()) {
        open = copies_.insert(open, stepFor(event));
    }
    LaneStep part = event.part;
    part.lane = static_cast<std::uint8_t>(open->step.parts.size());
    open->step.lanes |= 1ULL << part.lane;
    open->step.parts.push_back(part);
}

void Tracer::settleCopies() {
    for (RecordedStep& copy : std::exchange(copies_, {})) {
        addStep(std::move(copy));
    }
}

void Tracer::warpCall(const Item& item, const WarpCall& call) {
    if (warps_.empty()) {
        return;
    }
    const Site& site = *item.waitingAt;
    LaneEvent event{.kind = StepKind::WarpBarrier,
                    .site = &site,
                    .part = {.lane = static_cast<std::uint8_t>(item.lane),
                             .offset = call.source,
                             .value = valueOf(call.result, call.ofResult),
                             .before = valueOf(call.given, call.ofGiven)}};
    if (site.operation != Operation::WarpBarrier) {
        event.kind = site.operation == Operation::Shuffle ? StepKind::Shuffle : StepKind::Vote;
        event.bytes = site.arguments.at(0).laneBytes;
    }
    warps_[item.warp].addCall(event);
}

void Tracer::endTurn(const Item& item, const Turn& turn) {
    if (!warps_.empty()) {
        warps_[item.warp].addTurn(item, turn, events_);
        events_.clear();
        legs_ += turn.legs.size();
    }
}

void Tracer::endWarpTurn(std::uint32_t warp, bool settled) {
    if (!warps_.empty() && (settled || warps_[warp].size() > mostVisits)) {
        settle(warp);
    }
    if (hasRecordedEnough()) {
        leaveGroup(false);
    }
}

void Tracer::barrier(const Site& site, Fences /*fences*/) {
    if (warps_.empty()) {
        return;
    }
    settleCopies();
    const Item& first = *std::ranges::find(launch().items, &site, &Item::waitingAt);
    if (!barriers_.findings.empty()) {
        if (Moment* moment = addMoment({FindingKind::BarrierDivergence, -1}, site, nullptr)) {
            moment->focus.waiters = waitersAmong(launch().items);
        }
    }
    addStep({{.kind = StepKind::Barrier,
              .line = site.line,
              .loop = first.block->loop,
              .iterations = iterationsOf(first, *first.block)},
             &site});
}

void Tracer::settle(std::uint32_t warp) {
    std::vector<RecordedStep> steps = warps_[warp].take();
    for (RecordedStep& recorded : steps) {
        recorded.step.warp = warp;
        addStep(std::move(recorded));
    }
    // A site that makes no step of its own, and whose line made none either.
    for (Moment& moment : moments_) {
        if (!moment.step && moment.item / model_.warpWidth == warp && !steps.empty()) {
            moment.other.reset();
            place(moment, history_.count() - 1);
        }
    }
}

void Tracer::noteCost(TraceStep& step) const {
    const Space space = step.array != noIndex ? launch().regions[step.array].space : Space::Private;
    if (step.kind == StepKind::Atomic || (space != Space::Local && space != Space::Global)) {
        return;
    }
    const std::vector<LaneAccess> lanes = accessesOf(step);
    const Cost cost = lanes.empty() ? Cost()
                      : space == Space::Local
                          ? bankCost(lanes, step.kind == StepKind::Store, model_)
                          : sectorCost(lanes, model_);
    step.cost = cost.actual;
    step.leastCost = cost.least;
}

void Tracer::keepIfCostliest(std::uint64_t number) {
    const TraceStep& step = history_[number].step;
    if (step.array == noIndex) {
        return;
    }
    const bool isLocal = launch().regions[step.array].space == Space::Local;
    const Subject subject{isLocal ? FindingKind::BankConflict : FindingKind::UncoalescedAccess,
                          kernelNumber_};
    const std::array rank{step.cost - step.leastCost, step.cost,
                          static_cast<std::uint32_t>(step.parts.size())};
    if (rank > costliest_[subject]) {
        costliest_[subject] = rank;
        std::erase_if(moments_, [&](const Moment& old) { return old.subject == subject; });
        place(moments_.emplace_back(Moment{subject, {.kind = subject.first, .line = step.line}}),
              number);
    }
}

void Tracer::addStep(RecordedStep recorded) {
    recorded.group = launch().group;
    noteCost(recorded.step);
    const std::uint64_t number = history_.add(std::move(recorded));
    keepIfCostliest(number);
    for (Moment& moment : moments_) {
        if (!moment.step && moment.isIn(history_[number], model_.warpWidth)) {
            place(moment, number);
        }
    }
    const auto isDue = [&](const Moment& moment) {
        return moment.step && history_.weight() >= moment.cutAt;
    };
    for (Moment& moment : moments_) {
        if (isDue(moment)) {
            cut(moment, false);
        }
    }
    std::erase_if(moments_, isDue);
}

bool Tracer::Moment::isIn(const RecordedStep& recorded, std::uint32_t warpWidth) const {
    const TraceStep& made = recorded.step;
    if (item == none) {
        return made.warp == noIndex && recorded.site == site;
    }
    if (made.warp != item / warpWidth || (made.lanes >> focus.lane & 1) == 0) {
        return false;
    }
    if (!access) {
        return made.iterations == iterations &&
               (recorded.site == site || (!makesStep(*site) && made.line == site->line));
    }
    return recorded.site == site && std::ranges::any_of(made.parts, [&](const LaneStep& part) {
               return part.lane == focus.lane && part.offset >= access->offset &&
                      part.offset < access->offset + static_cast<std::int64_t>(access->bytes);
           });
}

void Tracer::place(Moment& moment, std::uint64_t step) const {
    moment.step = step;
    moment.cutAt = history_.weightToCutAt();
}

void Tracer::cut(Moment& moment, bool groupHasEnded) {
    const std::uint64_t step = moment.step.value_or(0);
    if (moment.other && moment.item != none) {
        moment.focus.racers = {
            history_.timelineOf(*moment.other, step, moment.focus.lane, model_.warpWidth),
            history_.timelineAt(step, moment.item, model_.warpWidth)};
    }
    GroupTrace& trace = traces_[moment.subject] =
        history_.cut(launch(), step, std::move(moment.focus), groupHasEnded);
    trace.launch = launches_;
}

/// Null if the subject has had its moment.
Tracer::Moment* Tracer::addMoment(Subject subject, const Site& site, const Item* item) {
    if (warps_.empty() || !seen_.insert(subject).second) {
        return nullptr;
    }
    Moment& moment =
        moments_.emplace_back(Moment{subject, {.kind = subject.first, .line = site.line}, &site});
    if (item != nullptr) {
        moment.item = item->local;
        moment.focus.lane = item->lane;
        moment.iterations = iterationsOf(*item, kernel().blocks[site.block]);
    }
    return &moment;
}

void Tracer::strayAccess(const Access& access) {
    addEvents(access, true);
    addMoment({FindingKind::OutOfBounds, -1}, *access.site, access.item);
}

void Tracer::misalignedAccess(const Access& access) {
    const bool isCertain = access.offset % access.site->alignment != 0;
    addMoment({FindingKind::MisalignedAccess, isCertain ? 1 : 0}, *access.site, access.item);
}

void Tracer::unsetValue(Mark origin, const Access& source) {
    if (origin <= mostOrigins) {
        addMoment({FindingKind::UninitializedValue, origin}, *source.site, source.item);
    }
}

void Tracer::incident(Incident what, const Item& item, const Site& site, std::int64_t /*value*/) {
    Moment* moment = addMoment({kindOf(what), static_cast<int>(what)}, site, &item);
    if (moment != nullptr && site.operation == Operation::Poll) {
        moment->focus.line = kernel().loops[kernel().blocks[site.block].loop].line;
    }
    if (moment != nullptr &&
        (what == Incident::AbsentLane || what == Incident::PartialWarpBarrier)) {
        const std::span<const Item> rest =
            std::span(launch().items).subspan(item.local - item.lane);
        moment->focus.waiters =
            waitersAmong(rest.first(std::min<std::size_t>(rest.size(), model_.warpWidth)));
    }
}

/// A race is found when the turn has ended, so its step is known by its place in memory.
void Tracer::race(const Race& race, FindingKind kind) {
    if (Moment* moment = addMoment({kind, 0}, *race.access.site, race.access.item)) {
        moment->access = race.access;
        moment->other = race.earlier;
    }
}

std::vector<GroupTrace> Tracer::traces(std::span<const Finding> findings) const {
    std::vector<GroupTrace> wanted;
    for (const auto& [subject, trace] : traces_) {
        const auto isShown = [&, &kept = trace](const Finding& found) { return kept.shows(found); };
        if (trace.focus.isRequest() || std::ranges::any_of(findings, isShown)) {
            wanted.push_back(trace);
        }
    }
    return wanted;
}

} // namespace gpulab::engine
