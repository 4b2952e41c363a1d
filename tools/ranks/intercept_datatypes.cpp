// Derived datatypes: which exist, whether they are committed, and what memory they describe. MPI's
// profiling interface lets a program define MPI_X itself and pass the call on to PMPI_X.
#include "ranks/rank.h"

#include <numeric>

using namespace gpulab;
using namespace gpulab::ranks;

namespace {

int noteMade(const char* call, int status, const MPI_Datatype* type) {
    const Untracked ours;
    Rank& rank = Rank::instance();
    if (status != MPI_SUCCESS) {
        return status;
    }
    rank.datatypes[*type] = {.call = call, .stack = rank.tracking() ? callStack() : Stack()};
    if (rank.tracking() && !rank.rules.datatypes) {
        rank.tracker.noteInefficient(
            {{.kind = FindingKind::WrongApproach,
              .message =
                  call +
                  std::string(
                      " leaves the gathering to MPI, and here it is to be your kernels' work")},
             callStack()});
    }
    return status;
}

MPI_Aint extentOf(MPI_Datatype type) {
    MPI_Aint lower = 0;
    MPI_Aint extent = 0;
    PMPI_Type_get_extent(type, &lower, &extent);
    return extent;
}

/// The arguments with which a type was made.
struct Contents {
    explicit Contents(MPI_Datatype type) {
        int counts[3] = {};
        PMPI_Type_get_envelope(type, &counts[0], &counts[1], &counts[2], &combiner);
        if (combiner != MPI_COMBINER_NAMED) {
            ints.resize(counts[0]);
            addresses.resize(counts[1]);
            types.resize(counts[2]);
            PMPI_Type_get_contents(type, counts[0], counts[1], counts[2], ints.data(),
                                   addresses.data(), types.data());
        }
    }
    Contents(const Contents&) = delete;
    Contents& operator=(const Contents&) = delete;
    ~Contents() {
        for (MPI_Datatype& type : types) {
            int ignored[3] = {};
            int made = 0;
            PMPI_Type_get_envelope(type, &ignored[0], &ignored[1], &ignored[2], &made);
            if (made != MPI_COMBINER_NAMED) {
                PMPI_Type_free(&type);
            }
        }
    }

    int combiner = MPI_COMBINER_NAMED;
    std::vector<int> ints;
    std::vector<MPI_Aint> addresses;
    std::vector<MPI_Datatype> types;
};

void flatten(MPI_Aint at, MPI_Aint count, MPI_Datatype type, std::vector<MemoryRange>& ranges);

/// Its integers are the dimensions, then their sizes, subsizes and starts, then the order.
void flattenSubarray(MPI_Aint at, const Contents& made, std::vector<MemoryRange>& ranges) {
    const int dimensions = made.ints[0];
    const int* sizes = &made.ints[1];
    const int* subsizes = sizes + dimensions;
    const int* starts = subsizes + dimensions;
    const MPI_Aint count = std::accumulate(subsizes, starts, MPI_Aint{1}, std::multiplies());
    for (MPI_Aint element = 0; element < count; ++element) {
        MPI_Aint rest = element;
        MPI_Aint stride = extentOf(made.types[0]);
        MPI_Aint offset = 0;
        for (int step = 0; step < dimensions; ++step) {
            const int d = made.ints.back() == MPI_ORDER_C ? dimensions - 1 - step : step;
            offset += (starts[d] + rest % subsizes[d]) * stride;
            rest /= subsizes[d];
            stride *= sizes[d];
        }
        flatten(at + offset, 1, made.types[0], ranges);
    }
}

void flattenOne(MPI_Aint at, const Contents& made, std::vector<MemoryRange>& ranges) {
    const std::vector<int>& n = made.ints;
    const int kind = made.combiner;
    const auto blocks = [&](const auto& offsetOf, const auto& lengthOf) {
        for (int i = 0; i < n[0]; ++i) {
            flatten(at + offsetOf(i), lengthOf(i), made.types[kind == MPI_COMBINER_STRUCT ? i : 0],
                    ranges);
        }
    };
    const auto same = [&](int /*i*/) { return n[1]; };
    const auto listed = [&](int i) { return n[1 + i]; };
    const auto addressed = [&](int i) { return made.addresses[i]; };
    const MPI_Aint unit = made.types.empty() ? 0 : extentOf(made.types[0]);

    if (kind == MPI_COMBINER_DUP || kind == MPI_COMBINER_RESIZED ||
        kind == MPI_COMBINER_CONTIGUOUS) {
        flatten(at, n.empty() ? 1 : n[0], made.types[0], ranges);
    } else if (kind == MPI_COMBINER_VECTOR) {
        blocks([&](int i) { return unit * i * n[2]; }, same);
    } else if (kind == MPI_COMBINER_HVECTOR) {
        blocks([&](int i) { return i * made.addresses[0]; }, same);
    } else if (kind == MPI_COMBINER_INDEXED) {
        blocks([&](int i) { return unit * n[1 + n[0] + i]; }, listed);
    } else if (kind == MPI_COMBINER_INDEXED_BLOCK) {
        blocks([&](int i) { return unit * n[2 + i]; }, same);
    } else if (kind == MPI_COMBINER_HINDEXED_BLOCK) {
        blocks(addressed, same);
    } else if (kind == MPI_COMBINER_HINDEXED || kind == MPI_COMBINER_STRUCT) {
        blocks(addressed, listed);
    } else if (kind == MPI_COMBINER_SUBARRAY) {
        flattenSubarray(at, made, ranges);
    } else {
        Rank::instance().blindSpot = "it cannot follow a datatype of this kind";
    }
}

void flatten(MPI_Aint at, MPI_Aint count, MPI_Datatype type, std::vector<MemoryRange>& ranges) {
    const Contents made(type);
    const MPI_Aint extent = extentOf(type);
    if (made.combiner != MPI_COMBINER_NAMED) {
        for (MPI_Aint i = 0; i < count; ++i) {
            flattenOne(at + i * extent, made, ranges);
        }
    } else if (count > 0) {
        const MemoryRange range{static_cast<std::uintptr_t>(at),
                                static_cast<std::size_t>(count * extent)};
        if (!ranges.empty() && ranges.back().end() == range.start) {
            ranges.back().bytes += range.bytes;
        } else {
            ranges.push_back(range);
        }
    }
}

} // namespace

