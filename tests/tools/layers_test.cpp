#include "support/program.h"

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("layers: the build refuses an include from a folder that is not allowed") {
    const ScratchFolder tools;
    writeFile(tools.path() / "judge/judge.h", "");
    writeFile(tools.path() / "result/result.h", "");
    const auto check = [&](const std::string& source) {
        writeFile(tools.path() / "report/text.cpp", source);
        return runCommand({.arguments = {"cmake", "-DFOLDER=" + (tools.path() / "report").string(),
                                         "-DALLOWED=report;result", "-P",
                                         sourceRoot() / "tools/cmake/check_includes.cmake"}});
    };
    CHECK(check("#include \"result/result.h\"\n#include <fmt/format.h>\n").succeeded());
    for (const char* header : {"\"judge/judge.h\"", "<judge/judge.h>", "\"../judge/judge.h\""}) {
        const ProcessResult refused = check(std::string("#include ") + header + "\n");
        CHECK_FALSE(refused.succeeded());
        CHECK_CONTAINS(refused.output, "tools/judge");
    }
    writeFile(tools.path() / "engine/runtime/memory.h", "");
    CHECK_CONTAINS(check("#include \"engine/runtime/memory.h\"\n").output, "tools/engine/runtime");
}
