// Confines a student's compiler and program. docs/security.md says what that defends.
#pragma once

#include <gpulab/base/process.h>

namespace gpulab {

namespace fs = std::filesystem;

/// From the strongest. Each has limits and a seccomp filter, and, for root, a user of its own.
enum class Protection : std::uint8_t { Bubblewrap, Landlock, User, None };

std::string_view nameOf(Protection protection);
std::optional<Protection> protectionNamed(std::string_view name);

struct Sandbox {
    Protection protection = Protection::None;
    fs::path helper;                ///< gpulab-confine.
    std::vector<fs::path> readable; ///< The system's and the kit's programs and libraries.
    /// What a refusal advises where bubblewrap is wanted and does not work.
    std::string cure = "Install the package bubblewrap, or mend what stops it. To run the code "
                       "with your own rights, pass --protection none.";

    /// For a result: "bubblewrap+seccomp+user".
    std::string description() const;
};

struct SandboxOptions {
    fs::path kitRoot;
    std::vector<fs::path> programs;  ///< That must run inside, wherever they are installed.
    std::vector<fs::path> secrets;   ///< That must not be readable inside.
    std::optional<Protection> named; ///< Else the strongest that works.
    fs::path apparmorSetting = "/proc/sys/kernel/apparmor_restrict_unprivileged_userns";
};

/// Tries each protection on this machine. None is chosen only by name.
/// @throws MachineError that says why each one failed.
Sandbox findSandbox(const SandboxOptions& options);

/// What one confined process may touch, beyond Sandbox::readable.
struct Access {
    std::vector<fs::path> readable;
    std::vector<fs::path> writable; ///< The first is its home and its TMPDIR.
    bool loopback = false;          ///< Whether its processes talk to one another over sockets.
};

/// The sandbox of one submission, whose folders all lie in `scratch`.
class SandboxSession {
public:
    /// @throws MachineError
    SandboxSession(Sandbox sandbox, const fs::path& scratch);

    bool confines() const { return sandbox_.protection != Protection::None; }

    /// Wraps `command`, and leaves it only the variables that drivers need.
    /// @throws MachineError if this protection cannot give that access.
    void confine(Command& command, const Access& access) const;

    /// Undoes what the wrapper did to an outcome. @throws MachineError if the wrapper itself
    /// failed.
    ProcessResult unwrap(ProcessResult outcome) const;

private:
    Sandbox sandbox_;
    std::optional<unsigned> user_;
    Descriptor userLock_;
};

} // namespace gpulab
