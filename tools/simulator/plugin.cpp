// The Oclgrind plugin: turns its callbacks into steps and accesses, and hands them to the checkers.
#include "simulator/barriers.h"
#include "simulator/bounds.h"
#include "simulator/complaints.h"
#include "simulator/counters.h"
#include "simulator/footprints.h"
#include "simulator/oclgrind.h"
#include "simulator/races.h"
#include "simulator/unset_values.h"

#include <llvm/IR/Function.h>

namespace gpulab::simulator {
namespace {

using oclgrind::Memory;
using oclgrind::WorkGroup;
using oclgrind::WorkItem;

// Limits in steps, not seconds, so that a loaded machine gives the same verdict. Oclgrind keeps
// every result until its group ends, so the limit for a group bounds its memory too.
constexpr std::uint64_t stepsPerItem = 10'000'000;
constexpr std::uint64_t stepsPerGroup = 60'000'000;
constexpr std::uint64_t stepsPerCase = 150'000'000;

// Oclgrind takes about a millisecond to word a message, so a case that has its finding ends early.
constexpr std::size_t complaintsWorthHearing = 200;

/// All that is forgotten after a case.
struct Case {
    explicit Case(Regions& regions) : unset(regions) {}

    Lines lines;
    Bounds bounds;
    Barriers barriers;
    Races races;
    UnsetValues unset;
    Footprints footprints;
    Complaints complaints;
    std::optional<Counters> counters;
    Simulation result;
    bool stopped = false;
};

class Observer final : public oclgrind::Plugin, public SimulatorLink {
public:
    Observer() : Plugin(nullptr) {}

    bool isThreadSafe() const override { return false; }

    void beginCase(const std::optional<GpuModel>& model) override {
        case_ = std::make_unique<Case>(regions_);
        if (model) {
            case_->counters.emplace(*model);
        }
    }

    void setPoisoning(bool on) override { poisoning_ = on; }

    void beginCommand(std::size_t id, const std::vector<std::size_t>& argumentBytes) override {
        case_->footprints.beginCommand(id);
        argumentBytes_ = argumentBytes;
    }

    bool conflict(std::size_t first, std::size_t second) const override {
        return case_->footprints.conflict(first, second);
    }

    Simulation endCase() override {
        Case& now = *case_;
        Simulation result = now.result;
        const auto add = [&](const std::vector<Finding>& more) {
            result.findings.insert(result.findings.end(), more.begin(), more.end());
        };
        const std::vector<Finding> unset = now.unset.finish(now.lines, now.races.racyArrays());
        add(now.barriers.findings());
        add(now.bounds.findings());
        add(now.complaints.findings());
        // A group that is out of step races everywhere, for that one cause.
        if (now.barriers.findings().empty()) {
            add(now.races.findings(false));
            add(unset);
            result.warnings = now.races.findings(true);
        }
        result.failure = now.complaints.failure();
        result.barrierLoopRanOnce = now.barriers.someLoopRanOnce();
        if (now.counters) {
            result.profile = now.counters->finish(now.lines);
        }
        beginCase(std::nullopt);
        return result;
    }

    void memoryAllocated(const Memory* memory, size_t address, size_t size, cl_mem_flags flags,
                         const uint8_t* data) override {
        const bool filled = data != nullptr || (flags & CL_MEM_USE_HOST_PTR) != 0;
        regions_.add(memory, address, size)
            .unset.assign(size, filled ? UnsetValues::set : UnsetValues::neverWritten);
    }

    void memoryDeallocated(const Memory* memory, size_t address) override {
        regions_.remove(memory, address);
    }

    void hostMemoryLoad(const Memory* memory, size_t address, size_t size) override {
        case_->footprints.add(regions_.resolve(memory, address, size));
    }

    void hostMemoryStore(const Memory* memory, size_t address, size_t size,
                         const uint8_t* /*data*/) override {
        Access access = regions_.resolve(memory, address, size);
        access.store = true;
        UnsetValues::mark(access, poisoning_ ? UnsetValues::neverWritten : UnsetValues::set);
        if (poisoning_ && access.region != nullptr) {
            access.region->output = true;
        }
        case_->footprints.add(access);
    }

    void memoryMap(const Memory* memory, size_t address, size_t offset, size_t size,
                   cl_map_flags flags) override {
        flags == CL_MAP_READ ? hostMemoryLoad(memory, address + offset, size)
                             : hostMemoryStore(memory, address + offset, size, nullptr);
    }

    void kernelBegin(const oclgrind::KernelInvocation* invocation) override {
        kernel_ = invocation->getKernel();
        launch_ = std::make_unique<Launch>(*kernel_->getFunction(), case_->lines);
        launch_->kernel = kernel_->getName();
        launch_->dimensions = invocation->getWorkDim();
        for (unsigned d = 0; d < 3; ++d) {
            launch_->groupSize[d] = invocation->getLocalSize()[d];
            launch_->groups[d] = invocation->getNumGroups()[d];
        }
        nameBuffers(invocation->getContext()->getGlobalMemory());
        case_->races.beginLaunch();
        if (case_->counters) {
            case_->counters->beginLaunch(*launch_);
        }
    }

