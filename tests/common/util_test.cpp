#include "support/program.h"

#include <JC/util.h>
#include <gpulab/resources.h>

#include <cfloat>
#include <random>
#include <set>
#include <sstream>

using namespace gpulab;
using namespace gpulab::test;

namespace {

std::string captured(std::ostream& stream, const auto& action) {
    const std::ostringstream text;
    std::streambuf* original = stream.rdbuf(text.rdbuf());
    action();
    stream.rdbuf(original);
    return text.str();
}

} // namespace

TEST_CASE("util: closestMultiple") {
    std::mt19937 random(1);
    for (int i = 0; i < 2000; ++i) {
        const std::size_t size = random() % 5000;
        const std::size_t divisor = 1 + random() % 300;
        const std::size_t result = jc::closestMultiple(size, divisor);
        REQUIRE((result % divisor == 0 && result >= size && result - size < divisor));
    }
    CHECK(jc::closestMultiple(256, 256) == 256);
    CHECK(jc::closestMultiple(UINT_MAX, 5U) == UINT_MAX);
    CHECK(jc::closestMultiple(std::sqrt(100.0), 4) == 12U);
    CHECK_THROWS_AS(jc::closestMultiple(5, 0), std::invalid_argument);
    CHECK_THROWS_AS(jc::closestMultiple(-5, 4U), std::invalid_argument);
    CHECK_THROWS_AS(jc::closestMultiple(INT_MAX, 2), std::overflow_error);
    CHECK_THROWS_AS(jc::closestMultiple(SIZE_MAX, 2), std::overflow_error);
}

TEST_CASE("util: closeEnough") {
    CHECK(jc::closeEnough(INFINITY, INFINITY, 0.0F));
    CHECK_FALSE(jc::closeEnough(INFINITY, FLT_MAX, 0.5F));
    CHECK_FALSE(jc::closeEnough(NAN, NAN, 10.0F));
    CHECK_FALSE(jc::closeEnough(0.0F, NAN, 10.0F));
    CHECK(jc::closeEnough(0, 1e-4F, 1e-3));
    CHECK_FALSE(jc::closeEnough(1e-8F, 2e-8F, 1e-3F));
    CHECK(jc::closeEnough(1e-40F, 2e-40F, 1e-3F));
    CHECK_FALSE(jc::closeEnough(FLT_MAX, FLT_MAX / 2, 0.3F));
    CHECK(jc::closeEnough(DBL_MAX, DBL_MAX / 2, 0.34));

    std::mt19937 random(2);
    std::uniform_real_distribution<float> unit(-1, 1);
    for (int i = 0; i < 2000; ++i) {
        const float scale = std::ldexp(1.0F, static_cast<int>(random() % 200) - 72);
        const float a = unit(random) * scale * 2;
        const float b = unit(random) * scale;
        const double relative = std::abs(double{a} - b) / (std::abs(double{a}) + std::abs(b));
        if (std::isfinite(a)) {
            REQUIRE((jc::closeEnough(a, b, relative * 1.001) &&
                     !jc::closeEnough(b, a, relative * 0.999)));
        }
    }
}

TEST_CASE("util: readableStatus knows every code") {
    std::set<std::string> names;
    for (int code = 0; code >= -72; --code) {
        names.insert(jc::readableStatus(code));
    }
    CHECK(names.size() == 64); // OpenCL leaves -20 to -29 unused.
    CHECK(jc::readableStatus(CL_INVALID_WORK_GROUP_SIZE) ==
          std::string("CL_INVALID_WORK_GROUP_SIZE"));
    CHECK(jc::readableStatus(-72) == std::string("CL_MAX_SIZE_RESTRICTION_EXCEEDED"));
    CHECK(jc::readableStatus(-1001) == std::string("CL_PLATFORM_NOT_FOUND_KHR"));
}

TEST_CASE("util: showMatrix and Timer") {
    const int matrix[] = {1, 2, 3, 4, 5, 6};
    CHECK(captured(std::cout, [&] { jc::showMatrix(matrix, 3, 2); }) == "1 2 3 \n4 5 6 \n");

    jc::Timer timer;
    CHECK(timer.getTime() == 0);
    timer.start();
    while (timer.elapsed() < std::chrono::milliseconds(2)) {
    }
    timer.stop();
    const auto reading = timer.elapsed();
    timer.stop();
    CHECK(timer.elapsed() == reading);
    CHECK(timer.getTime() == reading.count() / 1000);
}

TEST_CASE("util: building and timing a kernel") {
    const Resources resources;
    const ScratchFolder folder;
    const std::string file = folder.path() / "my kernel.cl";
    const auto build = [&](const char* options) {
        return jc::buildProgram(file, resources.context(), resources.device(), options);
    };
    CHECK_CONTAINS(messageOf([&] { build(""); }), "my kernel.cl: No such file");

    writeFile(file, "\xEF\xBB\xBF#pragma OPENCL EXTENSION cl_amd_printf : enable\r\nkernel "
                    "void f() {\r\n VALUE; }");
    CHECK_CONTAINS(captured(std::cerr, [&] { CHECK_THROWS_AS(build(""), cl::Error); }),
                   "my kernel.cl:3:");
    const cl::Kernel kernel(build("-Werror -D VALUE=return"), "f");
    CHECK(jc::runAndTimeKernel(kernel, resources.queue(), cl::NDRange(64)) > 0);
    const cl::CommandQueue plain(resources.context(), resources.device());
    CHECK_CONTAINS(
        messageOf<cl::Error>([&] { jc::runAndTimeKernel(kernel, plain, cl::NDRange(64)); }),
        "CL_QUEUE_PROFILING_ENABLE");
}

TEST_CASE("launch: the pool lends memory again only when every copy has gone") {
    Resources resources;
    Buffer<float> first = resources.allocate<float>(100);
    cl_mem memory = first();
    Buffer<const float> view = first;
    first = {};
    CHECK(view.bytes() == 400);
    CHECK(resources.allocate<float>(100)() != memory);
    view = {};
    CHECK(resources.allocate<int>(100)() == memory);
    CHECK(resources.allocate<float>(0).size() == 0);
    CHECK_THROWS_AS(resources.allocate<double>(SIZE_MAX / 4), std::length_error);
}
