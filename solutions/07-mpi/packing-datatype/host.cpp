#include "args.h"

namespace {

/// Dimension 0 runs fastest whatever the layout, so that both ranks agree on the order.
MPI_Datatype typeOf(const Face& face) {
    MPI_Datatype column;
    MPI_Datatype whole;
    const auto bytesBetweenColumns = static_cast<MPI_Aint>(face.stride(1) * sizeof(double));
    MPI_Type_vector(face.extent_int(0), 1, static_cast<int>(face.stride(0)), MPI_DOUBLE, &column);
    MPI_Type_create_hvector(face.extent_int(1), 1, bytesBetweenColumns, column, &whole);
    MPI_Type_free(&column);
    return whole;
}

/// The fields are separate allocations, so the type holds their addresses: use it at MPI_BOTTOM.
MPI_Datatype typeOf(const Faces& faces) {
    const std::vector<int> ones(faces.size(), 1);
    std::vector<MPI_Aint> addresses(faces.size());
    std::vector<MPI_Datatype> parts(faces.size());
    for (std::size_t f = 0; f < faces.size(); ++f) {
        MPI_Get_address(faces[f].data(), &addresses[f]);
        parts[f] = typeOf(faces[f]);
    }
    MPI_Datatype all;
    MPI_Type_create_struct(static_cast<int>(faces.size()), ones.data(), addresses.data(),
                           parts.data(), &all);
    MPI_Type_commit(&all);
    for (MPI_Datatype& part : parts) {
        MPI_Type_free(&part);
    }
    return all;
}

} // namespace

void sendFaces(const Space& space, const Faces& faces, int to, MPI_Comm comm) {
    MPI_Datatype outgoing = typeOf(faces);
    space.fence(); // MPI reads the fields themselves.
    MPI_Send(MPI_BOTTOM, 1, outgoing, to, 0, comm);
    MPI_Type_free(&outgoing);
}

void receiveFaces(const Space& space, const Faces& faces, int from, MPI_Comm comm) {
    MPI_Datatype incoming = typeOf(faces);
    space.fence(); // And here it writes them.
    MPI_Recv(MPI_BOTTOM, 1, incoming, from, 0, comm, MPI_STATUS_IGNORE);
    MPI_Type_free(&incoming);
}
