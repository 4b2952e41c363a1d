#include "args.h"

// TODO: a function that returns one committed datatype for all the faces (about 30 lines).

void sendFaces(const Space& space, const Faces& faces, int to, MPI_Comm comm) {
    // TODO: send one element of that type (about 4 lines).
}

void receiveFaces(const Space& space, const Faces& faces, int from, MPI_Comm comm) {
    // TODO: receive one element of that type (about 4 lines).
}
