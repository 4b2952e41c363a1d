// What both packing labs share: two ranks with some 3-D fields each, whose faces they exchange.
#pragma once

#include <gpulab/packing.h>
#include <gpulab/ranks.h>

#include <vector>

using Space = gpulab::Space;

/// Part of one plane of a field. Its stride(0) and stride(1) count elements, and follow from the
/// field's layout. Either extent may be 0.
using Face = Kokkos::View<double**, Kokkos::LayoutStride, Space>;

/// One face of each field. The other rank's have the same extents, but other layouts.
using Faces = std::vector<Face>;

struct Args : gpulab::Arguments {
    gpulab::HostArray<const double> before = named("before"); ///< [rank][field][depth][rows][cols]
    gpulab::HostArray<double> after = named("after");
    int fields = named("fields");
    int depth = named("depth");
    int rows = named("rows");
    int cols = named("cols");
    int trips = named("trips");
    int variant = named("variant"); ///< For the plots: 1 and 2 use the library's packers.
};

namespace lab {

using Field = Kokkos::View<double***, Kokkos::LayoutStride, Space>;
using Mover = std::function<void(const Faces&, int otherRank, const gpulab::Rules&)>;

inline Field makeField(const Args& args, int rank, int number) {
    // The fastest dimension first: LayoutLeft, LayoutRight, and two that are neither.
    const int orders[4][3] = {{0, 1, 2}, {2, 1, 0}, {1, 0, 2}, {2, 0, 1}};
    const int extents[] = {args.depth, args.rows, args.cols};
    const int layout = rank == 0 || number == 0 ? number % 4 : 1 + number % 3;
    return Field("field " + std::to_string(number),
                 Kokkos::LayoutStride::order_dimensions(3, orders[layout], extents));
}

/// Some faces lack the first row or the last column, so that their sizes differ.
inline Faces facesOf(const std::vector<Field>& fields, int plane, std::size_t count) {
    Faces faces;
    for (std::size_t f = 0; f < count; ++f) {
        faces.emplace_back(
            Kokkos::subview(fields[f], plane, std::pair(f % 2, fields[f].extent(1)),
                            std::pair(std::size_t{0}, fields[f].extent(2) - f / 2 % 2)));
    }
    return faces;
}

/// Visits this rank's elements, each with its index in `before` and `after`.
inline void forEach(const std::vector<Field>& fields, int rank, const auto& visit) {
    std::size_t index = rank * fields.size() * fields[0].size();
    for (const Field& field : fields) {
        for (std::size_t d = 0; d < field.extent(0); ++d) {
            for (std::size_t i = 0; i < field.extent(1); ++i) {
                for (std::size_t j = 0; j < field.extent(2); ++j) {
                    visit(field(d, i, j), index++);
                }
            }
        }
    }
}

template <template <typename> class Packer>
std::pair<Mover, Mover> withLibrary() {
    return {[](const Faces& faces, int to, const gpulab::Rules&) {
                gpulab::packing::send<Packer>(Space(), faces[0], to, 0, MPI_COMM_WORLD);
            },
            [](const Faces& faces, int from, const gpulab::Rules&) {
                gpulab::packing::recv<Packer>(Space(), faces[0], from, 0, MPI_COMM_WORLD);
            }};
}

/// In a trip, rank 0 sends its last plane into rank 1's first, and then rank 1 does the same.
inline void exchange(const gpulab::Ranks& ranks, const Args& args, gpulab::Rules rules, Mover send,
                     Mover receive) {
    if (args.variant != 0) {
        std::tie(send, receive) = args.variant == 1 ? withLibrary<gpulab::packing::DeepCopy>()
                                                    : withLibrary<gpulab::packing::MpiDatatype>();
    }
    const int rank = ranks.rank();
    std::vector<Field> fields(args.fields);
    for (int f = 0; f < args.fields; ++f) {
        fields[f] = makeField(args, rank, f);
    }

    const auto travel = [&](std::size_t fieldCount, int trips) {
        const Faces out = facesOf(fields, args.depth - 1, fieldCount);
        const Faces in = facesOf(fields, 0, fieldCount);
        gpulab::Rules sending = rules;
        sending.messages = 1;
        sending.bytes = 0;
        for (const Face& face : out) {
            *sending.bytes += face.size() * sizeof(double);
        }
        for (int leg = 0; leg < 2 * trips; ++leg) {
            leg % 2 == rank ? send(out, 1 - rank, sending) : receive(in, 1 - rank, rules);
        }
    };

    // Two rehearsals on other data, the first with one field only. Only they may allocate.
    forEach(fields, rank, [&](double& value, std::size_t i) { value = 100 - args.before[i]; });
    travel(1, 1);
    travel(fields.size(), 1);
    rules.allocations = false;

    forEach(fields, rank, [&](double& value, std::size_t i) { value = args.before[i]; });
    ranks.timed([&] { travel(fields.size(), args.trips); });
    forEach(fields, rank, [&](double& value, std::size_t i) { args.after[i] = value; });
}

} // namespace lab
