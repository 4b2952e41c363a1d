// A field's types as names, which can be read and changed at run time.
#pragma once

#include "field.h"

#include <gpulab/jit.h>

struct FieldInformation {
    explicit FieldInformation(const Field& field)
        : mesh(field.meshName()), basis(field.basisName()), data(field.dataType()) {}
    FieldInformation(std::string meshName, std::string basisName, DataType dataType)
        : mesh(std::move(meshName)), basis(std::move(basisName)), data(std::move(dataType)) {}

    bool isPointCloud() const { return mesh == PointCloudMesh::name; }
    bool isNonLinear() const { return basis == QuadraticBasis::name; }
    bool hasDataOnElements() const { return basis == ConstantBasis::name; }
    void makePointCloud() { mesh = PointCloudMesh::name; }
    void makeNoData() { basis = NoDataBasis::name; }

    /// Such as "GenericField<LatticeMesh, LinearBasis, float>".
    std::string fieldTypeName() const {
        return "GenericField<" + mesh + ", " + basis + ", " + data.name + ">";
    }

    /// Adds this field's type as the next template argument, with the headers that it needs.
    void fillCompileInfo(gpulab::CompileInfo& info) const {
        info.templateArguments.push_back(fieldTypeName());
        info.includes.emplace_back("problem/field.h");
        if (!data.header.empty()) {
            info.includes.push_back(data.header);
        }
    }

    std::string mesh, basis;
    DataType data;
};
