#pragma once

#include "faces.h"

/// Sends all of `faces` to rank `to` as one message, straight from where they lie.
void sendFaces(const Space& space, const Faces& faces, int to, MPI_Comm comm);

/// Receives that message straight into `faces`, and returns when they hold it.
void receiveFaces(const Space& space, const Faces& faces, int from, MPI_Comm comm);

inline void solve(gpulab::Ranks& ranks, const Args& args) {
    lab::exchange(
        ranks, args, {.copies = false},
        [&](const Faces& faces, int to, const gpulab::Rules& rules) {
            ranks.turn("sendFaces", rules, [&] { sendFaces(Space(), faces, to, MPI_COMM_WORLD); });
        },
        [&](const Faces& faces, int from, const gpulab::Rules& rules) {
            ranks.turn("receiveFaces", rules,
                       [&] { receiveFaces(Space(), faces, from, MPI_COMM_WORLD); });
        });
}
