// What can be known of a kernel before it runs, worked out once for each launch.
#pragma once

#include "result/finding.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <deque>
#include <map>
#include <memory>

namespace llvm {
class BasicBlock;
class Function;
class Instruction;
class Loop;
class Value;
} // namespace llvm

namespace gpulab::simulator {

/// Numbers the source lines of a case. Line 0 stands for code that has none.
class Lines {
public:
    Lines() { numberOf("", 0); }
    unsigned numberOf(const std::string& file, int line);
    SourceLocation place(unsigned number, std::string note = "") const;

private:
    std::vector<SourceLocation> places_;
    std::map<std::pair<std::string, int>, unsigned> numbers_;
};

enum class Operation : std::uint8_t {
    Other,
    Allocate,
    Load,
    Store,
    Branch,
    Phi,
    Call, ///< Of one of the student's functions.
    Return,
    Barrier,
    VectorLoad,
    VectorStore,
    Copy, ///< Of a struct or an array.
    Fill,
    Atomic,
    AsyncCopy,
    Builtin,
};

struct Block {
    const llvm::BasicBlock* block = nullptr;
    const llvm::Loop* loop = nullptr; ///< The innermost.
    bool header = false;
    unsigned id = 0;
    std::vector<unsigned> lines; ///< One for each instruction.
};

/// An `if` or `?:` whose arms only compute values. A compiler turns it into a selection.
struct Choice {
    const llvm::BasicBlock* join = nullptr;
    std::vector<const llvm::Value*> assigned; ///< Private variables.
};

/// An instruction.
struct Site {
    const llvm::Instruction* instruction = nullptr;
    const Block* block = nullptr;
    unsigned id = 0;
    unsigned line = 0;
    Operation operation = Operation::Other;
    bool startsBlock = false;
    std::string builtin;                ///< The unmangled name of what it calls.
    llvm::SmallVector<int, 3> operands; ///< Value numbers; -1 for a constant.
    unsigned lanes = 1, laneBytes = 0;  ///< Of the result, or of what it stores.
    unsigned floatOperations = 0, integerOperations = 0;

    /// The kernel parameter or variable that it reads from and writes to, where that is plain.
    const llvm::Value *source = nullptr, *target = nullptr;
    bool readsConstant = false;
    bool isVolatile = false;
    unsigned pieceBytes = 16;      ///< The widest access that hardware would use for it.
    std::uint32_t usedLanes = ~0U; ///< Of a loaded vector.
    unsigned vectorBytes = 0;      ///< If it stores one component of a vector: the vector's size,
    unsigned componentOffset = 0;  ///< and where in it the component lies.
    std::optional<Choice> choice;
};

class Code {
public:
    Code(const llvm::Function& kernel, Lines& lines);
    ~Code();

    const Site& siteOf(const llvm::Instruction* instruction) const {
        return *sitesByInstruction_.lookup(instruction);
    }
    const Site& site(unsigned id) const { return sites_[id]; }
    const std::deque<Block>& blocks() const { return blocks_; }

    /// Instructions and parameters are numbered from 0; an instruction's number is its site's id.
    int numberOf(const llvm::Value* value) const;
    std::size_t valueCount() const { return numbers_.size(); }

    /// Whether every path to `later` passes `earlier`, within one function.
    bool precedes(const Site& earlier, const Site& later) const;

private:
    struct Analyses;
    void addFunction(const llvm::Function& function, Lines& lines);

    std::deque<Site> sites_;
    std::deque<Block> blocks_;
    llvm::DenseMap<const llvm::Instruction*, const Site*> sitesByInstruction_;
    llvm::DenseMap<const llvm::Value*, int> numbers_;
    std::map<const llvm::Function*, std::unique_ptr<Analyses>> analyses_;
};

/// The student's name for a parameter or variable, in backquotes.
std::string nameOf(const llvm::Value* variable);

} // namespace gpulab::simulator
