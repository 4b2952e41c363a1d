// Two ranks swap three faces of a 256^3 block of doubles, one across each dimension. Rank 0 prints
// the median seconds of the library and of the same by hand, for each packer and layout.
#include <gpulab/packing.h>

#include <algorithm>
#include <cstdio>
#include <vector>

namespace {

namespace packing = gpulab::packing;
using Space = Kokkos::DefaultHostExecutionSpace;
constexpr int side = 256;
constexpr int area = side * side;
int other = 0;

template <template <typename> class Packer, typename Block>
void withLibrary(const Block& block) {
    const auto swap = [](const auto& out, const auto& in) {
        packing::Request arriving = packing::irecv<Packer>(Space(), in, other, 0, MPI_COMM_WORLD);
        packing::send<Packer>(Space(), out, other, 0, MPI_COMM_WORLD);
        arriving.wait();
    };
    using Kokkos::ALL;
    swap(Kokkos::subview(block, 1, ALL, ALL), Kokkos::subview(block, 0, ALL, ALL));
    swap(Kokkos::subview(block, ALL, 1, ALL), Kokkos::subview(block, ALL, 0, ALL));
    swap(Kokkos::subview(block, ALL, ALL, 1), Kokkos::subview(block, ALL, ALL, 0));
}

/// Through two buffers that are made once.
template <int Across, int Inner, int Outer>
void swapWithLoops(double* block) {
    static std::vector<double> out(area);
    static std::vector<double> in(area);
    for (int j = 0; j < side; ++j) {
        for (int i = 0; i < side; ++i) {
            out[j * side + i] = block[Across + i * Inner + j * Outer];
        }
    }
    MPI_Sendrecv(out.data(), area, MPI_DOUBLE, other, 0, in.data(), area, MPI_DOUBLE, other, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int j = 0; j < side; ++j) {
        for (int i = 0; i < side; ++i) {
            block[i * Inner + j * Outer] = in[j * side + i];
        }
    }
}

void withLoops(double* block) {
    swapWithLoops<1, side, area>(block);
    swapWithLoops<side, 1, area>(block);
    swapWithLoops<area, 1, side>(block);
}

/// The same for a LayoutRight block, whose first index has the longest stride.
void withLoopsInWireOrder(double* block) {
    swapWithLoops<area, side, 1>(block);
    swapWithLoops<side, area, 1>(block);
    swapWithLoops<1, area, side>(block);
}

void withSubarrays(double* block) {
    for (int d = 0, across = 1; d < 3; ++d, across *= side) {
        const int sizes[] = {side, side, side};
        const int starts[3] = {};
        int face[] = {side, side, side};
        face[d] = 1;
        MPI_Datatype type = MPI_DATATYPE_NULL;
        MPI_Type_create_subarray(3, sizes, face, starts, MPI_ORDER_FORTRAN, MPI_DOUBLE, &type);
        MPI_Type_commit(&type);
        MPI_Sendrecv(block + across, 1, type, other, 0, block, 1, type, other, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Type_free(&type);
    }
}

void compare(const char* name, const std::function<void()>& ours,
             const std::function<void()>& peer) {
    std::vector<double> seconds[2];
    for (int round = 0; round < 402; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double began = MPI_Wtime();
        (round % 2 == 0 ? ours : peer)();
        MPI_Barrier(MPI_COMM_WORLD);
        seconds[round % 2].push_back(MPI_Wtime() - began);
    }
    std::ranges::for_each(seconds, std::ranges::sort);
    if (other == 1) {
        std::printf("%g %g %s\n", seconds[0][100], seconds[1][100], name);
    }
}

void compareAll() {
    using Memory = Kokkos::View<double*, Space>;
    const Memory memory("block", std::size_t{area} * side);
    double* data = memory.data();
    const Kokkos::View<double***, Kokkos::LayoutLeft, Space> left(data, side, side, side);
    const Kokkos::View<double***, Kokkos::LayoutRight, Space> right(data, side, side, side);
    const auto loops = [&] { withLoops(data); };
    const auto subarrays = [&] { withSubarrays(data); };
    compare(
        "DeepCopy / copy loops, LayoutLeft", [&] { withLibrary<packing::DeepCopy>(left); }, loops);
    compare(
        "MpiDatatype / subarrays, LayoutLeft", [&] { withLibrary<packing::MpiDatatype>(left); },
        subarrays);
    const auto deepCopyRight = [&] { withLibrary<packing::DeepCopy>(right); };
    compare("DeepCopy / copy loops, LayoutRight", deepCopyRight,
            [&] { withLoopsInWireOrder(data); });
    // These two peers send in memory order, which only a view of the same layout could receive.
    compare("DeepCopy / loops in memory order, LayoutRight", deepCopyRight, loops);
    compare(
        "MpiDatatype / subarrays, LayoutRight", [&] { withLibrary<packing::MpiDatatype>(right); },
        subarrays);
}

} // namespace

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): the launcher reports it
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &other);
    other = 1 - other;
    Kokkos::initialize();
    compareAll();
    Kokkos::finalize();
    MPI_Finalize();
}
