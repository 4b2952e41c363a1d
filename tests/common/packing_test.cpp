// The scenarios are in tests/ranks/packing_on_ranks.cpp.
#include "ranks/launcher.h"
#include "support/program.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The judge turns Open MPI's single copies off. A user's own program has them on.
enum class SingleCopies : std::uint8_t { Off, AsByDefault };

void runOnTwoRanks(const char* scenario, SingleCopies copies = SingleCopies::Off) {
    const ScratchFolder scratch;
    Command command =
        ranks::onRanks(2, {kitRoot() / "tests/packing-on-ranks", scenario}, scratch.path());
    if (copies == SingleCopies::AsByDefault) {
        REQUIRE(command.environment.erase("OMPI_MCA_btl_vader_single_copy_mechanism") == 1);
        REQUIRE(command.environment.erase("OMPI_MCA_smsc") == 1);
    }
    const ProcessResult outcome = runCommand(command);
    INFO(outcome.output);
    CHECK(outcome.succeeded());
}

} // namespace

TEST_CASE("packing: random subviews of every rank arrive as a sequential gather would",
          "[needs-ranks]") {
    runOnTwoRanks("subviews");
}

TEST_CASE("packing: there is one order on the wire", "[needs-ranks]") {
    runOnTwoRanks("layouts");
}

TEST_CASE("packing: one packer copies and the other describes", "[needs-ranks]") {
    runOnTwoRanks("packers");
}

TEST_CASE("packing: a request keeps its buffers and unpacks", "[needs-ranks]") {
    runOnTwoRanks("requests");
}

TEST_CASE("packing: a wrong size is a clear error", "[needs-ranks]") {
    runOnTwoRanks("errors");
}

TEST_CASE("packing: a message that is too long writes nothing past the view", "[needs-ranks]") {
    runOnTwoRanks("overruns");
    runOnTwoRanks("overruns", SingleCopies::AsByDefault);
}
