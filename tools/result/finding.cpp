#include "result/finding.h"

#include <algorithm>
#include <array>

namespace gpulab {
namespace {

struct Wording {
    FindingKind kind;
    std::string_view name;
    std::string_view meaning;
    std::string_view advice;
};

constexpr auto wordings = std::to_array<Wording>({
    {FindingKind::CompileError, "compile-error", "A file is missing, or does not compile.",
     "Mend the first error and check again: later ones often follow from it."},
    {FindingKind::StrayCharacter, "stray-character",
     "Code has a look-alike character, such as a curly quote. This is only a warning.",
     "Such characters come with text pasted from slides or web pages. This compiler let it pass; "
     "others do not. Type it again."},
    {FindingKind::BadLaunch, "bad-launch",
     "The language, or a GPU's limits, refuse a launch, an argument or a kernel's name.",
     "The kernel did not run. Some drivers check less, and run such a launch with wrong results."},
    {FindingKind::ApiMisuse, "api-misuse",
     "An OpenCL or CUDA call failed, or a kernel broke a buffer's flags.",
     "OpenCL does not define what happens after this, so it differs from driver to driver."},
    {FindingKind::WrongResult, "wrong-result",
     "An output differs from the reference by more than rounding can explain.",
     "Work out the first bad element by hand, then printf its indices from that one work-item."},
    {FindingKind::OutputNotWritten, "output-not-written",
     "Some element of an output was never assigned.",
     "Device memory starts with whatever was there before. See that the launch covers every "
     "element, and that each is assigned."},
    {FindingKind::InputModified, "input-modified",
     "An input has changed, and the lab sheet does not allow that.",
     "Other work-items, and the caller, may still need the input. Declare it `global const`, and "
     "keep partial results in a buffer of your own."},
    {FindingKind::Crash, "crash", "The program ended before its work was done.",
     "To step through one case in gdb, run `cmake -B build && cmake --build build` in the "
     "exercise's folder."},
    {FindingKind::Timeout, "timeout", "A case ran past its time limit.",
     "Look for a loop whose counter never reaches its end, or that waits for another work-item. A "
     "GPU would hang until its driver reset it."},
    {FindingKind::ResourceLimit, "resource-limit",
     "The program used too much memory, output or disk.",
     "Print from a few work-items only, and allocate in proportion to the problem."},
    {FindingKind::OutOfBounds, "out-of-bounds", "An access lies outside its array.",
     "A GPU seldom stops here: it reads or overwrites whatever lies there. The launch is rounded "
     "up to whole groups, so compare each index with its size before you use it."},
    {FindingKind::MisalignedAccess, "misaligned-access",
     "An address is no multiple of its type's size.",
     "A GPU stops the kernel, or silently rounds the address down. Use vload4 and vstore4, which "
     "need only an element's alignment."},
    {FindingKind::DataRace, "data-race",
     "Nothing orders two accesses to the same bytes, and one of them writes.",
     "No barrier lies between these two. A CPU runs a group's work-items in turn and may give the "
     "right answer; on a GPU they overtake one another, even within a warp."},
    {FindingKind::BenignRace, "benign-race",
     "Work-items race in a way that cannot change the result. This is only a warning.",
     "This is a race by OpenCL's rules, but a common one that GPUs get right, so it costs no "
     "marks."},
    {FindingKind::OrderDependence, "order-dependence",
     "The result depends on whose atomic comes first.",
     "An atomic is indivisible, but nothing says whose comes first. A CPU runs the work-items in "
     "turn, and a GPU does not. Work out each place from the indices, as a scan does."},
    {FindingKind::UninitializedValue, "uninitialized-value",
     "A value that was never set reaches an output, an index or a branch.",
     "Memory is often zero on a quiet machine; on a GPU it holds what the last kernel left there, "
     "and even zero times that can be NaN. Give it a value first."},
    {FindingKind::BarrierDivergence, "barrier-divergence",
     "A group's work-items do not reach a barrier alike.",
     "Every work-item of a group must reach the same barrier the same number of times, or a GPU "
     "may hang or go on too early. Guard the loads and stores, not the barrier, and do not return "
     "ahead of it."},
    {FindingKind::NoProgress, "no-progress",
     "A work-item waits for another, which the language does not promise will run.",
     "A GPU may keep the other one waiting for as long as this one spins, and then it hangs. Wait "
     "with a barrier, combine values with an atomic, or split the work into two launches."},
    {FindingKind::UndefinedBehavior, "undefined-behavior",
     "A kernel does something whose result the language leaves to the compiler.",
     "It may work with one compiler and fail with the next."},
    {FindingKind::MissingWait, "missing-wait",
     "The host, or another queue, uses something before it is known to be done.",
     "An enqueue call returns before its work is done. Wait for its event, use a blocking call, or "
     "put the event in the later command's wait list."},
    {FindingKind::MissingFence, "missing-fence",
     "A view is used while a Kokkos kernel may be at work on it, or a CUDA thread reads too early.",
     "Here kernels run at once, but on a GPU parallel_for and deep_copy(space, ...) only enqueue "
     "their work, and MPI knows nothing of that queue. Call space.fence() in between."},
    {FindingKind::HostAccess, "host-access", "Host code touches the device's memory.",
     "Here that works, but a GPU's memory is closed to the host. Use parallel_for or deep_copy, "
     "and a mirror view to print from."},
    {FindingKind::Deadlock, "deadlock", "No rank can go on.",
     "Each rank waits for something that no other will do. See that ranks and tags match at both "
     "ends, and post receives with MPI_Irecv before you send, or use MPI_Sendrecv."},
    {FindingKind::ResourceLeak, "resource-leak",
     "A datatype or a request outlives the function that made it.",
     "A solver does this in every step, until MPI runs out of memory. Free each datatype that you "
     "make, the inner ones too, with MPI_Type_free."},
    {FindingKind::UncoalescedAccess, "uncoalesced-access",
     "Warps fetch more sectors of global memory than the budget allows.",
     "A GPU fetches whole sectors for a warp at once, and what the warp does not use is wasted "
     "bandwidth. Let neighbouring work-items in dimension 0 touch neighbouring addresses."},
    {FindingKind::BankConflict, "bank-conflict",
     "Accesses to local memory take more passes than the budget allows.",
     "A bank of local memory serves one word in a pass, so work-items that want different words "
     "of one bank take turns. Let neighbouring work-items take neighbouring words, or pad the rows "
     "of a tile."},
    {FindingKind::LowReuse, "low-reuse",
     "Too few operations are made for each value that is loaded.",
     "A GPU computes far faster than it loads. Load a value once, keep it in local memory or in a "
     "private variable, and use it for many results."},
    {FindingKind::NarrowAccess, "narrow-access",
     "Loads from global memory are narrower than the budget asks.",
     "Each load is an instruction, whatever its width. Where a whole vector lies inside the "
     "array, fetch it with vload4."},
    {FindingKind::AtomicContention, "atomic-contention",
     "There are more atomics on global memory than the budget allows.",
     "Atomics on one address take turns. Combine within the group in local memory first, then "
     "update global memory once."},
    {FindingKind::SerialWork, "serial-work", "Too few work-items share the work.",
     "One work-item of a GPU is far slower than a CPU core; the speed comes from thousands at "
     "once. Give each work-item its own small share."},
    {FindingKind::DivergentWarps, "divergent-warps",
     "Too many lanes are off while their warp runs.",
     "A warp runs an instruction if any of its lanes needs it, and the others sit idle. Give the "
     "work to neighbouring work-items, in equal shares, so that whole warps are busy or done."},
    {FindingKind::ExcessWork, "excess-work", "The kernels do much more than the job needs.",
     "A GPU has many lanes, but not so many that extra steps are free. Count what your algorithm "
     "does in all, not only how deep it is."},
    {FindingKind::ExcessStores, "excess-stores", "The kernels store much more than the outputs.",
     "What is written to global memory has to be read back, and both use up bandwidth. Keep "
     "intermediate values in private or local memory, and use them there."},
    {FindingKind::ExcessBarriers, "excess-barriers",
     "Work-items pass more barriers than the budget allows.",
     "At each one, every warp of the group waits for the slowest. The lanes of a warp can hand "
     "values to one another with shuffles and votes, which hold up no other warp."},
    {FindingKind::LowOccupancy, "low-occupancy", "Too few warps fit on a multiprocessor at once.",
     "A multiprocessor hides one warp's wait for memory behind the work of others. `gpulab "
     "profile` shows what each group takes up, and what keeps more of them out."},
    {FindingKind::NeedlessWait, "needless-wait",
     "The host waits for the device, and then enqueues more, too often.",
     "Each time the host waits, the queue runs dry and the device idles until the next command "
     "arrives. Enqueue all that you can, and wait once."},
    {FindingKind::NoOverlap, "no-overlap",
     "Transfers and kernels are ordered so that they cannot run at once.",
     "A GPU can copy while it computes, but only where nothing orders the two. Work in chunks on "
     "two queues, with non-blocking transfers, and link by events only what must wait."},
    {FindingKind::NeedlessCopy, "needless-copy",
     "Data is copied that could have been used where it lies.",
     "A copy reads and writes every element once more. Describe where the elements lie with a "
     "datatype, and let MPI fetch them."},
    {FindingKind::ExcessTraffic, "excess-traffic",
     "A rank sends more messages or bytes than the lab allows.",
     "Each message costs a network's latency, and each byte its bandwidth. Send what the other "
     "rank needs, no more, and send it together."},
    {FindingKind::RepeatedAllocation, "repeated-allocation",
     "Memory is allocated anew in a step that could have reused it.",
     "On a GPU an allocation waits for the whole device, and MPI has to register the memory anew. "
     "Keep the buffer, and replace it only when it is too small."},
    {FindingKind::WrongApproach, "wrong-approach", "A rule of the lab's own is broken.",
     "The result is right, but it is not reached in the way that this exercise teaches. The lab "
     "sheet has the rule."},
    {FindingKind::HostComputed, "host-computed", "The result is not made on the device.",
     "This exercise is about work on the device. Reading buffers back to print them is fine, but "
     "the result must not depend on it."},
    {FindingKind::TooSlow, "too-slow", "The speed is below the rubric's fraction of the roof.",
     "`gpulab roofline` shows which ceiling is nearest, and `gpulab profile` what each line "
     "costs."},
});

const Wording& wordingOf(FindingKind kind) {
    const auto* found = std::ranges::find(wordings, kind, &Wording::kind);
    // A worker's message can hold any number.
    return found != wordings.end()
               ? *found
               : *std::ranges::find(wordings, FindingKind::Crash, &Wording::kind);
}

} // namespace

std::string_view nameOf(FindingKind kind) {
    return wordingOf(kind).name;
}

std::optional<FindingKind> kindNamed(std::string_view name) {
    const auto* found = std::ranges::find(wordings, name, &Wording::name);
    return found != wordings.end() ? std::optional(found->kind) : std::nullopt;
}

std::vector<std::string_view> allKindNames() {
    std::vector<std::string_view> names(wordings.size());
    std::ranges::transform(wordings, names.begin(), &Wording::name);
    return names;
}

std::string_view meaningOf(FindingKind kind) {
    return wordingOf(kind).meaning;
}

std::string_view adviceFor(const Finding& finding) {
    return finding.advice.empty() ? wordingOf(finding.kind).advice : finding.advice;
}

} // namespace gpulab
