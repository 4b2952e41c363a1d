// libFuzzer's entry for what a student's program can send to the engine. The input is spelled out
// as a run of well-formed requests with any contents, since parsers.cpp has the decoding itself.
#include "engine/server/client.h"
#include "gpu/gpus.h"

#include <gpulab/base/files.h>

using namespace gpulab;
namespace request = protocol::request;

namespace {

constexpr std::uint64_t builtProgram = 77; ///< No input can name it, and so none can release it.
constexpr std::array kernelNames{"copy", "tile", "sample", "none"};

/// Fills the fields of a message from the input, and with zeros once that has run out.
class Filler {
public:
    explicit Filler(std::span<const std::uint8_t> input) : rest_(input) {}

    void operator()(auto&... values) { (fill(values), ...); }
    bool atEnd() const { return rest_.empty(); }

    std::uint8_t byte() {
        const std::uint8_t first = atEnd() ? 0 : rest_.front();
        rest_ = rest_.subspan(atEnd() ? 0 : 1);
        return first;
    }

    /// Small, so that requests meet one another's objects, or else where sums overflow.
    std::uint64_t number() {
        const std::uint8_t code = byte();
        const std::uint64_t low = code % 64;
        switch (code / 64) {
        case 0:
            return low % 8;
        case 1:
            return 4 * low;
        case 2:
            return std::uint64_t{1} << (low < 16 || low >= 40 ? low : low % 16);
        default:
            return UINT64_MAX - low;
        }
    }

private:
    void fill(bool& value) { value = byte() % 2 != 0; }
    void fill(std::string& text) {
        text.resize(byte() % 65);
        std::ranges::generate(text, [this] { return static_cast<char>(byte()); });
    }
    template <typename T>
    void fill(std::vector<T>& values) {
        values.resize(byte() % 5);
        std::ranges::for_each(values, std::ref(*this));
    }
    template <typename T>
    void fill(std::optional<T>& value) {
        if (byte() % 2 != 0) {
            fill(value.emplace());
        }
    }
    template <typename T>
    void fill(T& value) {
        if constexpr (wire::Plain<T>) {
            value = static_cast<T>(number());
        } else {
            value.fields(*this);
        }
    }

    std::span<const std::uint8_t> rest_;
};

template <typename Request>
std::string anyRequest(Filler& input) {
    Request message;
    input(message);
    return request::encode(message);
}

/// Mostly one that is accepted, since a launch with any fields at all hardly ever would be.
std::string nearlyRightLaunch(Filler& input) {
    request::Launch launch{
        .program = builtProgram,
        .kernel = kernelNames.at(input.byte() % kernelNames.size()),
        .grid = {1, {input.number(), 1, 1}, {input.number(), 1, 1}},
        .arguments = {{.buffer = 1, .bytes = 256},
                      {.buffer = 2, .bytes = 256},
                      {.value = std::string(4, static_cast<char>(input.byte()))}}};
    if (launch.kernel == "tile") {
        launch.arguments.push_back({.bytes = input.number()});
    } else if (launch.kernel == "sample") { // CL_MEM_OBJECT_IMAGE2D, CL_RGBA and CL_FLOAT.
        launch.arguments[1].image = {0x10F1, 0x10B5, 0x10DE,         input.number(), input.number(),
                                     1,      1,      input.number(), input.number()};
    }
    const std::size_t spoiled = input.byte() % 8;
    if (spoiled < launch.arguments.size()) {
        input(launch.arguments[spoiled]);
    } else if (spoiled == 7) {
        input(launch.grid);
    }
    return request::encode(launch);
}

/// One whose data is as long as its runs, which chance would seldom make it.
std::string fittingWrite(Filler& input) {
    request::Write write;
    input(write);
    std::uint64_t bytes = 0;
    for (const request::Run& run : write.runs) {
        bytes += run.bytes;
    }
    write.data.resize(bytes % request::transferLimit);
    return request::encode(write);
}

constexpr std::array requestMakers{nearlyRightLaunch,
                                   anyRequest<request::Launch>,
                                   anyRequest<request::Allocate>,
                                   anyRequest<request::Write>,
                                   anyRequest<request::Read>,
                                   anyRequest<request::Copy>,
                                   anyRequest<request::Fill>,
                                   anyRequest<request::Place>,
                                   anyRequest<request::LoadModule>,
                                   anyRequest<request::Release>,
                                   anyRequest<request::MarkAsOutput>,
                                   anyRequest<request::Command>,
                                   anyRequest<request::HostKnows>,
                                   anyRequest<request::EarlyUse>,
                                   anyRequest<request::Note>,
                                   anyRequest<request::ErrorSeen>,
                                   anyRequest<request::CountRegisters>,
                                   anyRequest<request::Open>,
                                   fittingWrite};

/// One connection serves all inputs, because a build takes as long as thousands of them.
class FuzzedEngine {
public:
    FuzzedEngine() {
        const std::string source = readFile(GPULAB_SOURCE_ROOT "/tests/fuzz/kernels.cl");
        const auto reply = wire::decode<request::Reply>(
            client_.handle(request::encode(request::Build{builtProgram, {{source}}})).value_or(""));
        if (const auto report = wire::decode<BuildReport>(reply.data); report.kernels.empty()) {
            throw std::runtime_error("kernels.cl does not build: " + report.log);
        }
    }

    void runCase(Filler input) {
        record_ = {};
        device_.beginCase({.count = true, .stepsPerGroup = 20'000, .stepsInAll = 50'000},
                          input.byte() % 2 != 0);
        client_.beginCase();
        send(request::encode(request::Allocate{1, 256}));
        send(request::encode(request::Allocate{2, 256}));
        while (!input.atEnd()) {
            send(requestMakers.at(input.byte() % requestMakers.size())(input));
        }
        client_.endCase();
        record_.report.simulation = device_.endCase();
        wire::decode<protocol::control::CaseReport>(wire::encode(record_.report));
        if (record_.failure.starts_with("the engine has failed")) {
            throw std::logic_error(record_.failure);
        }
        for (unsigned code = 0; code <= UINT8_MAX; ++code) { // All that an input can have made.
            const std::array spelled{static_cast<std::uint8_t>(code)};
            send(request::encode(request::Release{Filler(spelled).number()}));
        }
    }

private:
    /// The server survives no other exception.
    void send(const std::string& message) {
        try {
            client_.handle(message);
            client_.takeDescriptor();
        } catch (const wire::Malformed&) {
            return; // It would close the connection. Going on only tries more.
        }
    }

    protocol::control::Setup setup_{usualGpu()};
    engine::Device device_{setup_.gpu, {}, GPULAB_KIT_ROOT};
    engine::CudaProgram cuda_;
    engine::CaseRecord record_;
    engine::Client client_{device_, setup_, cuda_, record_};
};

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static FuzzedEngine engine;
    engine.runCase(Filler({data, size}));
    return 0;
}
