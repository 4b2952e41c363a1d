// The functions of the sub-group extensions that prelude.h names. A sub-group is a warp.

// The engine supplies these. A ballot has a bit for each active lane whose predicate is true.
OVERLOAD uint __gpulab_shuffle(uint value, uint lane);
OVERLOAD ulong __gpulab_shuffle(ulong value, uint lane);
OVERLOAD float __gpulab_shuffle(float value, uint lane);
OVERLOAD double __gpulab_shuffle(double value, uint lane);
ulong __gpulab_ballot(int predicate);
OVERLOAD uint get_sub_group_local_id(void);
OVERLOAD uint get_sub_group_size(void);
OVERLOAD uint get_max_sub_group_size(void);

// Votes and ballots. No warp has more than 64 lanes, so the upper half of a uint4 is zero.

static uint4 widenMask(ulong mask) {
    return (uint4)((uint)mask, (uint)(mask >> 32), 0, 0);
}
static ulong lanesBelow(uint lane) {
    return lane < 64 ? (1UL << lane) - 1 : ~0UL;
}
static ulong narrowMask(uint4 mask) {
    return ((ulong)mask.y << 32 | mask.x) & lanesBelow(get_sub_group_size());
}
static uint lowestLane(ulong mask) {
    return popcount(~mask & (mask - 1));
}

OVERLOAD int sub_group_any(int predicate) {
    return __gpulab_ballot(predicate != 0) != 0;
}
OVERLOAD int sub_group_all(int predicate) {
    return __gpulab_ballot(predicate == 0) == 0;
}
OVERLOAD uint4 sub_group_ballot(int predicate) {
    return widenMask(__gpulab_ballot(predicate != 0));
}
OVERLOAD int sub_group_ballot_bit_extract(uint4 mask, uint lane) {
    return narrowMask(mask) >> lane & 1;
}
OVERLOAD int sub_group_inverse_ballot(uint4 mask) {
    return sub_group_ballot_bit_extract(mask, get_sub_group_local_id());
}
OVERLOAD uint sub_group_ballot_bit_count(uint4 mask) {
    return popcount(narrowMask(mask));
}
OVERLOAD uint sub_group_ballot_inclusive_scan(uint4 mask) {
    return popcount(narrowMask(mask) & lanesBelow(get_sub_group_local_id() + 1));
}
OVERLOAD uint sub_group_ballot_exclusive_scan(uint4 mask) {
    return popcount(narrowMask(mask) & lanesBelow(get_sub_group_local_id()));
}
OVERLOAD uint sub_group_ballot_find_lsb(uint4 mask) {
    return lowestLane(narrowMask(mask));
}
OVERLOAD uint sub_group_ballot_find_msb(uint4 mask) {
    return 63 - clz(narrowMask(mask));
}

#define LANE_MASK(relation, first, end)                                                            \
    OVERLOAD uint4 get_sub_group_##relation##_mask(void) {                                         \
        const uint own = get_sub_group_local_id();                                                 \
        return widenMask(lanesBelow(end) & ~lanesBelow(first));                                    \
    }
LANE_MASK(eq, own, own + 1)
LANE_MASK(lt, 0, own)
LANE_MASK(le, 0, own + 1)
LANE_MASK(gt, own + 1, get_max_sub_group_size())
LANE_MASK(ge, own, get_max_sub_group_size())

// Shuffles. One of 64 bits costs as much as two.

#define INTEGER_SHUFFLE(T)                                                                         \
    OVERLOAD T sub_group_shuffle(T x, uint lane) {                                                 \
        return sizeof x > sizeof(uint) ? (T)__gpulab_shuffle((ulong)x, lane)                       \
                                       : (T)__gpulab_shuffle((uint)x, lane);                       \
    }
FOR_EACH_INTEGER(INTEGER_SHUFFLE)

OVERLOAD float sub_group_shuffle(float x, uint lane) {
    return __gpulab_shuffle(x, lane);
}
OVERLOAD double sub_group_shuffle(double x, uint lane) {
    return __gpulab_shuffle(x, lane);
}

// A lane whose partner would lie outside the warp keeps its own value, as on NVIDIA's GPUs.
static uint laneOrOwn(long lane) {
    return lane >= 0 && lane < get_sub_group_size() ? lane : get_sub_group_local_id();
}

#define SHUFFLES(T)                                                                                \
    OVERLOAD T sub_group_shuffle_xor(T x, uint mask) {                                             \
        return sub_group_shuffle(x, laneOrOwn(get_sub_group_local_id() ^ mask));                   \
    }                                                                                              \
    OVERLOAD T sub_group_shuffle_up(T x, uint distance) {                                          \
        return sub_group_shuffle(x, laneOrOwn((long)get_sub_group_local_id() - distance));         \
    }                                                                                              \
    OVERLOAD T sub_group_shuffle_down(T x, uint distance) {                                        \
        return sub_group_shuffle(x, laneOrOwn((long)get_sub_group_local_id() + distance));         \
    }                                                                                              \
    OVERLOAD T sub_group_broadcast(T x, uint lane) {                                               \
        return sub_group_shuffle(x, lane);                                                         \
    }                                                                                              \
    OVERLOAD T sub_group_broadcast_first(T x) {                                                    \
        return sub_group_shuffle(x, lowestLane(__gpulab_ballot(1)));                               \
    }                                                                                              \
    OVERLOAD T sub_group_non_uniform_broadcast(T x, uint lane) {                                   \
        return sub_group_shuffle(x, lane);                                                         \
    }                                                                                              \
    VECTORIZE_WITH_SCALAR(T, sub_group_non_uniform_broadcast, uint)
FOR_EACH_INTEGER(SHUFFLES)
SHUFFLES(float)
SHUFFLES(double)

// Scans and reductions. Each step doubles the number of lanes that a value covers.

#define SCANS(T, operation, combine, identity)                                                     \
    OVERLOAD T sub_group_scan_inclusive_##operation(T x) {                                         \
        for (uint distance = 1; distance < get_sub_group_size(); distance *= 2) {                  \
            const T earlier = sub_group_shuffle_up(x, distance);                                   \
            x = get_sub_group_local_id() >= distance ? combine(earlier, x) : x;                    \
        }                                                                                          \
        return x;                                                                                  \
    }                                                                                              \
    OVERLOAD T sub_group_scan_exclusive_##operation(T x) {                                         \
        const T earlier = sub_group_shuffle_up(sub_group_scan_inclusive_##operation(x), 1);        \
        return get_sub_group_local_id() > 0 ? earlier : identity;                                  \
    }                                                                                              \
    OVERLOAD T sub_group_reduce_##operation(T x) {                                                 \
        const T scanned = sub_group_scan_inclusive_##operation(x);                                 \
        return sub_group_shuffle(scanned, get_sub_group_size() - 1);                               \
    }

#define SUM(a, b) ((a) + (b))
#define ALL_SCANS(T, smaller, larger, lowest, highest)                                             \
    SCANS(T, add, SUM, 0)                                                                          \
    SCANS(T, min, smaller, highest)                                                                \
    SCANS(T, max, larger, lowest)
ALL_SCANS(int, min, max, INT_MIN, INT_MAX)
ALL_SCANS(uint, min, max, 0, UINT_MAX)
ALL_SCANS(long, min, max, LONG_MIN, LONG_MAX)
ALL_SCANS(ulong, min, max, 0, ULONG_MAX)
ALL_SCANS(float, fmin, fmax, -INFINITY, INFINITY)
ALL_SCANS(double, fmin, fmax, -INFINITY, INFINITY)
