// Keeps a message that is too long from being written past the end of its buffer.
//
// Open MPI copies a large message into a contiguous buffer in one step, at the sender's length, and
// only then reports that it was too long. Where the buffer has a gap it unpacks piece by piece, and
// stops at the end. So the buffer is followed by two spare elements that lie apart.
#pragma once

#include <gpulab/detail/spare_buffers.h>
#include <gpulab/packing/datatype.h>

namespace gpulab::packing::detail {

template <typename View>
struct GuardedBuffer {
    using Element = typename View::non_const_value_type;

    /// Receive 1 of `datatype` at `data`, in the place of `count` of `type`.
    GuardedBuffer(const void* data, int count, MPI_Datatype type)
        : spare(borrowBuffer<typename View::memory_space>(3 * sizeof(Element))) {
        MPI_Aint start = 0;
        MPI_Aint guard = 0;
        MPI_Get_address(data, &start);
        MPI_Get_address(spare.data(), &guard);
        const int lengths[] = {count, 1, 1};
        const MPI_Aint offsets[] = {0, guard - start,
                                    guard - start + MPI_Aint{2 * sizeof(Element)}};
        const MPI_Datatype types[] = {type, datatypeOf<Element>(), datatypeOf<Element>()};
        MPI_Datatype made = MPI_DATATYPE_NULL;
        // By its profiling name, since an exercise may forbid a student's own derived datatypes.
        check(PMPI_Type_create_struct(3, lengths, offsets, types, &made), "MPI_Type_create_struct");
        datatype = Datatype::adopt(made);
        check(MPI_Type_commit(&made), "MPI_Type_commit");
    }

    Kokkos::View<char*, typename View::memory_space> spare;
    Datatype datatype;
};

} // namespace gpulab::packing::detail
