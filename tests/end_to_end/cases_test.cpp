// Runs one file of tests/cases as the fixture's kernel.cl or host.cpp. Its comments say what must
// be found:
//
//   expect: KIND   the one finding is of this kind, and names this line
//   finds: KIND    the same, with no line
//   warn: KIND     a warning of this kind names this line
//   says: TEXT     the verdict holds this text
//   stage: NAME    where to look; safety by default
//
// A file that expects no finding must pass every untimed stage.
#include "support/program.h"

#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The value and line of each comment "// KEY: value".
std::vector<std::pair<std::string, int>> marks(const std::string& source, const std::string& key) {
    std::vector<std::pair<std::string, int>> found;
    std::istringstream lines(source);
    int number = 0;
    for (std::string line; std::getline(lines, line);) {
        ++number;
        if (const std::size_t at = line.find("// " + key + ": "); at != std::string::npos) {
            found.emplace_back(line.substr(at + key.size() + 5), number);
        }
    }
    return found;
}

void checkList(const Reply& reply, const std::string& list, const std::string& file,
               const std::vector<std::pair<std::string, int>>& expected) {
    CHECK(reply.each(list, "kind") == (expected.empty() ? Words{} : Words{expected[0].first}));
    for (const auto& [kind, line] : expected) {
        const Words lines = reply.each(list + "/0/places", "line");
        CHECK(reply[list + "/0/file"] == file);
        CHECK(std::count(lines.begin(), lines.end(), std::to_string(line)) > 0);
    }
}

void checkCaseFile() {
    const fs::path file = sourceRoot() / "tests" / environmentValue("GPULAB_CASE");
    const std::string source = readFile(file);
    const std::string name = file.extension() == ".cl" ? "kernel.cl" : "host.cpp";
    const auto stages = marks(source, "stage");
    const std::string stage = stages.empty() ? "safety" : stages[0].first;
    const Lab lab;
    lab.write(name, source);
    const auto expected = marks(source, "expect");
    const auto unplaced = marks(source, "finds");
    const bool clean = expected.empty() && unplaced.empty();
    const Reply reply =
        lab.check(clean ? Words{"correctness", "safety", "technique"} : Words{stage});
    INFO(reply.output);

    CHECK(reply.status == (clean ? 0 : 1));
    CHECK(reply.number("score") == (clean ? 10 : 0));
    if (unplaced.empty()) {
        checkList(reply, reply.check(stage) + "findings", name, expected);
    } else {
        CHECK(reply.each(reply.check(stage) + "findings", "kind") == Words{unplaced[0].first});
    }
    checkList(reply, reply.check(stage) + "warnings", name, marks(source, "warn"));
    for (const auto& [text, line] : marks(source, "says")) {
        CHECK(contains(reply.output, text));
    }
    for (const char* llvm : {"addrspace", "i32", "!dbg", "%arrayidx"}) {
        CHECK_FALSE(contains(reply.output, llvm));
    }
}

} // namespace

// tests/CMakeLists.txt runs it once for each file.
TEST_CASE("a submission gets the findings that it names", "[.case-file]") {
    checkCaseFile();
}
