#include "support/needs.h"

#include "authoring/doxygen.h"
#include "authoring/katex.h"
#include "backends/backend.h"
#include "backends/cuda_build.h"
#include "support/program.h"

#include <unistd.h>

namespace gpulab::test {
namespace {

struct Need {
    std::string name;
    std::string description;
    std::function<bool()> isMet;
};

bool hasProgram(const std::string& name) {
    return !findProgram(name).empty();
}

bool canMount() {
    const ScratchFolder folder;
    return runCommand(
               {.arguments = {"unshare", "--mount", "mount", "-t", "tmpfs", "none", folder.path()}})
        .succeeded();
}

bool canRunSlurm() {
    return geteuid() == 0 &&
           std::ranges::all_of(Words{"slurmctld", "slurmd", "sbatch", "munged"}, hasProgram);
}

} // namespace

std::string lackOf(const std::string& need) {
    const Need needs[] = {
        {"ranks", "MPI and Kokkos",
         [] { return !mpiBackend().skipReason({kitRoot()}, Stage::Build); }},
        {"pocl", "PoCL", [] { return fs::exists("/etc/OpenCL/vendors/pocl.icd"); }},
        {"nvcc", "NVIDIA's nvcc", [] { return !findNvcc().empty(); }},
        {"clangd", "clangd", [] { return hasProgram("clangd"); }},
        {"git", "Git", [] { return hasProgram("git"); }},
        {"chromium", "Chromium", [] { return hasProgram("chromium"); }},
        {"cmark", "cmark-gfm", [] { return hasProgram("cmark-gfm"); }},
        {"doxygen", "Doxygen, its theme and cmark-gfm", [] { return !siteToolsProblem(); }},
        {"katex", "KaTeX", [] { return fs::exists(katexFolder() / "katex.min.js"); }},
        {"slurm", "root, and the packages slurmctld, slurmd, slurm-client and munge", canRunSlurm},
        {"mount", "the right to mount a file system", canMount},
        {"bubblewrap", "the protection 'bubblewrap'", [] { return canConfine("bubblewrap"); }},
        {"landlock", "the protection 'landlock'", [] { return canConfine("landlock"); }},
        {"user", "the protection 'user'", [] { return canConfine("user"); }}};
    for (const Need& known : needs) {
        if (known.name == need) {
            return known.isMet() ? "" : known.description;
        }
    }
    throw std::invalid_argument("tests/support/needs.cpp has no need '" + need + "'");
}

} // namespace gpulab::test
