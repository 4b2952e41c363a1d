// Loads and stores of halves. libclc's use LLVM's half type, whose conversions call a support
// library that the engine does not link. These convert the bits themselves.

enum Rounding { TO_NEAREST, TO_ZERO, UPWARD, DOWNWARD };

static SCALAR float fromHalf(ushort bits) {
    const uint exponent = bits >> 10 & 31, fraction = bits & 1023;
    const uint widened = exponent == 31 ? 255 : exponent + 112;
    const float magnitude =
        exponent == 0 ? fraction * 0x1p-24f : as_float(widened << 23 | fraction << 13);
    return bits >> 15 ? -magnitude : magnitude;
}

#define FROM_HALVES(N, R)                                                                          \
    static SCALAR R##N fromHalf(ushort##N bits) {                                                  \
        RETURN_COMPONENTS(N, R, fromHalf(bits[i]));                                                \
    }
FOR_EACH_WIDTH(FROM_HALVES, float)

// A float widens to a double exactly, so both are rounded only once.
static SCALAR ushort toHalf(double x, enum Rounding rounding) {
    const int infinity = 0x7C00, sign = as_ulong(x) >> 48 & 0x8000;
    if (!__builtin_isfinite(x)) {
        return sign | infinity | (__builtin_isnan(x) ? 0x200 : 0);
    }
    const int exponent = max((int)(as_ulong(x) >> 52 & 2047) - 1023, -14);
    const double units = __builtin_fabs(x) * as_double((ulong)(1023 + 10 - exponent) << 52);
    const bool shrinks = rounding == TO_ZERO || rounding == (sign ? UPWARD : DOWNWARD);
    const double rounded = rounding == TO_NEAREST ? __builtin_rint(units)
                           : shrinks              ? __builtin_floor(units)
                                                  : __builtin_ceil(units);
    // The leading bit of `rounded` adds one to the exponent's field, as does a carry.
    return sign | min(((exponent + 14) << 10) + (int)rounded, shrinks ? infinity - 1 : infinity);
}

#define TO_HALVES(N, T)                                                                            \
    static SCALAR ushort##N toHalf(T##N x, enum Rounding rounding) {                               \
        RETURN_COMPONENTS(N, ushort, toHalf((double)x[i], rounding));                              \
    }
FOR_EACH_WIDTH(TO_HALVES, float)
FOR_EACH_WIDTH(TO_HALVES, double)

// An aligned vector of three takes the room of four, but its fourth half is not touched.
#define HALF_LOADS_OF_WIDTH(N, space)                                                              \
    OVERLOAD float##N vload_half##N(size_t offset, const space half* p) {                          \
        return fromHalf(vload##N(offset, (const space ushort*)p));                                 \
    }                                                                                              \
    OVERLOAD float##N vloada_half##N(size_t offset, const space half* p) {                         \
        const space ushort##N* vector = (const space ushort##N*)p + offset;                        \
        return fromHalf(N == 3 ? vload##N(0, (const space ushort*)vector) : *vector);              \
    }

#define HALF_LOADS(space)                                                                          \
    OVERLOAD float vload_half(size_t offset, const space half* p) {                                \
        return fromHalf(((const space ushort*)p)[offset]);                                         \
    }                                                                                              \
    FOR_EACH_WIDTH(HALF_LOADS_OF_WIDTH, space)

HALF_LOADS(private)
HALF_LOADS(global)
HALF_LOADS(local)
HALF_LOADS(constant)

#define HALF_STORES_OF_WIDTH(N, T, space, suffix, rounding)                                        \
    OVERLOAD void vstore_half##N##suffix(T##N x, size_t offset, space half* p) {                   \
        vstore##N(toHalf(x, rounding), offset, (space ushort*)p);                                  \
    }                                                                                              \
    OVERLOAD void vstorea_half##N##suffix(T##N x, size_t offset, space half* p) {                  \
        space ushort##N* vector = (space ushort##N*)p + offset;                                    \
        if (N == 3) {                                                                              \
            vstore##N(toHalf(x, rounding), 0, (space ushort*)vector);                              \
        } else {                                                                                   \
            *vector = toHalf(x, rounding);                                                         \
        }                                                                                          \
    }

#define HALF_STORES_ROUNDED(T, space, suffix, rounding)                                            \
    OVERLOAD void vstore_half##suffix(T x, size_t offset, space half* p) {                         \
        ((space ushort*)p)[offset] = toHalf((double)x, rounding);                                  \
    }                                                                                              \
    FOR_EACH_WIDTH(HALF_STORES_OF_WIDTH, T, space, suffix, rounding)

#define HALF_STORES(T, space)                                                                      \
    HALF_STORES_ROUNDED(T, space, , TO_NEAREST)                                                    \
    HALF_STORES_ROUNDED(T, space, _rte, TO_NEAREST)                                                \
    HALF_STORES_ROUNDED(T, space, _rtz, TO_ZERO)                                                   \
    HALF_STORES_ROUNDED(T, space, _rtp, UPWARD)                                                    \
    HALF_STORES_ROUNDED(T, space, _rtn, DOWNWARD)

HALF_STORES(float, private)
HALF_STORES(float, global)
HALF_STORES(float, local)
HALF_STORES(double, private)
HALF_STORES(double, global)
HALF_STORES(double, local)
