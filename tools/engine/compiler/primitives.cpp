#include "engine/compiler/primitives.h"

#include <llvm/IR/IRBuilder.h>

#include <map>
#include <set>

namespace gpulab::engine {

std::optional<Query> queryNamed(std::string_view name) {
    static const std::map<std::string_view, Query> queries{
        {"get_global_id", Query::GlobalId},
        {"get_local_id", Query::LocalId},
        {"get_group_id", Query::GroupId},
        {"get_global_size", Query::GlobalSize},
        {"get_local_size", Query::LocalSize},
        {"get_num_groups", Query::GroupCount},
        {"get_global_offset", Query::GlobalOffset},
        {"get_work_dim", Query::Dimensions},
        {"get_sub_group_id", Query::Warp},
        {"get_sub_group_local_id", Query::Lane},
        {"get_sub_group_size", Query::WarpSize},
        {"get_max_sub_group_size", Query::WarpWidth},
        {"get_num_sub_groups", Query::WarpCount},
        {"__gpulab_clock", Query::Clock},
        {"__gpulab_is_cooperative", Query::IsCooperative}};
    const auto found = queries.find(name);
    return found != queries.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<Operation> operationNamed(std::string_view name) {
    static const std::map<std::string_view, Operation> operations{
        {"barrier", Operation::Barrier},
        {"sub_group_barrier", Operation::WarpBarrier},
        {"__gpulab_shuffle", Operation::Shuffle},
        {"__gpulab_ballot", Operation::Ballot},
        {"__gpulab_counting_barrier", Operation::Barrier},
        {"__gpulab_grid_barrier", Operation::GridBarrier},
        {"__gpulab_fence", Operation::Fence},
        {"__gpulab_masked_barrier", Operation::WarpBarrier},
        {"__gpulab_masked_shuffle", Operation::Shuffle},
        {"__gpulab_masked_match", Operation::Match},
        {"__gpulab_masked_ballot", Operation::Ballot},
        {"__gpulab_assert", Operation::Assert},
        {leavePrimitive, Operation::Leave},
        {tooDeepPrimitive, Operation::TooDeep},
        {"async_work_group_copy", Operation::AsyncCopy},
        {"async_work_group_strided_copy", Operation::AsyncCopy},
        {"wait_group_events", Operation::WaitForCopies},
        {"printf", Operation::Print},
        {"read_imagef", Operation::ReadImage},
        {"read_imagei", Operation::ReadImage},
        {"read_imageui", Operation::ReadImage},
        {"write_imagef", Operation::WriteImage},
        {"write_imagei", Operation::WriteImage},
        {"write_imageui", Operation::WriteImage},
        {"llvm.trap", Operation::Trap}};
    const auto found = operations.find(name);
    if (found != operations.end()) {
        return found->second;
    }
    if (name.starts_with("llvm.memcpy.") || name.starts_with("llvm.memmove.")) {
        return Operation::Copy;
    }
    if (name.starts_with("llvm.memset.")) {
        return Operation::Fill;
    }
    if (name.starts_with("llvm.lifetime.start")) {
        return Operation::Forget;
    }
    return name.starts_with("get_image_") ? std::optional(Operation::QueryImage) : std::nullopt;
}

bool hasNoEffect(std::string_view name) {
    return name == "mem_fence" || name == "read_mem_fence" || name == "write_mem_fence" ||
           name == "prefetch" || name.starts_with("llvm.prefetch") || name == "llvm.assume" ||
           name.starts_with("llvm.lifetime.end") || name.starts_with("llvm.dbg.") ||
           name.starts_with("llvm.experimental.noalias.");
}

bool isPrimitive(std::string_view name) {
    return queryNamed(name) || operationNamed(name) || hasNoEffect(name) ||
           name == samplerInitializer;
}

bool isArithmeticIntrinsic(std::string_view name) {
    static const std::set<std::string_view> known{
        "abs",     "bitreverse", "bswap",     "ceil",  "copysign", "cos",    "ctlz",
        "ctpop",   "cttz",       "exp",       "exp2",  "fabs",     "floor",  "fma",
        "fmuladd", "fshl",       "fshr",      "is",    "log",      "log10",  "log2",
        "maxnum",  "minnum",     "nearbyint", "pow",   "rint",     "round",  "roundeven",
        "sadd",    "sin",        "smax",      "smin",  "smul",     "sqrt",   "ssub",
        "trunc",   "uadd",       "umax",      "umin",  "umul",     "usub",   "expect",
        "exp10",   "scmp",       "ucmp",      "lrint", "llrint",   "lround", "llround"};
    return name.starts_with("llvm.") && known.contains(name.substr(5, name.find('.', 5) - 5));
}

void callPrimitive(std::string_view name, llvm::Instruction& before) {
    llvm::IRBuilder<> builder(&before);
    builder.CreateCall(before.getModule()->getOrInsertFunction(name, builder.getVoidTy()));
}

unsigned operationsOfBuiltin(std::string_view name, const llvm::CallInst& call) {
    const unsigned lanes = lanesOf(call.getType());
    if (name == "mad" || name == "fma" || name == "mad24" || name.starts_with("llvm.fma") ||
        name.starts_with("llvm.fmuladd")) {
        return 2 * lanes;
    }
    if (name == "dot" && call.arg_size() == 2) {
        return 2 * lanesOf(call.getArgOperand(0)->getType()) - 1;
    }
    const bool onlyMoves = name.starts_with("convert_") || name.starts_with("shuffle") ||
                           name == "select" || isPrimitive(name);
    return onlyMoves ? 0 : lanes;
}

} // namespace gpulab::engine
