// Messages and the calls that wait for them. In the instrumented build no send completes before its
// receive has begun, as with a large message, so that code which leans on MPI's buffering hangs.
#include "ranks/rank.h"

#include "result/units.h"

#include <fmt/format.h>

using namespace gpulab;
using namespace gpulab::ranks;

namespace {

struct Envelope {
    const char* call;
    bool receives;
    const void* buffer;
    int count;
    MPI_Datatype type;
    int peer, tag;
};

std::string textOf(const Envelope& e) {
    return fmt::format("{} {} {}{}", e.call, e.receives ? "from" : "to",
                       e.peer == MPI_ANY_SOURCE  ? "any rank"
                       : e.peer == MPI_PROC_NULL ? "no rank"
                                                 : fmt::format("rank {}", e.peer),
                       e.tag == MPI_ANY_TAG ? "" : fmt::format(" with tag {}", e.tag));
}

void countSend(Rank& rank, const std::vector<MemoryRange>& ranges) {
    for (const MemoryRange& range : ranges) {
        rank.bytesSent += range.bytes;
    }
    const auto object = [&](std::string message) {
        rank.tracker.noteInefficient(
            {{.kind = FindingKind::ExcessTraffic, .message = std::move(message)}, callStack()});
    };
    if (++rank.messagesSent > rank.rules.messages.value_or(INT_MAX)) {
        object(fmt::format("rank {} sends more than the {} allowed", rank.number,
                           counted(static_cast<std::size_t>(*rank.rules.messages), "message")));
    } else if (rank.bytesSent > rank.rules.bytes.value_or(SIZE_MAX)) {
        object(fmt::format("rank {} has sent {} bytes by here, and {} in all would do", rank.number,
                           rank.bytesSent, *rank.rules.bytes));
    }
}

OpenRequest describe(const Envelope& envelope) {
    const Rank& rank = Rank::instance();
    OpenRequest request{
        .what = textOf(envelope), .receives = envelope.receives, .peer = envelope.peer};
    if (const auto made = rank.datatypes.find(envelope.type);
        made != rank.datatypes.end() && !made->second.committed) {
        rank.fail(
            {.kind = FindingKind::ApiMisuse,
             .message = fmt::format("{} is given a datatype from {} that was never committed",
                                    envelope.call, made->second.call),
             .advice = "Call MPI_Type_commit on the outermost type. The inner ones need none."});
    }
    if (rank.tracking() && envelope.type != MPI_DATATYPE_NULL) {
        request.ranges = rangesOf(envelope.buffer, envelope.count, envelope.type);
    }
    return request;
}

void begin(OpenRequest& request) {
    Rank& rank = Rank::instance();
    if (rank.tracking() && request.peer != MPI_PROC_NULL) {
        request.message = rank.tracker.beginMessage(request.what, request.ranges, request.receives);
        if (!request.receives) {
            countSend(rank, request.ranges);
        }
    }
}

void end(OpenRequest& request) {
    if (const auto message = std::exchange(request.message, {})) {
        Rank::instance().tracker.endMessage(*message);
    }
}

int blocking(std::initializer_list<Envelope> envelopes, const auto& call) {
    const Untracked ours;
    std::vector<OpenRequest> requests;
    std::string text;
    for (const Envelope& envelope : envelopes) {
        begin(requests.emplace_back(describe(envelope)));
        text += (text.empty() ? "waits in " : " and ") + requests.back().what;
    }
    const BlockingCall waiting(text);
    const int status = call();
    std::ranges::for_each(requests, end);
    return status;
}

int opening(const Envelope& envelope, bool persistent, MPI_Request* handle, const auto& call) {
    const Untracked ours;
    OpenRequest request = describe(envelope);
    request.persistent = persistent;
    if (!persistent) {
        begin(request);
    }
    const int status = call();
    // MPI may give every send that is done at once the same handle. Their memory is free again.
    end(Rank::instance().requests[*handle]);
    Rank::instance().requests[*handle] = std::move(request);
    return status;
}

/// Makes a call that may complete some of `handles`. `completed` then says which.
int completing(const char* waitsIn, std::span<MPI_Request> handles, const auto& call,
               const auto& completed) {
    const Untracked ours;
    auto& requests = Rank::instance().requests;
    const std::vector<MPI_Request> before(handles.begin(), handles.end());
    std::optional<BlockingCall> waiting;
    if (waitsIn != nullptr) {
        std::string text = std::string("waits in ") + waitsIn;
        const char* joint = " for ";
        for (MPI_Request handle : before) {
            int done = 1;
            const auto found = requests.find(handle);
            if (found != requests.end() && before.size() > 1) {
                PMPI_Request_get_status(handle, &done, MPI_STATUS_IGNORE);
            }
            if (found != requests.end() && (done == 0 || before.size() == 1)) {
                text += std::exchange(joint, " or ") + found->second.what;
            }
        }
        waiting.emplace(text);
    }
    const int status = call();
    for (std::size_t i = 0; i < before.size(); ++i) {
        const auto found = requests.find(before[i]);
        if (found != requests.end() && completed(static_cast<int>(i))) {
            end(found->second);
            if (!found->second.persistent) {
                requests.erase(found);
            }
        }
    }
    return status;
}

std::span<MPI_Request> spanOf(MPI_Request* handles, int count) {
    return {handles, static_cast<std::size_t>(std::max(count, 0))};
}

bool all(int /*index*/) {
    return true;
}

auto among(const int* count, const int* indices) {
    return [=](int i) { return *count > 0 && std::count(indices, indices + *count, i) > 0; };
}

int waitingIn(const char* name, const auto& call) {
    const Untracked ours;
    const BlockingCall waiting(std::string("waits in ") + name);
    return call();
}

/// MPI_Pack and MPI_Unpack are copies that the host makes.
int copying(const char* call, const void* buffer, int count, MPI_Datatype type, bool writes,
            const auto& copy) {
    const Untracked ours;
    for (const MemoryRange& range :
         describe({call, writes, buffer, count, type, MPI_PROC_NULL, 0}).ranges) {
        Rank::instance().tracker.access(range, writes);
    }
    return copy();
}

bool synchronous() {
    return Rank::instance().tracking();
}

} // namespace

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return blocking({{__func__, false, buffer, count, type, to, tag}}, [&] {
        return (synchronous() ? PMPI_Ssend : PMPI_Send)(buffer, count, type, to, tag, comm);
    });
}

