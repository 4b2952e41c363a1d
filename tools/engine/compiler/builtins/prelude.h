// Read ahead of every kernel. Clang declares an extension's functions, on first use, if the
// extension's macro is defined. Declarations here would cost time, and hide Clang's own overloads.

#define cl_khr_int64_base_atomics 1
#define cl_khr_int64_extended_atomics 1

#define cl_khr_subgroups 1
#define cl_khr_subgroup_ballot 1
#define cl_khr_subgroup_shuffle 1
#define cl_khr_subgroup_shuffle_relative 1
#define __opencl_subgroup_builtins 1