std::vector<MemoryRange> gpulab::ranks::rangesOf(const void* buffer, int count, MPI_Datatype type) {
    std::vector<MemoryRange> ranges;
    flatten(reinterpret_cast<MPI_Aint>(buffer), count, type, ranges);
    return ranges;
}

int MPI_Type_contiguous(int count, MPI_Datatype old, MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_contiguous(count, old, made), made);
}

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype old, MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_vector(count, length, stride, old, made), made);
}

int MPI_Type_create_hvector(int count, int length, MPI_Aint stride, MPI_Datatype old,
                            MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_hvector(count, length, stride, old, made), made);
}

int MPI_Type_indexed(int count, const int lengths[], const int offsets[], MPI_Datatype old,
                     MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_indexed(count, lengths, offsets, old, made), made);
}

int MPI_Type_create_hindexed(int count, const int lengths[], const MPI_Aint offsets[],
                             MPI_Datatype old, MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_hindexed(count, lengths, offsets, old, made), made);
}

int MPI_Type_create_indexed_block(int count, int length, const int offsets[], MPI_Datatype old,
                                  MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_indexed_block(count, length, offsets, old, made),
                    made);
}

int MPI_Type_create_hindexed_block(int count, int length, const MPI_Aint offsets[],
                                   MPI_Datatype old, MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_hindexed_block(count, length, offsets, old, made),
                    made);
}

int MPI_Type_create_struct(int count, const int lengths[], const MPI_Aint offsets[],
                           const MPI_Datatype types[], MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_struct(count, lengths, offsets, types, made), made);
}

int MPI_Type_create_subarray(int dimensions, const int sizes[], const int subsizes[],
                             const int starts[], int order, MPI_Datatype old, MPI_Datatype* made) {
    return noteMade(
        __func__, PMPI_Type_create_subarray(dimensions, sizes, subsizes, starts, order, old, made),
        made);
}

int MPI_Type_create_resized(MPI_Datatype old, MPI_Aint lower, MPI_Aint extent, MPI_Datatype* made) {
    return noteMade(__func__, PMPI_Type_create_resized(old, lower, extent, made), made);
}

int MPI_Type_dup(MPI_Datatype old, MPI_Datatype* made) {
    const Untracked ours;
    auto& datatypes = Rank::instance().datatypes;
    const int status = noteMade(__func__, PMPI_Type_dup(old, made), made);
    if (status == MPI_SUCCESS) {
        datatypes[*made].committed = !datatypes.contains(old) || datatypes[old].committed;
    }
    return status;
}

int MPI_Type_commit(MPI_Datatype* type) {
    const Untracked ours;
    auto& datatypes = Rank::instance().datatypes;
    if (const auto found = datatypes.find(*type); found != datatypes.end()) {
        found->second.committed = true;
    }
    return PMPI_Type_commit(type);
}

int MPI_Type_free(MPI_Datatype* type) {
    const Untracked ours;
    Rank::instance().datatypes.erase(*type);
    return PMPI_Type_free(type);
}