    void kernelEnd(const oclgrind::KernelInvocation* /*invocation*/) override {
        ++case_->result.launches;
        if (case_->counters) {
            case_->counters->endLaunch(*launch_);
        }
        for (Region* region : regions_.global()) {
            region->owner = nullptr;
        }
        launch_.reset();
        running_ = nullptr;
    }

    void workGroupBegin(const WorkGroup* group) override {
        const oclgrind::Size3 id = group->getGroupID();
        const auto first = static_cast<std::uint32_t>(
            (id.x + launch_->groups[0] * (id.y + launch_->groups[1] * id.z)) *
            launch_->itemsPerGroup());
        items_.assign(launch_->itemsPerGroup(), {});
        for (std::uint32_t i = 0; i < items_.size(); ++i) {
            items_[i].local = i;
            items_[i].number = first + i;
        }
        for (auto value = kernel_->values_begin(); value != kernel_->values_end(); ++value) {
            if (pointsInto(value->first, oclgrind::AddrSpaceLocal)) {
                nameRegion(group->getLocalMemory(), group->getLocalMemoryAddress(value->first),
                           value->first);
            }
        }
        running_ = nullptr;
        groupStart_ = case_->result.steps;
        case_->barriers.beginGroup(*launch_, first);
        case_->races.beginGroup();
        case_->unset.beginGroup(*launch_);
        if (case_->counters) {
            case_->counters->beginGroup(*launch_);
        }
    }

    void workGroupBarrier(const WorkGroup* /*group*/, uint32_t flags) override {
        const Site* barrier = case_->barriers.release(*launch_);
        case_->races.passBarrier(barrier, (flags & CLK_LOCAL_MEM_FENCE) != 0,
                                 (flags & CLK_GLOBAL_MEM_FENCE) != 0);
        if (case_->counters && barrier != nullptr) {
            case_->counters->settle(*launch_, barrier);
        }
    }

    void workGroupComplete(const WorkGroup* group) override {
        if (case_->counters) {
            case_->counters->settle(*launch_, nullptr);
        }
        regions_.forget(group->getLocalMemory());
        running_ = nullptr;
    }

    void workItemComplete(const WorkItem* item) override {
        regions_.forget(item->getPrivateMemory());
    }

    void memoryLoad(const Memory* memory, const WorkItem* /*item*/, size_t address,
                    size_t size) override {
        accesses_.push_back(regions_.resolve(memory, address, size));
    }

    void memoryStore(const Memory* memory, const WorkItem* /*item*/, size_t address, size_t size,
                     const uint8_t* data) override {
        accesses_.push_back(storeTo(memory, address, size, data));
    }

    /// Every atomic loads, so its store needs no callback: even a failed exchange counts as one.
    void memoryAtomicLoad(const Memory* memory, const WorkItem* /*item*/, oclgrind::AtomicOp /*op*/,
                          size_t address, size_t size) override {
        Access& access = accesses_.emplace_back(regions_.resolve(memory, address, size));
        access.store = access.atomic = true;
    }

    void memoryLoad(const Memory* memory, const WorkGroup* /*group*/, size_t address,
                    size_t size) override {
        asyncSource_ = regions_.resolve(memory, address, size);
        asyncAccess(asyncSource_);
    }

    void memoryStore(const Memory* memory, const WorkGroup* /*group*/, size_t address, size_t size,
                     const uint8_t* data) override {
        const Access access = storeTo(memory, address, size, data);
        asyncAccess(access);
        case_->unset.copy(*launch_, items_[0], *asyncSite_, asyncSource_, access);
    }

    void instructionExecuted(const WorkItem* workItem, const llvm::Instruction* instruction,
                             const oclgrind::TypedValue& result) override {
        Item& item = itemOf(workItem);
        const Site& site = launch_->code.siteOf(instruction);
        if (site.startsBlock) {
            item.previousBlock = item.block;
            item.path.enter(*site.block);
        }
        item.block = site.block;
        for (const Access& access : accesses_) {
            check(item, item.number, site, access);
        }
        if (case_->counters) {
            case_->counters->step(item, site, accesses_);
        }
        const Site* returnTo = nullptr;
        switch (site.operation) {
        case Operation::Allocate:
            nameRegion(workItem->getPrivateMemory(), result.getPointer(), instruction);
            break;
        case Operation::Call:
            item.path.call(site);
            break;
        case Operation::Return:
            returnTo = item.path.leaveFunction();
            break;
        case Operation::Barrier:
            case_->barriers.arrive(item, site);
            break;
        case Operation::Branch:
            if (site.operands.size() > 1) {
                case_->barriers.noteBranch(item, site);
            }
            break;
        case Operation::AsyncCopy:
            asyncSite_ = &site;
            break;
        default:
            break;
        }
        case_->unset.step(*launch_, item, *workItem, site, accesses_, returnTo);
        accesses_.clear();
        stopIfDue(item, site);
    }

