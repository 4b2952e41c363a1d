#include "args.h"

// TODO: a function that makes `buffer` large enough for all the faces, and one that returns the
// part of it that belongs to one face, as a 2-D view (about 15 lines).

void sendFaces(const Space& space, const Faces& faces, Buffer& buffer, int to, MPI_Comm comm) {
    // TODO: copy each face into the buffer, then send it (about 8 lines).
}

void receiveFaces(const Space& space, const Faces& faces, Buffer& buffer, int from, MPI_Comm comm) {
    // TODO: receive into the buffer, then copy each face out of it (about 8 lines).
}
