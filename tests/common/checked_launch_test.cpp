#include "support/test.h"

#include <gpulab/launch.h>

#include <future>
#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using In = Buffer<const float>;
using Out = Buffer<float>;
using Scale = KernelRef<void(In, Out, float, int)>;

// Code that must not compile, beside the nearest that must.
template <typename Where, typename Kernel, typename... Given>
concept Launches = requires(Where where, Kernel kernel, Given... given) {
    launchKernel(std::forward<Where>(where), 1, 1, kernel, given...);
};
static_assert(Launches<Resources&, Scale, Out, Out, double, std::size_t>);
static_assert(Launches<cl::CommandQueue, Scale, In, Out, float, int>);
static_assert(!Launches<Resources&, Scale, In, Out, float>);
static_assert(!Launches<Resources&, Scale, In, Out, float, int, int>);
static_assert(!Launches<Resources&, Scale, In, In, float, int>);
static_assert(!Launches<Resources&, Scale, Buffer<int>, Out, float, int>);
static_assert(!Launches<Resources&, Scale, cl::Buffer, Out, float, int>);
static_assert(!Launches<Resources&, Scale, float*, Out, float, int>);
static_assert(!Launches<Resources&, Scale, In, Out, Out, int>);
static_assert(!Launches<LaunchOn&, Scale, In, Out, float, int>);
static_assert(!Launches<LaunchOn&&, Scale, In, Out, float, int>);
static_assert(!Launches<Resources&, KernelRef<void(Out, Local<float>)>, Out, Local<float>>);
static_assert(!std::is_constructible_v<LaunchOn, cl::CommandQueue, std::size_t>);

struct Bench {
    template <typename Signature>
    KernelRef<Signature> named(const char* name) {
        return {resources, GPULAB_SOURCE_ROOT "/tests/fixtures/launches.cl", name};
    }

    std::vector<float> read(const Out& buffer) const {
        std::vector<float> values(buffer.size());
        resources.download(values, buffer);
        return values;
    }

    Bench() {
        resources.upload(in, std::vector<float>{1, 2, 3});
        resources.upload(out, std::vector<float>{0, 0, 0});
    }

    Resources resources;
    Scale scale = named<void(In, Out, float, int)>("scale");
    Out in = resources.allocate<float>(3);
    Out out = resources.allocate<float>(3);
};

std::string refusal(const auto& action) {
    return messageOf<LaunchError>(action);
}

} // namespace

TEST_CASE("launch: arguments are converted, and local memory and vectors arrive") {
    Bench b;
    launchKernel(b.resources, groupsCovering(3, 2), 2, b.scale, b.in, b.out, 2, b.in.size()).wait();
    CHECK(b.read(b.out) == std::vector<float>{2, 4, 6});
    const auto reverse = b.named<void(Out, cl_float3, Local<float>)>("reverse");
    launchKernel({b.resources.queue(), false, 12, {localMemoryCarveout(50)}}, 1, 3, reverse, b.out,
                 cl_float3{{0, 0, 1}});
    CHECK(b.read(b.out) == std::vector<float>{7, 5, 3});
    const Dim3 grid = groupsCovering({33, 16}, {16, 16});
    CHECK((grid.dimensions() == 2 && grid[0] == 3 && grid[1] == 1));
    CHECK_THROWS_AS(Dim3(-1), std::invalid_argument);
}

TEST_CASE("launch: an error blames the caller, and names the rule") {
    Bench b;
    const std::string here = "checked_launch_test.cpp:" + std::to_string(__LINE__ + 1) + ": in ";
    const auto tooWide = [&] { launchKernel(b.resources, 1, 1 << 20, b.scale, b.in, b.out, 1, 3); };
    CHECK_CONTAINS(refusal(tooWide), here);
    CHECK_CONTAINS(refusal(tooWide), "has 1048576 work-items");

    const auto with = [&](auto factor, auto count) {
        return refusal(
            [&] { launchKernel(b.resources, 1, 1, b.scale, b.in, b.out, factor, count); });
    };
    CHECK_CONTAINS(with(1, 1ULL << 31),
                   "argument 3 is 2147483648, which `int n` cannot hold exactly");
    CHECK_CONTAINS(with(1, 2.5), "argument 3 is 2.5");
    CHECK_CONTAINS(with(0.1, 3), "argument 2");
    CHECK_CONTAINS(with((1 << 24) + 1, 3), "argument 2");
    CHECK(b.read(b.out) == std::vector<float>{0, 0, 0});

    const auto reverse = b.named<void(Out, cl_float3, Local<float>)>("reverse");
    const auto on = [&](std::size_t bytes, LaunchAttribute attribute, std::size_t groups) {
        return refusal([&] {
            launchKernel({b.resources.queue(), true, bytes, {attribute}}, groups, 1, reverse, b.out,
                         cl_float3{});
        });
    };
    const std::size_t most = maxCooperativeGroups({b.resources, 4}, reverse, 1);
    CHECK(most >= 1);
    CHECK(on(4, cooperative(), most).empty());
    CHECK_CONTAINS(on(4, cooperative(), most + 1),
                   "only " + std::to_string(most) + " are sure to be resident");
    CHECK(maxCooperativeGroups({b.resources, 1 << 30}, reverse, 1) == 0);
    CHECK_CONTAINS(on(4, localMemoryCarveout(101), 1), "carveout is 101");
    CHECK_CONTAINS(on(0, cooperative(), 1), "positive multiple of 4");
    CHECK_CONTAINS(on(1 << 30, cooperative(), 1), "bytes of local memory, but there are");
    CHECK_CONTAINS(on(4, cooperative(), 0), "has a zero in it");
    CHECK_CONTAINS(refusal([&] {
                       launchKernel({b.resources, 8}, 1, 1, b.scale, b.in, b.out, 1, 3);
                   }),
                   "no Local parameter");
    CHECK_CONTAINS(
        refusal([&] { launchKernel(b.resources, SIZE_MAX, 2, b.scale, b.in, b.out, 1, 3); }),
        "too many work-items");
}

