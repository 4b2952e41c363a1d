// The 64-bit atomics, which libclc lacks for this target. Each is one atomic instruction. Clang 15
// turns the __atomic built-ins into library calls here, so older ones are used.

#define ATOMIC(T, space, name, operation)                                                          \
    OVERLOAD T atom_##name(volatile space T* p, T value) {                                         \
        return operation;                                                                          \
    }

// __sync has no 64-bit minimum or maximum. NVPTX's own take a pointer with no address space.
#define ATOMICS(T, space, suffix)                                                                  \
    ATOMIC(T, space, add, __sync_fetch_and_add(p, value))                                          \
    ATOMIC(T, space, sub, __sync_fetch_and_sub(p, value))                                          \
    ATOMIC(T, space, and, __sync_fetch_and_and(p, value))                                          \
    ATOMIC(T, space, or, __sync_fetch_and_or(p, value))                                            \
    ATOMIC(T, space, xor, __sync_fetch_and_xor(p, value))                                          \
    ATOMIC(T, space, xchg, __sync_swap(p, value))                                                  \
    ATOMIC(T, space, min, __nvvm_atom_min_gen_##suffix((T*)(size_t)p, value))                      \
    ATOMIC(T, space, max, __nvvm_atom_max_gen_##suffix((T*)(size_t)p, value))                      \
    OVERLOAD T atom_inc(volatile space T* p) {                                                     \
        return atom_add(p, (T)1);                                                                  \
    }                                                                                              \
    OVERLOAD T atom_dec(volatile space T* p) {                                                     \
        return atom_sub(p, (T)1);                                                                  \
    }                                                                                              \
    OVERLOAD T atom_cmpxchg(volatile space T* p, T expected, T value) {                            \
        return __sync_val_compare_and_swap(p, expected, value);                                    \
    }

ATOMICS(long, global, l)
ATOMICS(ulong, global, ul)
ATOMICS(long, local, l)
ATOMICS(ulong, local, ul)
