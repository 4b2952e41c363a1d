#include "support/class_lab.h"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstring>
#include <thread>

using namespace gpulab;
using namespace gpulab::test;

namespace {

int freePort() {
    const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
    sockaddr_in address{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof address;
    REQUIRE(bind(probe.get(), reinterpret_cast<sockaddr*>(&address), size) == 0);
    getsockname(probe.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin_port);
}

/// A real Slurm, whose daemons end with this object.
class Slurm {
public:
    Slurm() {
        const fs::path& folder = folder_.path();
        fs::permissions(folder, fs::perms{0755});
        char name[256] = {};
        gethostname(name, sizeof name - 1);
        const std::string host(name, std::strcspn(name, "."));
        writeFile(configuration(),
                  fmt::format(fmt::runtime(readFile(sourceRoot() / "tests/fixtures/slurm.conf")),
                              fmt::arg("folder", folder.string()), fmt::arg("host", host),
                              fmt::arg("controller", freePort()), fmt::arg("node", freePort())));
        writeFile(folder / "key", contentHash(folder.string()) + contentHash(host));
        fs::permissions(folder / "key", fs::perms::owner_read);
        start({"munged", "--foreground", "--force", "--key-file", folder / "key", "--socket",
               folder / "munge.socket", "--pid-file", folder / "munged.pid", "--seed-file",
               folder / "seed"});
        waitUntil([&] { return fs::exists(folder / "munge.socket"); });
        start({"slurmctld", "-D"});
        start({"slurmd", "-D"});
        waitUntil([&] {
            return contains(runCommand(command({"sinfo", "--noheader"})).output, "idle");
        });
    }

    fs::path configuration() const { return folder_.path() / "slurm.conf"; }

private:
    Command command(const Words& words) const {
        return {.arguments = words, .environment = {{"SLURM_CONF", configuration()}}};
    }

    void start(const Words& words) {
        daemons_.push_back(std::make_unique<Process>(command(words)));
    }

    void waitUntil(const std::function<bool()>& ready) {
        for (int tries = 0; tries < 300 && !ready(); ++tries) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        std::string logs;
        for (const auto& daemon : daemons_) {
            logs += daemon->takeOutput();
        }
        INFO(logs);
        REQUIRE(ready());
    }

    ScratchFolder folder_;
    std::vector<std::unique_ptr<Process>> daemons_;
};

} // namespace

TEST_CASE("grade --slurm gives the same results, in an array that the site allows",
          "[needs-slurm]") {
    const Slurm slurm;
    ClassLab lab;
    lab.environment["SLURM_CONF"] = slurm.configuration();
    lab.hand("ann/kernel.cl", lab.right);
    lab.hand("$(touch x)'; b/kernel.cl", ClassLab::kernel("out[i] = 2 * in[i];"));
    lab.hand("cy/kernel.cl", "no kernel");

    const Reply refused = lab.grade({"--slurm", "--slurm-option=--partition=none"});
    CHECK(refused.status == 3);
    CHECK_CONTAINS(refused["review/0"], "sbatch");
    CHECK(lab.graded("ann", "status") == "review");

    const Reply array = lab.grade({"--slurm"});
    INFO(array.output);
    CHECK(array.status == 0);
    CHECK(lab.graded("ann", "total") == "4");
    CHECK_FALSE(contains(lab.output("state/slurm/grade.sh"), "touch"));
    const std::string grades = lab.output("grades.csv");
    CHECK(lab.grade().number("judged") == 0);
    CHECK(lab.grade({"--again"}).number("judged") == 3);
    CHECK(lab.output("grades.csv") == grades);
}
