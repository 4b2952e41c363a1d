// One loop in two ways: compiled for its element type at run time, and through a virtual call.
#pragma once

#include <gpulab/dynamic_algo.h>

#include <vector>

namespace gpulab::bench {

struct Values {
    virtual ~Values() = default;
    virtual long at(std::size_t index) const = 0;
    virtual std::size_t size() const = 0;
};

template <typename T>
struct ValuesOf final : Values {
    long at(std::size_t index) const override { return data[index]; }
    std::size_t size() const override { return data.size(); }
    std::vector<T> data;
};

struct SumAlgo : DynamicAlgoBase {
    virtual long sum(const Values& values) const = 0;
};

/// With `Values` itself as the argument, each element costs a virtual call.
template <typename Concrete>
struct SumAlgoT : SumAlgo {
    long sum(const Values& values) const override {
        const auto& concrete = static_cast<const Concrete&>(values);
        long total = 0;
        for (std::size_t i = 0, count = concrete.size(); i < count; ++i) {
            total += concrete.at(i);
        }
        return total;
    }
};

constexpr const char* sumAlgoHeader = __FILE__;

} // namespace gpulab::bench