int MPI_Ssend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return blocking({{__func__, false, buffer, count, type, to, tag}},
                    [&] { return PMPI_Ssend(buffer, count, type, to, tag, comm); });
}

int MPI_Bsend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return blocking({{__func__, false, buffer, count, type, to, tag}},
                    [&] { return PMPI_Bsend(buffer, count, type, to, tag, comm); });
}

int MPI_Rsend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    return blocking({{__func__, false, buffer, count, type, to, tag}},
                    [&] { return PMPI_Rsend(buffer, count, type, to, tag, comm); });
}

int MPI_Recv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status* status) {
    return blocking({{__func__, true, buffer, count, type, from, tag}},
                    [&] { return PMPI_Recv(buffer, count, type, from, tag, comm, status); });
}

int MPI_Sendrecv(const void* out, int outCount, MPI_Datatype outType, int to, int outTag, void* in,
                 int inCount, MPI_Datatype inType, int from, int inTag, MPI_Comm comm,
                 MPI_Status* status) {
    return blocking({{__func__, false, out, outCount, outType, to, outTag},
                     {__func__, true, in, inCount, inType, from, inTag}},
                    [&] {
                        MPI_Request sending = MPI_REQUEST_NULL;
                        const int sent = (synchronous() ? PMPI_Issend : PMPI_Isend)(
                            out, outCount, outType, to, outTag, comm, &sending);
                        const int received =
                            PMPI_Recv(in, inCount, inType, from, inTag, comm, status);
                        return std::max({sent, received, PMPI_Wait(&sending, MPI_STATUS_IGNORE)});
                    });
}

int MPI_Sendrecv_replace(void* buffer, int count, MPI_Datatype type, int to, int outTag, int from,
                         int inTag, MPI_Comm comm, MPI_Status* status) {
    const Envelope envelope = to != MPI_PROC_NULL
                                  ? Envelope{__func__, false, buffer, count, type, to, outTag}
                                  : Envelope{__func__, true, buffer, count, type, from, inTag};
    return blocking({envelope}, [&] {
        return PMPI_Sendrecv_replace(buffer, count, type, to, outTag, from, inTag, comm, status);
    });
}

int MPI_Isend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request* request) {
    return opening({__func__, false, buffer, count, type, to, tag}, false, request, [&] {
        return (synchronous() ? PMPI_Issend : PMPI_Isend)(buffer, count, type, to, tag, comm,
                                                          request);
    });
}

int MPI_Issend(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
               MPI_Request* request) {
    return opening({__func__, false, buffer, count, type, to, tag}, false, request,
                   [&] { return PMPI_Issend(buffer, count, type, to, tag, comm, request); });
}

int MPI_Irecv(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request* request) {
    return opening({__func__, true, buffer, count, type, from, tag}, false, request,
                   [&] { return PMPI_Irecv(buffer, count, type, from, tag, comm, request); });
}

