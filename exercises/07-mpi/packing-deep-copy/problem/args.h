#pragma once

#include "faces.h"

/// A rank's one buffer. It starts empty, and is kept from call to call.
using Buffer = Kokkos::View<double*, Space>;

/// Sends all of `faces` to rank `to` as one message, through `buffer`.
void sendFaces(const Space& space, const Faces& faces, Buffer& buffer, int to, MPI_Comm comm);

/// Receives that message into `faces`, through `buffer`, and returns when they hold it.
void receiveFaces(const Space& space, const Faces& faces, Buffer& buffer, int from, MPI_Comm comm);

inline void solve(gpulab::Ranks& ranks, const Args& args) {
    Buffer buffer;
    lab::exchange(
        ranks, args, {.datatypes = false},
        [&](const Faces& faces, int to, const gpulab::Rules& rules) {
            ranks.turn("sendFaces", rules,
                       [&] { sendFaces(Space(), faces, buffer, to, MPI_COMM_WORLD); });
        },
        [&](const Faces& faces, int from, const gpulab::Rules& rules) {
            ranks.turn("receiveFaces", rules,
                       [&] { receiveFaces(Space(), faces, buffer, from, MPI_COMM_WORLD); });
        });
}
