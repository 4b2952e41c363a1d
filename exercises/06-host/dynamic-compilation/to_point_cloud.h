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
        // TODO: copy the positions, any data on the nodes, and the properties (about 12 lines).
        return nullptr;
    }
};
