#include "sandbox/sandbox.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <fstream>

namespace gpulab {

namespace {

using Words = std::vector<std::string>;

// Debian and systemd both leave these numbers unassigned.
constexpr unsigned firstUser = 65520;
constexpr unsigned lowestUser = 65000;

std::vector<fs::path> gpuFiles() {
    std::vector<fs::path> files;
    for (const fs::path& file : fs::directory_iterator("/dev")) {
        const std::string name = file.filename();
        if (name.starts_with("nvidia") || name == "dri" || name == "kfd" || name == "dxg") {
            files.push_back(file);
        }
    }
    return files;
}

void keepDriverVariables(Command& command) {
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        for (const char* prefix :
             {"PATH=", "LD_LIBRARY_PATH=", "LIBRARY_PATH=", "CPATH=", "CPLUS_INCLUDE_PATH=",
              "POCL_", "OCL_", "OPENCL_", "CUDA_VISIBLE_DEVICES=", "ROCR_", "HSA_", "OMPI_MCA_",
              "GPULAB_CXX="}) {
            if (const std::size_t equals = text.find('=');
                text.starts_with(prefix) && equals != text.npos) {
                command.environment.emplace(text.substr(0, equals), text.substr(equals + 1));
            }
        }
    }
    command.inheritsEnvironment = false;
}

/// A limit counts all the threads of a user, so one who is shared gets those that run already.
unsigned threadLimit(bool ownUser) {
    unsigned running = 0;
    std::ifstream load("/proc/loadavg");
    load.ignore(100, '/') >> running;
    return 256 + 8 * usableCores() + (ownUser ? 0 : running);
}

Words bubblewrap(const Sandbox& sandbox, const Access& access, const fs::path& folder,
                 bool ownUser) {
    Words words{"bwrap",         "--die-with-parent",
                "--unshare-pid", "--unshare-net",
                "--unshare-ipc", "--unshare-uts",
                "--proc",        "/proc",
                "--dev",         "/dev"};
    const auto add = [&](const Words& more) {
        words.insert(words.end(), more.begin(), more.end());
    };
    add(ownUser ? Words{"--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"}
                : Words{"--unshare-user"});

    // Bubblewrap would make the folders above a mount closed to another user.
    const auto bind = [&](const char* how, const fs::path& path) {
        add({"--dir", path.parent_path(), how, path, path});
    };
    for (const fs::path& path : sandbox.readable) {
        if (path.parent_path() == "/" && fs::is_symlink(path)) {
            add({"--symlink", fs::read_symlink(path), path});
        } else {
            bind("--ro-bind", path);
        }
    }
    for (const fs::path& path : access.readable) {
        bind("--ro-bind", path);
    }
    for (const fs::path& path : access.writable) {
        bind("--bind", path);
    }
    for (const fs::path& path : gpuFiles()) {
        add({"--dev-bind", path, path});
    }
    add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", folder.empty() ? "/" : folder,
         "--"});
    return words;
}

Words landlockRules(const Sandbox& sandbox, const Access& access) {
    Words words{"--landlock", "--read", "/proc"};
    const auto add = [&](const char* how, const std::vector<fs::path>& paths) {
        for (const fs::path& path : paths) {
            words.insert(words.end(), {how, path});
        }
    };
    add("--read", sandbox.readable);
    add("--read", access.readable);
    add("--write", access.writable);
    add("--write", gpuFiles());
    add("--write", {"/dev/null", "/dev/zero", "/dev/urandom", "/dev/random"});
    return words;
}

void changeOwner(const fs::path& path, unsigned user, unsigned group) {
    if (lchown(path.c_str(), user, group) != 0) {
        throw MachineError(fmt::format("cannot give {} to user {}: {}", path.string(), group,
                                       std::strerror(errno)));
    }
}

} // namespace

SandboxSession::SandboxSession(Sandbox sandbox, const fs::path& scratch)
    : sandbox_(std::move(sandbox)) {
    if (!confines() || geteuid() != 0) {
        return;
    }
    // No two submissions share a user, or one could signal and trace the other.
    for (unsigned user = firstUser; user >= lowestUser && !user_; --user) {
        const std::string lock =
            fmt::format("{}/gpulab-user-{}", access("/run", W_OK) == 0 ? "/run" : "/tmp", user);
        userLock_ = Descriptor(open(lock.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
        if (flock(userLock_.get(), LOCK_EX | LOCK_NB) == 0) {
            user_ = user;
        }
    }
    if (!user_) {
        throw MachineError("no spare user is free: cannot lock a file in /run. Use fewer --jobs.");
    }
    changeOwner(scratch, 0, *user_);
    chmod(scratch.c_str(), 0710);
}

void SandboxSession::confine(Command& command, const Access& access) const {
    if (!confines()) {
        return;
    }
    const bool namespaces = sandbox_.protection == Protection::Bubblewrap;
    if (access.loopback && !namespaces) {
        throw MachineError(
            "MPI needs sockets, and only bubblewrap can keep those off the network. " +
            sandbox_.cure);
    }
    keepDriverVariables(command);
    const fs::path& home = access.writable.front();
    command.environment["HOME"] = command.environment["TMPDIR"] = home;
    command.environment["GPULAB_CACHE"] = home / "cache";
    command.limits.fileBytes = std::min<std::size_t>(command.limits.fileBytes, 512 << 20);
    command.limits.folders = access.writable;
    command.limits.processes = 64;

    Words words =
        namespaces ? bubblewrap(sandbox_, access, command.folder, user_.has_value()) : Words();
    const auto add = [&](const Words& more) {
        words.insert(words.end(), more.begin(), more.end());
    };
    add({sandbox_.helper, "--threads", std::to_string(threadLimit(user_.has_value()))});
    add(namespaces ? Words{"--in-namespaces"} : Words{});
    add(sandbox_.protection == Protection::Landlock ? landlockRules(sandbox_, access) : Words{});
    if (user_) {
        add({"--user", std::to_string(*user_)});
        for (const fs::path& folder : access.writable) {
            chmod(folder.c_str(), 0711); // Bubblewrap enters it as root, but without root's rights.
            changeOwner(folder, *user_, *user_);
        }
    }
    add({"--"});
    add(command.wrapper);
    command.wrapper = words;
}

ProcessResult SandboxSession::unwrap(ProcessResult outcome) const {
    if (!confines() || outcome.exitReason != ExitReason::Exited || outcome.code == 0) {
        return outcome;
    }
    if (outcome.output.starts_with("bwrap: ") || outcome.output.starts_with("gpulab-confine: ")) {
        throw MachineError("the sandbox failed: " +
                           outcome.output.substr(0, outcome.output.find('\n')).substr(0, 300));
    }
    if (sandbox_.protection == Protection::Bubblewrap && outcome.code > 128 &&
        outcome.code <= 128 + 64) {
        outcome.exitReason = ExitReason::Signaled;
        outcome.code -= 128;
    }
    return outcome;
}

} // namespace gpulab
