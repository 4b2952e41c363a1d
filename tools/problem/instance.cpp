#include "problem/instance.h"

#include "problem/sha256.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <sstream>

#include <cstring>

namespace gpulab {
namespace {

using detail::ElementType;
using detail::JobAccess;

template <typename T>
double read(std::span<const std::byte> data, std::size_t index) {
    T value;
    std::memcpy(&value, data.data() + index * sizeof value, sizeof value);
    return value;
}

/// A program sees its inputs, and could run the generator backwards. This keeps the seed from it,
/// and with that the inputs of its next run.
std::uint64_t oneWay(const std::string& text) {
    return std::stoull(sha256(text).substr(0, 16), nullptr, 16);
}

} // namespace

Instance::Instance(const Problem& problem, const Sizes& sizes, std::uint64_t seed, Draw draw,
                   int variant)
    : name_(caseName(sizes)) {
    const bool exact = draw == Draw::SmallIntegers;
    JobAccess::seed(job_, oneWay(fmt::format("inputs {} {} {}", seed, name_, exact)), exact);
    if (draw == Draw::Sparing) {
        JobAccess::drawAtMost(job_, 1 << 20);
    }
    for (std::size_t i = 0; i < sizes.size(); ++i) {
        job_.scalar(problem.sizes.at(i), sizes[i]);
    }
    job_.scalar("variant", variant);
    samplingSeed_ = oneWay(fmt::format("samples {} {} {}", seed, name_, exact));
    try {
        problem.describe(job_);
    } catch (const std::exception& error) {
        throw UsageError(fmt::format("problem.cpp failed on case {}: {}", name_, error.what()));
    }
    if (std::ranges::none_of(arrays(), [](const JobArray& a) { return bool(a.reference); }) ||
        !(work().bytes > 0)) {
        throw UsageError("problem.cpp must call job.output(...) and job.needs({.bytes = ...})");
    }
}

std::size_t Instance::bytes() const {
    std::size_t sum = 0;
    for (const JobArray& array : arrays()) {
        sum += array.info.bytes();
    }
    return sum;
}

std::string caseName(const Sizes& sizes) {
    return fmt::format("{}", fmt::join(sizes, "x"));
}

Sizes sizesNamed(const std::string& name) {
    Sizes sizes;
    std::istringstream words(name + "x");
    for (std::string word; std::getline(words, word, 'x');) {
        const char* end = word.data() + word.size();
        if (std::from_chars(word.data(), end, sizes.emplace_back()).ptr != end ||
            sizes.back() < 1) {
            return {};
        }
    }
    return sizes;
}

void validate(const Problem& problem, const std::string& file, bool timed) {
    if (problem.sizes.empty() || problem.cases.empty() || problem.countedCase.empty() ||
        (timed && problem.timedCases.empty()) || !problem.describe) {
        throw UsageError(file + ": set sizes, cases, countedCase, timedCases and describe");
    }
    std::vector<Sizes> all = problem.cases;
    all.insert(all.end(), problem.timedCases.begin(), problem.timedCases.end());
    all.push_back(problem.countedCase);
    all.insert(all.end(), problem.tracedCases.begin(), problem.tracedCases.end());
    all.insert(all.end(), problem.safetyCases.begin(), problem.safetyCases.end());
    if (!problem.timelineCase.empty()) {
        all.push_back(problem.timelineCase);
    }
    for (const Picture& picture : problem.pictures) {
        all.push_back(picture.sizes);
    }
    for (const Sweep& sweep : problem.sweeps) {
        for (const Curve& curve : sweep.curves) {
            for (const auto& [x, sizes] : curve.points) {
                all.push_back(sizes);
            }
        }
    }
    for (const Sizes& sizes : all) {
        if (sizes.size() != problem.sizes.size() || std::ranges::min(sizes) < 1) {
            throw UsageError(
                fmt::format("{}: the case {} must have a positive value for each of {}", file,
                            caseName(sizes), fmt::join(problem.sizes, ", ")));
        }
    }
}

double elementAt(std::span<const std::byte> data, ElementType type, std::size_t index) {
    switch (type) {
    case ElementType::Float:
        return read<float>(data, index);
    case ElementType::Double:
        return read<double>(data, index);
    case ElementType::Int:
        return read<std::int32_t>(data, index);
    case ElementType::UInt:
        return read<std::uint32_t>(data, index);
    case ElementType::UChar:
        break;
    }
    return read<std::uint8_t>(data, index);
}

} // namespace gpulab
