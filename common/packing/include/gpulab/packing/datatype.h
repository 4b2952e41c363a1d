/// @file
/// MPI datatypes that free themselves.
#pragma once

#include <Kokkos_Core.hpp>
#include <mpi.h>

#include <complex>
#include <cstddef>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>

namespace gpulab::packing {

/// An MPI call failed, or a message did not have the size of the view that received it.
struct MessageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace detail {

inline void check(int status, const char* call) {
    if (status != MPI_SUCCESS) {
        char text[MPI_MAX_ERROR_STRING];
        int length = 0;
        MPI_Error_string(status, text, &length);
        throw MessageError(std::string(call) + " failed: " + text);
    }
}

template <typename T, typename Real>
constexpr bool isComplexOf =
    std::is_same_v<T, std::complex<Real>> || std::is_same_v<T, Kokkos::complex<Real>>;

} // namespace detail

/// Converts to an `MPI_Datatype`. A derived one is freed when its last copy goes.
class Datatype {
public:
    /// Refers to a type that is never freed, such as `MPI_DOUBLE`.
    Datatype(MPI_Datatype predefined = MPI_DATATYPE_NULL) : type_(predefined) {}

    /// Takes over a derived type, committed or not.
    static Datatype adopt(MPI_Datatype derived) {
        Datatype owner(derived);
        owner.release_ = std::shared_ptr<void>(nullptr, [derived](void*) mutable {
            int finalized = 0;
            MPI_Finalized(&finalized);
            if (finalized == 0) {
                MPI_Type_free(&derived);
            }
        });
        return owner;
    }

    /// The handle, which is valid while this object or a copy lives.
    operator MPI_Datatype() const { return type_; }

private:
    MPI_Datatype type_;
    std::shared_ptr<void> release_;
};

/// MPI's type for an integer, real or complex element.
template <typename Element>
MPI_Datatype datatypeOf() {
    using T = std::remove_cv_t<Element>;
    if constexpr (std::is_same_v<T, bool>) {
        return MPI_CXX_BOOL;
    } else if constexpr (std::is_same_v<T, std::byte>) {
        return MPI_BYTE;
    } else if constexpr (std::is_integral_v<T>) {
        static_assert(sizeof(T) <= 8, "MPI has no integer this wide");
        constexpr bool sign = std::is_signed_v<T>;
        return sizeof(T) == 1   ? (sign ? MPI_INT8_T : MPI_UINT8_T)
               : sizeof(T) == 2 ? (sign ? MPI_INT16_T : MPI_UINT16_T)
               : sizeof(T) == 4 ? (sign ? MPI_INT32_T : MPI_UINT32_T)
                                : (sign ? MPI_INT64_T : MPI_UINT64_T);
    } else if constexpr (std::is_same_v<T, float>) {
        return MPI_FLOAT;
    } else if constexpr (std::is_same_v<T, double>) {
        return MPI_DOUBLE;
    } else if constexpr (std::is_same_v<T, long double>) {
        return MPI_LONG_DOUBLE;
    } else if constexpr (detail::isComplexOf<T, float>) {
        return MPI_C_FLOAT_COMPLEX;
    } else {
        static_assert(detail::isComplexOf<T, double>,
                      "a view's elements must be integers, reals or complex numbers");
        return MPI_C_DOUBLE_COMPLEX;
    }
}

} // namespace gpulab::packing