TEST_CASE("launch: the declared signature is held against the real kernel") {
    Bench b;
    CHECK_CONTAINS(refusal([&] { b.named<void(In, Out, float)>("scale"); }), "has 4 parameters");
    CHECK_CONTAINS(refusal([&] { b.named<void(In, Out, int, int)>("scale"); }),
                   "`float factor` has another type");
    CHECK_CONTAINS(refusal([&] { b.named<void(In, Out, float, unsigned)>("scale"); }),
                   "`int n` has another type");
    CHECK_CONTAINS(refusal([&] { b.named<void(Buffer<const double>, Out, float, int)>("scale"); }),
                   "Buffer<const double>");
    CHECK_CONTAINS(refusal([&] { b.named<void(In, In, float, int)>("scale"); }), "is not const");
    CHECK_CONTAINS(refusal([&] { b.named<void(In, cl_ulong, float, int)>("scale"); }),
                   "is a buffer");
    CHECK_CONTAINS(refusal([&] { b.named<void(Out, cl_float3, Out)>("reverse"); }),
                   "is local memory");
    CHECK_CONTAINS(
        refusal([&] { b.named<void(Out, std::array<float, 3>, Local<float>)>("reverse"); }),
        "a struct of 12 bytes");
}

TEST_CASE("launch: narrowing keeps exactly the values that fit") {
    std::mt19937_64 random(1);
    for (int i = 0; i < 5000; ++i) {
        const auto value = static_cast<std::int64_t>(random()) >> random() % 64;
        REQUIRE(detail::survives<int>(value) == std::in_range<int>(value));
        REQUIRE(detail::survives<std::uint64_t>(value) == (value >= 0));
        const auto magnitude = static_cast<std::uint64_t>(value < 0 ? -value : value);
        REQUIRE(detail::survives<float>(value) ==
                (value == 0 || magnitude >> std::countr_zero(magnitude) < 1U << 24));
    }
    CHECK(detail::survives<float>(std::nan("")));
    CHECK_FALSE(detail::survives<int>(INFINITY));
    CHECK_FALSE(detail::survives<float>(1e300));
    CHECK_FALSE(detail::survives<std::int64_t>(0x1p63));
}

TEST_CASE("launch: a dry run validates, touches nothing, and predicts the peak") {
    Bench b;
    const auto job = [&](Resources& resources, std::uint64_t seed) {
        std::mt19937_64 random(seed);
        std::vector<Out> held(4);
        for (int step = 0; step < 30; ++step) {
            Out& slot = held[random() % held.size()] =
                resources.allocate<float>(3 + 100 * (random() % 4));
            launchKernel(resources, 1, 3, b.scale, b.in, slot, 2, 3);
            launchKernel(resources, 1, 3, b.scale, slot, b.out, 2, 3);
        }
    };
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        b.resources.upload(b.out, std::vector<float>{0, 0, 0});
        Resources dry = b.resources.dryRun();
        job(dry, seed);
        dry.upload(b.out, std::vector<float>{9, 9, 9});
        CHECK(b.read(b.out) == std::vector<float>{0, 0, 0});
        b.resources.resetPeak();
        job(b.resources, seed);
        CHECK(b.read(b.out) == std::vector<float>{4, 8, 12});
        CHECK(b.resources.currentBytes() == 24);
        CHECK(b.resources.peakBytes() - 24 == dry.peakBytes());
    }
    Resources dry = b.resources.dryRun();
    CHECK_CONTAINS(refusal([&] { launchKernel(dry, 1, 1 << 20, b.scale, b.in, b.out, 1, 3); }),
                   "work-items");
    CHECK_CONTAINS(refusal([&] {
                       launchKernel(b.resources, 1, 1, b.scale, b.in, dry.allocate<float>(3), 1, 3);
                   }),
                   "comes from a dry run");
    CHECK_THROWS_AS(dry.upload(b.out, std::vector<float>(4)), std::length_error);
}

TEST_CASE("launch: threads may share a kernel") {
    Bench b;
    std::vector<Out> outputs;
    std::vector<std::future<void>> threads;
    threads.reserve(4);
    for (int factor = 0; factor < 4; ++factor) {
        threads.push_back(std::async(
            std::launch::async,
            [&, factor, out = outputs.emplace_back(b.resources.allocate<float>(3))] {
                for (int i = 0; i < 200; ++i) {
                    launchKernel(b.resources.queue(), 1, 3, b.scale, b.in, out, factor, 3);
                }
            }));
    }
    for (std::size_t factor = 0; factor < 4; ++factor) {
        threads[factor].get();
        CHECK(b.read(outputs[factor])[0] == static_cast<float>(factor));
    }
}
