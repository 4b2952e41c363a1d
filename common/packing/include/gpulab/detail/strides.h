// The elements of a view in wire order, the first index fastest, as nested loops.
#pragma once

#include <gpulab/packing/datatype.h>

#include <array>
#include <climits>

namespace gpulab::packing::detail {

template <typename View>
constexpr std::size_t rankOf = std::size_t{View::traits::rank};

/// @throws std::length_error if that is more than one message can count.
template <typename View>
int elementCount(const View& view) {
    long double count = 1; // size() may have wrapped around.
    for (std::size_t d = 0; d < rankOf<View>; ++d) {
        count *= static_cast<long double>(view.extent(d));
    }
    if (count > INT_MAX) {
        throw std::length_error("a view of " + std::to_string(view.size()) +
                                " elements is too large for one MPI message, whose count is an "
                                "int. Send it as several subviews.");
    }
    return static_cast<int>(count);
}

struct Loop {
    std::size_t count, stride; // In elements.
};

/// The fewest loops that visit a view's elements, the innermost first.
struct Loops {
    std::array<Loop, 8> loops{};
    std::size_t depth = 0;

    template <typename View>
    explicit Loops(const View& view) {
        std::array<std::size_t, 9> strides{};
        view.stride(strides.data());
        for (std::size_t d = 0; d < rankOf<View>; ++d) {
            add({view.extent(d), strides[d]});
        }
    }

    bool contiguous() const { return depth == 0 || (depth == 1 && loops[0].stride == 1); }

private:
    void add(Loop outer) {
        if (outer.count == 1) {
            return;
        }
        if (depth > 0 && outer.stride == loops[depth - 1].count * loops[depth - 1].stride) {
            loops[depth - 1].count *= outer.count;
        } else {
            loops[depth++] = outer;
        }
    }
};

/// A committed type for all of `view`, relative to its data().
template <typename View>
Datatype datatypeFor(const View& view) {
    using Element = typename View::non_const_value_type;
    const int count = elementCount(view);
    const Loops nest(view);
    Datatype type = datatypeOf<Element>();
    MPI_Datatype made = MPI_DATATYPE_NULL;
    if (count == 0 || nest.contiguous()) {
        check(MPI_Type_contiguous(count, type, &made), "MPI_Type_contiguous");
        type = Datatype::adopt(made);
    } else {
        // An innermost loop of stride 1 is the block length of the next.
        const bool blocks = nest.loops[0].stride == 1;
        int blockLength = blocks ? static_cast<int>(nest.loops[0].count) : 1;
        for (std::size_t i = blocks ? 1 : 0; i < nest.depth; ++i, blockLength = 1) {
            const auto strideBytes = static_cast<MPI_Aint>(nest.loops[i].stride * sizeof(Element));
            check(MPI_Type_create_hvector(static_cast<int>(nest.loops[i].count), blockLength,
                                          strideBytes, type, &made),
                  "MPI_Type_create_hvector");
            type = Datatype::adopt(made); // The inner type may go: the outer has what it needs.
        }
    }
    check(MPI_Type_commit(&made), "MPI_Type_commit");
    return type;
}

} // namespace gpulab::packing::detail