    void log(oclgrind::MessageType type, const char* message) override {
        if (type < oclgrind::WARNING || case_->stopped || !launch_) {
            return;
        }
        std::optional<SourceLocation> where;
        std::string who = "a work-item";
        if (running_ != nullptr && running_->getState() != WorkItem::FINISHED &&
            std::strstr(message, "FATAL ERROR") == nullptr) {
            where =
                case_->lines.place(launch_->code.siteOf(running_->getCurrentInstruction()).line);
            who = launch_->itemName(item_->number, true);
        }
        case_->complaints.add(message, where, who);
    }

private:
    static bool pointsInto(const llvm::Value* value, unsigned space) {
        return value->getType()->isPointerTy() &&
               value->getType()->getPointerAddressSpace() == space;
    }

    Access nameRegion(const Memory* memory, std::size_t address, const llvm::Value* owner) {
        const Access start = regions_.resolve(memory, address, 0);
        if (start.region != nullptr) {
            start.region->owner = owner;
        }
        return start;
    }

    void nameBuffers(const Memory* memory) {
        const oclgrind::TypedValueMap values(kernel_->values_begin(), kernel_->values_end());
        for (const llvm::Argument& parameter : kernel_->getFunction()->args()) {
            const unsigned index = parameter.getArgNo();
            if (index < argumentBytes_.size() && argumentBytes_[index] > 0) {
                const Access start =
                    nameRegion(memory, values.at(&parameter).getPointer(), &parameter);
                launch_->windows.push_back(
                    {&parameter, start.region, start.offset,
                     start.offset + static_cast<std::int64_t>(argumentBytes_[index])});
            }
        }
    }

    Item& itemOf(const WorkItem* workItem) {
        if (workItem != running_) {
            const oclgrind::Size3 id = workItem->getLocalID();
            item_ = &items_[id.x + launch_->groupSize[0] * (id.y + launch_->groupSize[1] * id.z)];
            running_ = workItem;
        }
        return *item_;
    }

    Access storeTo(const Memory* memory, size_t address, size_t size, const uint8_t* data) {
        Access access = regions_.resolve(memory, address, size);
        access.store = true;
        access.keepsValue = access.inside() && access.region->space != Space::Private &&
                            std::memcmp(memory->getPointer(address), data, size) == 0;
        return access;
    }

    void check(const Item& item, std::uint32_t actor, const Site& site, const Access& access) {
        if (case_->stopped || !case_->bounds.check(*launch_, item, site, access) ||
            access.region->space == Space::Private) {
            return;
        }
        case_->races.check(*launch_, actor, site, access);
        if (access.region->space == Space::Global) {
            case_->footprints.add(access);
        }
    }

    void asyncAccess(const Access& access) {
        check(items_[0], Races::asyncCopy, *asyncSite_, access);
        if (case_->counters) {
            case_->counters->asyncAccess(*asyncSite_, access);
        }
    }

    void stopIfDue(Item& item, const Site& site) {
        Case& now = *case_;
        const std::uint64_t steps = ++now.result.steps;
        if (!now.stopped && (steps > stepsPerCase || steps - groupStart_ > stepsPerGroup ||
                             ++item.steps > stepsPerItem)) {
            const llvm::BasicBlock* loop = item.path.longestLoop();
            now.result.stoppedAt = now.lines.place(
                loop != nullptr ? launch_->code.siteOf(loop->getTerminator()).line : site.line);
            now.stopped = true;
        }
        now.stopped |= now.complaints.count() > complaintsWorthHearing &&
                       (now.bounds.any() || !now.barriers.findings().empty() ||
                        !now.complaints.findings().empty());
        if (now.stopped) {
            running_ = nullptr;
            // Oclgrind catches this, and ends the launch.
            throw oclgrind::FatalError("stopped by gpulab", "", 0);
        }
    }

    Regions regions_;
    std::unique_ptr<Case> case_ = std::make_unique<Case>(regions_);
    std::unique_ptr<Launch> launch_;
    const oclgrind::Kernel* kernel_ = nullptr;
    std::vector<std::size_t> argumentBytes_;
    std::vector<Item> items_;
    const WorkItem* running_ = nullptr;
    Item* item_ = nullptr;
    std::vector<Access> accesses_; ///< Of the instruction that is running.
    const Site* asyncSite_ = nullptr;
    Access asyncSource_;
    std::uint64_t groupStart_ = 0;
    bool poisoning_ = false;
};

/// One for all contexts, and never destroyed, since a context may outlive static objects.
Observer& observer() {
    static auto* instance = new Observer;
    return *instance;
}

} // namespace
} // namespace gpulab::simulator

extern "C" {

bool initializePlugins(oclgrind::Context* context) {
    context->registerPlugin(&gpulab::simulator::observer());
    return true;
}

void releasePlugins(oclgrind::Context* context) {
    context->unregisterPlugin(&gpulab::simulator::observer());
}

gpulab::SimulatorLink* gpulabSimulatorLink() {
    return &gpulab::simulator::observer();
}
}
