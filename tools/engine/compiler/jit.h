// Compiles modules for this CPU and loads them. It uses LLVM's C interface, which changes less
// from version to version and compiles in a fraction of the time.
#pragma once

#include <llvm-c/LLJIT.h>

#include <memory>
#include <string>

namespace gpulab::engine {

class Jit {
public:
    /// @throws MachineError
    Jit();
    Jit(const Jit&) = delete;
    Jit& operator=(const Jit&) = delete;
    ~Jit();

    /// Returns the address of `function`. The code stays loaded as long as the pointer lives, which
    /// must not be longer than this object. @throws Unsupported
    std::shared_ptr<void> load(LLVMModuleRef module, LLVMValueRef function);

private:
    LLVMTargetMachineRef machine_ = nullptr;
    LLVMOrcLLJITRef jit_ = nullptr;
    std::size_t loaded_ = 0;
};

} // namespace gpulab::engine
