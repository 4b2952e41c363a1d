// OpenCL's clGet...Info calls without exceptions, for code that runs inside a C function.
#pragma once

#include <string>

namespace gpulab::worker {

/// Calls `get(keys..., size, value, sizeOut)`. A failure gives zero.
template <typename T>
T query(auto get, auto... keys) {
    T value{};
    get(keys..., sizeof(T), &value, nullptr); // NOLINT(bugprone-sizeof-expression): handles too
    return value;
}

/// A failure gives "".
std::string queryText(auto get, auto... keys) {
    std::size_t size = 0;
    get(keys..., 0, nullptr, &size);
    std::string text(size, '\0');
    get(keys..., size, text.data(), nullptr);
    return text.substr(0, text.find('\0'));
}

} // namespace gpulab::worker
