#include "engine/runtime/print.h"
#include "support/test.h"

#include <array>
#include <cmath>
#include <random>

namespace gpulab::engine {
namespace {

struct KernelPointer {
    std::uint64_t address;
};

template <typename T>
PrintArgument printArgumentOf(const T& value) {
    using enum PrintArgument::Type;
    const auto type = std::is_floating_point_v<T> ? Float
                      : std::is_integral_v<T>     ? Integer
                                                  : Pointer;
    return {type, 1, sizeof(T), reinterpret_cast<const std::byte*>(&value)};
}

template <typename T, std::size_t Lanes>
PrintArgument printArgumentOf(const std::array<T, Lanes>& vector) {
    PrintArgument argument = printArgumentOf(vector[0]);
    argument.lanes = Lanes;
    return argument;
}

/// The kernel's memory has one string, at address 64.
std::string printedByKernel(std::string_view format, const auto&... values) {
    const std::vector<PrintArgument> arguments{printArgumentOf(values)...};
    const auto strings = [](std::uint64_t address) {
        return address == 64 ? std::optional<std::string>("tile %n") : std::nullopt;
    };
    return formatPrint(format, arguments, strings).value_or("refused");
}

} // namespace

TEST_CASE("printf: scalars are printed as in C") {
    CHECK(printedByKernel("100%% of %d, %+05i, %-4u|", -7, 42, 3U) == "100% of -7, +0042, 3   |");
    CHECK(printedByKernel("%x %#X %o %.3d", -1, 255, 8, 5) == "ffffffff 0XFF 10 005");
    CHECK(printedByKernel("%hhd %hu %ld", 200, -1, -(1L << 40)) == "-56 65535 -1099511627776");
    CHECK(printedByKernel("%f %.1e %g %a", 1.5, 250.0F, 0.1, 1.0) == "1.500000 2.5e+02 0.1 0x1p+0");
    CHECK(printedByKernel("%f %5.1F", -std::nan(""), -HUGE_VAL) == "nan  -INF");
    CHECK(printedByKernel("%c%3c", int{'a'}, int{'b'}) == "a  b");
    const KernelPointer text{64};
    CHECK(printedByKernel("%s|%-6.4s|%p", text, text, text) == "tile %n|tile  |0x40");
}

TEST_CASE("printf: a vector's lanes are separated by commas") {
    CHECK(printedByKernel("%2.2v4hlf", std::array{1.0F, 2.0F, 3.0F, 4.0F}) ==
          "1.00,2.00,3.00,4.00");
    CHECK(printedByKernel("%#v2hhx", std::array<std::int8_t, 2>{-6, 16}) == "0xfa,0x10");
    CHECK(printedByKernel("%v3hd", std::array<std::int16_t, 3>{-1, 0, 1}) == "-1,0,1");
    CHECK(printedByKernel("%v2lg", std::array{0.5, 1e100}) == "0.5,1e+100");
}

TEST_CASE("printf: an id is printed whatever length the format gives it") {
    const std::size_t id = 17;
    CHECK(printedByKernel("%d %lu %zu %llu %ld", id, id, id, id, -3) == "17 17 17 17 -3");
    CHECK(printedByKernel("spare", id) == "spare");
}

TEST_CASE("printf: a format that is invalid or does not fit its arguments is refused") {
    for (const char* format : {"%n", "%hhn", "%", "%5", "%*d", "%1$d", "%d %d", "%f", "%s", "%v4d",
                               "%v0d", "%2000d", "%.99999999999999999999d", "%Ld", "%m"}) {
        CAPTURE(format);
        CHECK(printedByKernel(format, 64) == "refused");
    }
    CHECK(printedByKernel("%d", 1.0) == "refused");
    CHECK(printedByKernel("%d", std::array{1, 2}) == "refused");
    CHECK(printedByKernel("%s", KernelPointer{65}) == "refused");
    CHECK(printedByKernel("%n", KernelPointer{64}) == "refused");
    CHECK(printedByKernel(std::string(3 << 20, 'x')) == "refused");
    CHECK(printedByKernel("%1024.1024f", 1e308).size() == 309 + 1 + 1024);
}

TEST_CASE("printf: random formats give short texts or none") {
    const std::string_view letters = "%%%%-+ #0.19v2hlzdxfgscpn*$";
    std::mt19937 random(1);
    int accepted = 0;
    for (int round = 0; round < 5000; ++round) {
        std::string format = "%";
        while (random() % 5 != 0) {
            format += letters[random() % letters.size()];
        }
        const std::string text = printedByKernel(format, 1, 2.0, std::array{3, 4});
        REQUIRE(text.size() < 5000);
        accepted += text != "refused" ? 1 : 0;
    }
    CHECK(accepted > 500);
}

} // namespace gpulab::engine
