#include "sandbox/sandbox.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

namespace gpulab {

namespace {

constexpr std::array protections{Protection::Bubblewrap, Protection::Landlock, Protection::User,
                                 Protection::None};

/// Ubuntu does so from 24.04.
bool apparmorForbidsNamespaces(const SandboxOptions& options) {
    return std::ifstream(options.apparmorSetting).get() == '1';
}

/// Not all of /usr, /etc or /opt, where a course or a password may lie.
std::vector<fs::path> readablePaths(const SandboxOptions& options) {
    std::vector<fs::path> paths{"/bin",      "/lib",       "/lib64",         "/sys",
                                "/opt/rocm", "/opt/intel", "/usr/local/cuda"};
    for (const char* name : {"OpenCL", "alternatives", "ld.so.cache", "openmpi"}) {
        paths.push_back(fs::path("/etc") / name);
    }
    std::vector<fs::path> prefixes{"/usr", "/usr/local", options.kitRoot};
    for (const fs::path& program : options.programs) {
        if (const fs::path found = findProgram(program); !found.empty()) {
            prefixes.push_back(fs::canonical(found).parent_path().parent_path());
        }
    }
    for (const fs::path& prefix : prefixes) {
        for (const char* name : {"bin", "include", "lib", "lib64", "libexec", "share/pocl",
                                 "share/openmpi", "share/pmix", "share/libdrm"}) {
            paths.push_back(prefix / name);
        }
    }
    std::istringstream more(environmentValue("GPULAB_READABLE"));
    for (std::string path; std::getline(more, path, ':');) {
        if (!path.empty()) {
            paths.push_back(fs::weakly_canonical(fs::absolute(path.empty() ? "." : path)));
        }
    }
    std::erase_if(paths, [](const fs::path& path) { return access(path.c_str(), F_OK) != 0; });
    std::ranges::sort(paths);
    paths.erase(std::unique(paths.begin(), paths.end()), paths.end());
    return paths;
}

/// Why `sandbox` is unusable, if it is. It must run a program, which must not see the secrets.
std::optional<std::string> trySandbox(const Sandbox& sandbox, const SandboxOptions& options) {
    if (sandbox.protection == Protection::User && geteuid() != 0) {
        return "only root can become another user";
    }
    try {
        const ScratchFolder scratch;
        const SandboxSession session(sandbox, scratch.path());
        const fs::path home = writableFolder(scratch.path() / "home");
        const char* script = R"(
            [ -w "$HOME" ] || { echo "$HOME is closed to another user: set TMPDIR=/tmp"; exit 1; }
            [ -r "$0" ] || { echo "the kit is closed to another user: build it outside your home"; exit 1; }
            for secret; do
                if { ls -- "$secret"/ || head -c 1 -- "$secret"; } >/dev/null 2>&1; then
                    echo "students could read $secret: close it to other users with chmod go=, or move it"
                    exit 1
                fi
            done)";
        Command command{.arguments = {"sh", "-c", script, sandbox.helper}, .folder = home};
        for (const fs::path& secret : options.secrets) {
            command.arguments.push_back(fs::absolute(secret));
            const auto open = std::ranges::find_if(
                sandbox.readable, [&](const fs::path& p) { return liesWithin(secret, p); });
            if (open != sandbox.readable.end()) {
                return fmt::format("students could read {}, since it lies in {}: move it",
                                   secret.string(), open->string());
            }
        }
        if (sandbox.protection == Protection::Bubblewrap) {
            // A secret's path may be that of an empty folder above a mount.
            command.arguments.resize(4);
        }
        session.confine(command, {.writable = {home}});
        const ProcessResult outcome = session.unwrap(runCommand(command));
        if (outcome.succeeded()) {
            return std::nullopt;
        }
        return outcome.output.empty() ? "it fails"
                                      : outcome.output.substr(0, outcome.output.find('\n'));
    } catch (const MachineError& error) {
        return error.what();
    }
}

} // namespace

std::string_view nameOf(Protection protection) {
    constexpr std::array names{"bubblewrap", "landlock", "user", "none"};
    return names.at(static_cast<std::size_t>(protection));
}

std::optional<Protection> protectionNamed(std::string_view name) {
    const auto* found =
        std::ranges::find_if(protections, [&](Protection p) { return nameOf(p) == name; });
    return found != protections.end() ? std::optional(*found) : std::nullopt;
}

std::string Sandbox::description() const {
    return fmt::format("{}{}{}", nameOf(protection),
                       protection == Protection::None ? "" : "+seccomp",
                       protection < Protection::User && geteuid() == 0 ? "+user" : "");
}

Sandbox findSandbox(const SandboxOptions& options) {
    if (options.named == Protection::None) {
        return {};
    }
    Sandbox sandbox{.helper = options.kitRoot / "libexec/gpulab/gpulab-confine",
                    .readable = readablePaths(options)};
    std::string reasons;
    for (const Protection protection : std::span(protections).first(3)) {
        if (options.named.value_or(protection) != protection) {
            continue;
        }
        sandbox.protection = protection;
        const auto failure = trySandbox(sandbox, options);
        if (!failure) {
            return sandbox;
        }
        if (protection == Protection::Bubblewrap && !failure->starts_with("students could read") &&
            apparmorForbidsNamespaces(options)) {
            sandbox.cure = "AppArmor forbids user namespaces here. Ask an administrator for the "
                           "package bubblewrap, and for an AppArmor profile that allows `userns` "
                           "for /usr/bin/bwrap. docs/security.md has the commands.";
        }
        reasons += fmt::format("\n  {}: {}", nameOf(protection), *failure);
    }
    throw MachineError("students' code cannot be confined here." + reasons + "\n" + sandbox.cure);
}

} // namespace gpulab
