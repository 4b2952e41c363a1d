/// @file
/// The base of every class that is compiled at run time. This header includes nothing, so that the
/// generated source compiles quickly.
#pragma once

namespace gpulab {

/// An algorithm's base class derives from this and adds its own virtual functions.
class DynamicAlgoBase {
public:
    virtual ~DynamicAlgoBase() = default;
};

namespace detail {
/// The generated source must find this very header, wherever the kit is.
constexpr const char* dynamicAlgoHeader = __FILE__;
} // namespace detail

} // namespace gpulab
