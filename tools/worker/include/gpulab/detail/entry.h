// The `main` of a student's program. The compiler is told to include this ahead of host.cpp, so
// that the student's file holds no harness and there is one translation unit to compile.
#pragma once

#include <args.h>

int main(int argc, char** argv) { // NOLINT(misc-definitions-in-headers)
    return gpulab::detail::exerciseMain(
        argc, argv, [](auto& place, const gpulab::detail::ArgumentSource& source) {
            solve(place, Args{{source}});
        });
}
