// This header is compiled again at run time, for each pair of field types that occurs.
#pragma once

#include "problem/field.h"

#include <gpulab/dynamic_algo.h>

class ToPointCloudAlgo : public gpulab::DynamicAlgoBase {
public:
    virtual FieldHandle convert(const Field& input) const = 0;
};

/// Source and Destination are GenericFields, and `input` is a Source.
template <typename Source, typename Destination>
class ToPointCloudAlgoT : public ToPointCloudAlgo {
public:
    FieldHandle convert(const Field& input) const override {
        const auto& from = static_cast<const Source&>(input);
        auto to = std::make_shared<Destination>();
        const std::size_t nodes = from.mesh.nodeCount();
        to->mesh.points.reserve(nodes);
        for (std::size_t i = 0; i < nodes; ++i) {
            to->mesh.points.push_back(from.mesh.position(i));
        }
        if constexpr (Source::Basis::order == LinearBasis::order) {
            to->values = from.values;
        }
        to->properties = from.properties;
        return to;
    }
};
