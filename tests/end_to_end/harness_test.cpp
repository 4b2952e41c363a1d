// The test program itself: no failure may look like a skip or a pass.
#include "report/text.h"
#include "support/own_course.h"

#include <iostream>

using namespace gpulab;
using namespace gpulab::test;

TEST_CASE("sample that fails as often as the status of a skip", "[.]") {
    std::cout << "SKIPPED: Not run\n";
    for (int i = 0; i < 77; ++i) {
        CHECK(i < 0);
    }
}

TEST_CASE("sample with an unmet need", "[.][needs-git]") {
    FAIL("the body ran");
}

TEST_CASE("sample with a misspelt need", "[.][needs-gti]") {
    SUCCEED();
}

TEST_CASE("sample that checks nothing", "[.]") {}

TEST_CASE("harness: only an unmet need that is allowed gives the status of a skip") {
    const auto run = [](const std::string& variables, const std::string& name) {
        return shell("/", "unset GPULAB_MAY_LACK; PATH=/nowhere " + variables + " " +
                              shellWord(kitRoot() / "tests/gpulab-tests") + " " + shellWord(name));
    };
    const Reply skipped = run("", "sample with an unmet need");
    CHECK(skipped.status == 77);
    CHECK(skipped.output == "Not run for want of Git\n");
    CHECK(run("GPULAB_MAY_LACK='pocl git'", "sample with an unmet need").status == 77);
    CHECK(run("GPULAB_MAY_LACK=pocl", "sample with an unmet need").status == 1);
    CHECK(run("GPULAB_MAY_LACK=", "sample with an unmet need").status == 1);

    for (const auto& [name, says] : {std::pair{"sample that fails*", "77 failed"},
                                     {"sample with a misspelt need", "no need 'gti'"},
                                     {"sample that checks nothing", "No assertions"},
                                     {"sample that is absent", "No test has that name"}}) {
        const Reply reply = run("", name);
        CHECK(reply.status == 1);
        CHECK_CONTAINS(reply.output, says);
    }
}

TEST_CASE("harness: a misspelt name in a reply is an error") {
    const Reply reply =
        parsed(R"({"checks": [{"stage": "build", "findings": []}, {"stage": "speed", "n": 1}]})");
    CHECK(reply[reply.check("speed") + "n"] == "1");
    CHECK(reply.each("checks", "stage") == Words{"build", "speed"});
    CHECK(reply.each("checks/0/findings", "kind").empty());
    CHECK(reply.has("checks/1"));
    CHECK_FALSE(reply.has("check"));
    CHECK_THROWS(reply["checks/0/stag"]);
    CHECK_THROWS(reply.check("sped"));
    CHECK_THROWS(reply.each("cheks", "stage"));
    CHECK_THROWS(reply.each("checks", "n"));
    CHECK_THROWS(reply.each("checks/0/stage", "kind"));
}