int MPI_Send_init(const void* buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
                  MPI_Request* request) {
    return opening({__func__, false, buffer, count, type, to, tag}, true, request, [&] {
        return (synchronous() ? PMPI_Ssend_init : PMPI_Send_init)(buffer, count, type, to, tag,
                                                                  comm, request);
    });
}

int MPI_Recv_init(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
                  MPI_Request* request) {
    return opening({__func__, true, buffer, count, type, from, tag}, true, request,
                   [&] { return PMPI_Recv_init(buffer, count, type, from, tag, comm, request); });
}

int MPI_Startall(int count, MPI_Request requests[]) {
    const Untracked ours;
    auto& known = Rank::instance().requests;
    for (MPI_Request handle : spanOf(requests, count)) {
        if (const auto found = known.find(handle); found != known.end()) {
            begin(found->second);
        }
    }
    return PMPI_Startall(count, requests);
}

int MPI_Start(MPI_Request* request) {
    return MPI_Startall(1, request);
}

int MPI_Request_free(MPI_Request* request) {
    const Untracked ours;
    Rank::instance().requests.erase(*request); // An active message stays open in the tracker.
    return PMPI_Request_free(request);
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) {
    return completing(
        __func__, {request, 1}, [&] { return PMPI_Wait(request, status); }, all);
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
    return completing(
        __func__, spanOf(requests, count), [&] { return PMPI_Waitall(count, requests, statuses); },
        all);
}

int MPI_Waitany(int count, MPI_Request requests[], int* index, MPI_Status* status) {
    return completing(
        __func__, spanOf(requests, count),
        [&] { return PMPI_Waitany(count, requests, index, status); },
        [&](int i) { return i == *index; });
}

int MPI_Waitsome(int count, MPI_Request requests[], int* done, int indices[],
                 MPI_Status statuses[]) {
    return completing(
        __func__, spanOf(requests, count),
        [&] { return PMPI_Waitsome(count, requests, done, indices, statuses); },
        among(done, indices));
}

int MPI_Test(MPI_Request* request, int* done, MPI_Status* status) {
    return completing(
        nullptr, {request, 1}, [&] { return PMPI_Test(request, done, status); },
        [&](int /*i*/) { return *done != 0; });
}

int MPI_Testall(int count, MPI_Request requests[], int* done, MPI_Status statuses[]) {
    return completing(
        nullptr, spanOf(requests, count),
        [&] { return PMPI_Testall(count, requests, done, statuses); },
        [&](int /*i*/) { return *done != 0; });
}

int MPI_Testany(int count, MPI_Request requests[], int* index, int* done, MPI_Status* status) {
    return completing(
        nullptr, spanOf(requests, count),
        [&] { return PMPI_Testany(count, requests, index, done, status); },
        [&](int i) { return i == *index; });
}

int MPI_Testsome(int count, MPI_Request requests[], int* done, int indices[],
                 MPI_Status statuses[]) {
    return completing(
        nullptr, spanOf(requests, count),
        [&] { return PMPI_Testsome(count, requests, done, indices, statuses); },
        among(done, indices));
}

int MPI_Probe(int from, int tag, MPI_Comm comm, MPI_Status* status) {
    const Untracked ours;
    const std::string what = textOf({__func__, true, nullptr, 0, MPI_BYTE, from, tag});
    return waitingIn(what.c_str(), [&] { return PMPI_Probe(from, tag, comm, status); });
}

int MPI_Barrier(MPI_Comm comm) {
    return waitingIn(__func__, [&] { return PMPI_Barrier(comm); });
}

int MPI_Bcast(void* buffer, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    return waitingIn(__func__, [&] { return PMPI_Bcast(buffer, count, type, root, comm); });
}

int MPI_Reduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op, int root,
               MPI_Comm comm) {
    return waitingIn(__func__, [&] { return PMPI_Reduce(in, out, count, type, op, root, comm); });
}

int MPI_Allreduce(const void* in, void* out, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    return waitingIn(__func__, [&] { return PMPI_Allreduce(in, out, count, type, op, comm); });
}

int MPI_Pack(const void* from, int count, MPI_Datatype type, void* to, int room, int* position,
             MPI_Comm comm) {
    return copying(__func__, from, count, type, false,
                   [&] { return PMPI_Pack(from, count, type, to, room, position, comm); });
}

int MPI_Unpack(const void* from, int size, int* position, void* to, int count, MPI_Datatype type,
               MPI_Comm comm) {
    return copying(__func__, to, count, type, true,
                   [&] { return PMPI_Unpack(from, size, position, to, count, type, comm); });
}
