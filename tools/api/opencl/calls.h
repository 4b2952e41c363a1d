// How a function of the driver becomes an entry of OpenCL's dispatch table. It runs under the one
// lock, and throws a Failure where OpenCL returns an error.
#pragma once

#include "api/link/engine_link.h"
#include "protocol/call_faults.h"

#include <CL/cl_icd.h>

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>
#include <vector>

namespace gpulab::opencl {

namespace request = protocol::request;
using api::EngineLink;
using api::programStack;

struct Failure {
    protocol::CallFault fault;
    bool quiet = false;     ///< It answers a question, and is no mistake.
    void* result = nullptr; ///< What the call returns all the same.
};

/// These throw a Failure of the current call.
[[noreturn]] void fail(cl_int status, std::string_view cause = "");
[[noreturn]] void fail(protocol::CallFault fault);
[[noreturn]] void failQuietly(cl_int status);

inline void require(bool condition, cl_int status, std::string_view cause = "") {
    if (!condition) {
        fail(status, cause);
    }
}

/// Runs `body` as the call `name`, and returns its status. `result` gets a Failure's.
cl_int runCall(const char* name, const std::function<void()>& body, void** result = nullptr);

const char* currentCall();

/// Tells the engine and the listener of a call that has failed.
void reportFailure(const Finding& finding, std::vector<std::uint64_t> stack);
void setFailureListener(void (*listener)(const Finding&));

/// Has `callback` called without the lock, before the current call returns or blocks.
void callBackSoon(std::function<void()> callback);

/// Gives up the lock until `isDone`. Returns false if no thread is left that could make it so.
bool blockUntil(const std::function<bool()>& isDone);
void wakeBlockedThreads();

/// What a clGet...Info call gives.
struct Answer {
    std::string bytes;

    /// @throws Failure if there is too little room.
    void copyTo(std::size_t room, void* value, std::size_t* size) const;
};

/// The type must be named, since OpenCL fixes it for each question.
template <typename T>
Answer answer(std::type_identity_t<T> value) {
    return {{reinterpret_cast<const char*>(&value), reinterpret_cast<const char*>(&value + 1)}};
}

template <typename T>
Answer answerList(const std::vector<T>& values) {
    Answer all;
    for (const T& value : values) {
        all.bytes += answer<T>(value).bytes;
    }
    return all;
}

inline Answer answerText(const std::string& text) {
    return {text + '\0'};
}

/// Sets an optional result of a call.
template <typename T>
void giveBack(T* place, std::type_identity_t<T> value) {
    if (place != nullptr) {
        *place = value;
    }
}

template <auto Function>
struct Entry;

/// A function that returns nothing gives a status.
template <typename... Parameters, void (*Function)(Parameters...)>
struct Entry<Function> {
    static inline const char* name = "";

    static cl_int call(Parameters... arguments) {
        return runCall(name, [&] { Function(arguments...); });
    }
};

/// One that returns a pointer gets `errcode_ret` as a last parameter.
template <typename Result, typename... Parameters, Result* (*Function)(Parameters...)>
struct Entry<Function> {
    static inline const char* name = "";

    static Result* call(Parameters... arguments, cl_int* status) {
        void* result = nullptr;
        const auto body = [&] { result = Function(arguments...); };
        giveBack(status, runCall(name, body, &result));
        return static_cast<Result*>(result);
    }
};

/// One that returns an Answer gets the three last parameters of a clGet...Info call.
template <typename... Parameters, Answer (*Function)(Parameters...)>
struct Entry<Function> {
    static inline const char* name = "";

    static cl_int call(Parameters... arguments, std::size_t room, void* value, std::size_t* size) {
        return runCall(name, [&] { Function(arguments...).copyTo(room, value, size); });
    }
};

#define GPULAB_ENTRY(slot, function)                                                               \
    (Entry<function>::name = #slot, table.slot = Entry<function>::call)

/// Each fills in the entries of one file.
void addPlatformCalls(cl_icd_dispatch& table);
void addContextCalls(cl_icd_dispatch& table);
void addQueueCalls(cl_icd_dispatch& table);
void addEventCalls(cl_icd_dispatch& table);
void addBufferCalls(cl_icd_dispatch& table);
void addImageCalls(cl_icd_dispatch& table);
void addSamplerCalls(cl_icd_dispatch& table);
void addTransferCalls(cl_icd_dispatch& table);
void addMappingCalls(cl_icd_dispatch& table);
void addProgramCalls(cl_icd_dispatch& table);
void addKernelCalls(cl_icd_dispatch& table);
void addLaunchCalls(cl_icd_dispatch& table);

const cl_icd_dispatch& dispatchTable();

} // namespace gpulab::opencl
