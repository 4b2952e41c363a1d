// Makes a field of any type from plain arrays, and reads a point cloud back into them.
#pragma once

#include "field.h"

#include <gpulab/dynamic_algo.h>

#include <span>

struct FieldIo : gpulab::DynamicAlgoBase {
    /// Each array has three floats for a node. A scalar type takes the first of them.
    virtual FieldHandle make(std::span<const float> points, std::span<const float> data) const = 0;

    /// Returns what is wrong with the type or the sizes of `result`, or "".
    virtual std::string read(const Field& result, std::span<float> positions,
                             std::span<float> values) const = 0;
};

template <typename Source>
struct FieldIoT : FieldIo {
    using Data = typename Source::Data;
    static constexpr bool onNodes = Source::Basis::order == 1;

    FieldHandle make(std::span<const float> points, std::span<const float> data) const override {
        auto field = std::make_shared<Source>();
        const std::size_t nodes = points.size() / 3;
        if constexpr (requires { field->mesh.points; }) {
            for (std::size_t i = 0; i < nodes; ++i) {
                field->mesh.points.push_back({points[3 * i], points[3 * i + 1], points[3 * i + 2]});
            }
        } else {
            field->mesh = {3, 2, nodes / 6};
        }
        if constexpr (requires { field->mesh.elements; }) {
            field->mesh.elements.resize(nodes / 2);
        }
        const std::size_t count = Source::Basis::order < 0    ? 0
                                  : Source::Basis::order == 0 ? field->mesh.elementCount()
                                                              : nodes;
        for (std::size_t i = 0; i < count; ++i) {
            if constexpr (std::is_arithmetic_v<Data>) {
                field->values.push_back(static_cast<Data>(data[3 * i]));
            } else {
                field->values.push_back(Data{data[3 * i], data[3 * i + 1], data[3 * i + 2]});
            }
        }
        field->properties = {{"name", "field of " + std::to_string(nodes)},
                             {"units", std::to_string(data[0])}};
        return field;
    }

    std::string read(const Field& result, std::span<float> positions,
                     std::span<float> values) const override {
        using Basis = std::conditional_t<onNodes, LinearBasis, NoDataBasis>;
        const auto* cloud = dynamic_cast<const GenericField<PointCloudMesh, Basis, Data>*>(&result);
        if (cloud == nullptr) {
            return "the result is a field of " + result.meshName() + ", " + result.basisName() +
                   " and " + result.dataType().name + ", but should be of PointCloudMesh, " +
                   Basis::name + " and the same data type";
        }
        const std::size_t nodes = positions.size() / 3;
        if (cloud->mesh.points.size() != nodes || cloud->values.size() != (onNodes ? nodes : 0)) {
            return "the result has " + std::to_string(cloud->mesh.points.size()) + " points and " +
                   std::to_string(cloud->values.size()) + " values, but should have " +
                   std::to_string(nodes) + " and " + std::to_string(onNodes ? nodes : 0);
        }
        for (std::size_t i = 0; i < nodes; ++i) {
            put(cloud->mesh.points[i], positions.subspan(3 * i));
            onNodes ? put(cloud->values[i], values.subspan(3 * i)) : put(0, values.subspan(3 * i));
        }
        return "";
    }

    template <typename Value>
    static void put(const Value& value, std::span<float> to) {
        if constexpr (std::is_arithmetic_v<Value>) {
            to[0] = static_cast<float>(value);
            to[1] = to[2] = 0;
        } else {
            const auto& [first, second, third] = value;
            to[0] = first;
            to[1] = second;
            to[2] = third;
        }
    }
};
