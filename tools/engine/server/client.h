// One program's driver, as the engine sees it: its buffers and programs, and what it asks for. A
// student's code may send anything here, so no number, length or range is trusted.
#pragma once

#include "engine/server/command_order.h"
#include "engine/server/device.h"

namespace gpulab::engine {

/// The CUDA program that the engine was started with. Its code is null if there is none.
struct CudaProgram {
    std::shared_ptr<Program> code;
    CudaModule module;
};

class Client {
public:
    Client(Device& device, const protocol::control::Setup& setup, const CudaProgram& cuda,
           CaseRecord& record);

    /// Returns the encoded reply, if the request has one. @throws wire::Malformed
    std::optional<std::string> handle(std::string_view message);

    /// What is to be sent along with the last reply. Most have none.
    Descriptor takeDescriptor() { return std::exchange(forReply_, Descriptor()); }

    /// Forgets the commands of the last case.
    void beginCase();

    /// Reports what the program has left undone, when the case ends or the program does.
    void endCase();

private:
    using Reply = protocol::request::Reply;

    struct OwnedBuffer {
        std::shared_ptr<Buffer> memory;
        std::uint64_t bytes = 0;
        /// Where it was made, if that was with CL_MEM_USE_HOST_PTR.
        std::optional<std::vector<std::uint64_t>> madeInHostMemory;
        std::optional<CommandLabel> unfetchedWrite; ///< To such a buffer.

        // In CUDA only.
        std::vector<std::uint64_t> addresses;
        bool hostReaches = false;
        Descriptor forHost{-1}; ///< Of a managed variable, until the host asks for it.
        /// The only read since a kernel wrote it all, if that took a byte for each element.
        std::optional<CommandLabel> shortRead;
        bool isFresh = false; ///< A kernel has written it all, and nothing has used it since.
    };

    struct OwnedProgram {
        std::shared_ptr<Program> code;
        std::string build;
    };

    Reply answer(protocol::request::Type type, std::string_view body);
    void listen(protocol::request::Type type, std::string_view body);

    Reply build(protocol::request::Build request);
    void allocate(const protocol::request::Allocate& request);
    void write(protocol::request::Write request);
    Reply read(const protocol::request::Read& request);
    void copy(const protocol::request::Copy& request);
    void fill(const protocol::request::Fill& request);
    Reply launch(const protocol::request::Launch& request);
    void release(std::uint64_t object);
    void noteEarlyUse(const protocol::request::EarlyUse& use);
    void note(protocol::request::Note note);

    // cuda_memory.cpp
    Reply loadModule();
    Reply place(const protocol::request::Place& request);
    Reply countRegisters(const protocol::request::CountRegisters& request);
    void noteDownload(OwnedBuffer& buffer, std::uint64_t offset);
    void noteIfReadInPart(OwnedBuffer& buffer);

    OwnedBuffer& bufferNumbered(std::uint64_t number);

    /// Checks the range, and notes that the current command reads or writes it.
    Buffer& touch(std::uint64_t buffer, protocol::request::Run run, bool writes);
    void noteAccess(std::uint64_t buffer, const Intervals& bytes, ByteUse use);

    void noteKernelUse(const protocol::request::Launch& launch, const std::string& name,
                       const std::string& build);
    std::vector<protocol::request::Touched>
    noteFootprints(const std::map<const Buffer*, Footprint>& footprints);
    void noteIfStale(OwnedBuffer& buffer);
    Language language() const { return cuda_.code ? Language::Cuda : Language::OpenCl; }
    bool scrambles() const;
    bool standalone() const { return !setup_.socketPath.empty(); }

    Device& device_;
    const protocol::control::Setup& setup_;
    const CudaProgram& cuda_;
    CaseRecord& record_;
    std::optional<CommandOrder> order_;
    std::map<std::uint64_t, OwnedBuffer> buffers_;
    std::map<std::uint64_t, OwnedProgram> programs_;
    std::map<const Buffer*, std::uint64_t> numbers_;
    std::uint64_t bytesOfCommand_ = 0;

    // In CUDA only.
    Heap heap_;
    Descriptor forReply_;
    std::vector<protocol::Fault> uncheckedLaunches_;
};

} // namespace gpulab::engine
