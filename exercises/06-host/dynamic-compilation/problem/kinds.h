// The kinds of field that the cases use. A case's second size counts from 1 in this list.
#pragma once

#include <array>
#include <string_view>

struct FieldKind {
    std::string_view mesh, basis, data; ///< No data type means one that is made up at run time.
};

constexpr std::array<FieldKind, 7> fieldKinds{{{"TriangleSurfaceMesh", "LinearBasis", "float"},
                                               {"LatticeMesh", "LinearBasis", "short"},
                                               {"TetrahedralMesh", "LinearBasis", "Vector"},
                                               {"TetrahedralMesh", "ConstantBasis", "double"},
                                               {"LatticeMesh", "NoDataBasis", "int"},
                                               {"PointCloudMesh", "LinearBasis", "float"},
                                               {"TriangleSurfaceMesh", "LinearBasis", ""}}};
