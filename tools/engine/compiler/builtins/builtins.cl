// The engine links these definitions ahead of libclc's, so each replaces the one of the same name.
//
// A function that takes a pointer or calls the engine is inlined into the kernel and checked, so it
// must make exactly the accesses that a GPU would. Any other runs unchecked, so it must never index
// memory by its arguments.

#include "overloads.h"

#include "atomics.cl"
#include "conversions.cl"
#include "half.cl"
#include "integer.cl"
#include "math.cl"
#include "sub_groups.cl"

#include "cuda.cl"
