// A field is a mesh with values on it. Its three types are template arguments, so code that holds a
// plain Field can only ask for their names.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <string>
#include <vector>

struct Point {
    float x, y, z;
};

// Every mesh has nodeCount(), elementCount() and position(node).

/// Nodes, and elements of `Corners` nodes each.
template <int Corners>
struct ListedMesh {
    std::vector<Point> points;
    std::vector<std::array<int, Corners>> elements;

    std::size_t nodeCount() const { return points.size(); }
    std::size_t elementCount() const { return elements.size(); }
    Point position(std::size_t node) const { return points[node]; }
};

struct TriangleSurfaceMesh : ListedMesh<3> {
    static constexpr const char* name = "TriangleSurfaceMesh";
};

struct TetrahedralMesh : ListedMesh<4> {
    static constexpr const char* name = "TetrahedralMesh";
};

struct PointCloudMesh {
    static constexpr const char* name = "PointCloudMesh";
    std::vector<Point> points;

    std::size_t nodeCount() const { return points.size(); }
    std::size_t elementCount() const { return points.size(); }
    Point position(std::size_t node) const { return points[node]; }
};

/// A regular grid with a spacing of 1. It stores no positions.
struct LatticeMesh {
    static constexpr const char* name = "LatticeMesh";
    std::size_t width = 1, height = 1, depth = 1;

    std::size_t nodeCount() const { return width * height * depth; }
    std::size_t elementCount() const { return (width - 1) * (height - 1) * (depth - 1); }
    Point position(std::size_t node) const {
        const std::size_t row = node / width;
        const std::size_t layer = row / height;
        return {static_cast<float>(node % width), static_cast<float>(row % height),
                static_cast<float>(layer)};
    }
};

// A basis says where the values lie.

struct NoDataBasis { // Nowhere.
    static constexpr const char* name = "NoDataBasis";
    static constexpr int order = -1;
};

struct ConstantBasis { // One on each element.
    static constexpr const char* name = "ConstantBasis";
    static constexpr int order = 0;
};

struct LinearBasis { // One on each node.
    static constexpr const char* name = "LinearBasis";
    static constexpr int order = 1;
};

struct QuadraticBasis { // On the nodes, and between them.
    static constexpr const char* name = "QuadraticBasis";
    static constexpr int order = 2;
};

struct Vector {
    float x, y, z;
};

/// How C++ spells a data type, and the header that defines it, if this one does not.
struct DataType {
    std::string name, header;
};

inline DataType dataTypeOf(const float* /*type*/) {
    return {"float", ""};
}
inline DataType dataTypeOf(const double* /*type*/) {
    return {"double", ""};
}
inline DataType dataTypeOf(const int* /*type*/) {
    return {"int", ""};
}
inline DataType dataTypeOf(const short* /*type*/) {
    return {"short", ""};
}
inline DataType dataTypeOf(const Vector* /*type*/) {
    return {"Vector", ""};
}

class Field {
public:
    virtual ~Field() = default;
    virtual std::string meshName() const = 0;
    virtual std::string basisName() const = 0;
    virtual DataType dataType() const = 0;

    std::map<std::string, std::string> properties;
};

using FieldHandle = std::shared_ptr<const Field>;

template <typename MeshType, typename BasisType, typename DataValue>
class GenericField : public Field {
public:
    using Mesh = MeshType;
    using Basis = BasisType;
    using Data = DataValue;

    std::string meshName() const override { return Mesh::name; }
    std::string basisName() const override { return Basis::name; }
    DataType dataType() const override { return dataTypeOf(values.data()); }

    Mesh mesh;
    std::vector<Data> values;
};
