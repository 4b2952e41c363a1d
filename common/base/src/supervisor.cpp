// Nothing that supervise() reaches may allocate: it runs after a fork, and another thread may have
// held the allocator's lock. glibc's survives that, but ASan's, for one, does not.
#include "supervisor.h"

#include <gpulab/base/process.h>

#include <dirent.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstring>

namespace gpulab {
namespace {

struct ProcessEntry {
    int id, parent;
    long residentPages;
};

template <typename Visit>
void forNumberedEntries(const char* path, Visit visit) {
    const Descriptor folder(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    alignas(dirent64) char block[1 << 13];
    for (ssize_t size = 0;
         (size = syscall(SYS_getdents64, folder.get(), block, sizeof block)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const auto* entry = reinterpret_cast<const dirent64*>(block + at);
            if (const long number = std::strtol(entry->d_name, nullptr, 10); number > 0) {
                visit(static_cast<int>(number), folder.get());
            }
            at += entry->d_reclen;
        }
    }
}

/// One that has gone has no parent.
ProcessEntry processEntry(int id) {
    char text[512] = {};
    std::snprintf(text, sizeof text, "/proc/%d/stat", id);
    const Descriptor file(open(text, O_RDONLY | O_CLOEXEC));
    char* cursor = read(file.get(), text, sizeof text - 1) > 0 ? strrchr(text, ')') : nullptr;
    if (cursor == nullptr) {
        return {id, 0, 0};
    }
    cursor += 3; // past the name and the state, to field 4
    ProcessEntry entry{id, static_cast<int>(std::strtol(cursor, &cursor, 10)), 0};
    for (int field = 5; field <= 24; ++field) {
        entry.residentPages = std::strtol(cursor, &cursor, 10);
    }
    return entry;
}

void killDescendants() {
    const int self = getpid();
    forNumberedEntries("/proc", [&](int id, int /*folder*/) {
        int ancestor = processEntry(id).parent;
        while (ancestor > 1 && ancestor != self) {
            ancestor = processEntry(ancestor).parent;
        }
        if (ancestor == self) {
            kill(id, SIGKILL);
        }
    });
}

std::vector<ProcessEntry> descendants(int ancestor) {
    std::vector<ProcessEntry> all;
    forNumberedEntries("/proc", [&](int id, int /*folder*/) { all.push_back(processEntry(id)); });
    std::vector<ProcessEntry> found{{ancestor, 0, 0}};
    for (std::size_t i = 0; i < found.size() && i <= all.size(); ++i) {
        for (const ProcessEntry& entry : all) {
            if (entry.parent == found[i].id) {
                found.push_back(entry);
            }
        }
    }
    found.erase(found.begin());
    return found;
}

/// Gives the child's descriptors their numbers, and closes all others. Returns the lifeline.
int arrangeDescriptors(const Launch& launch) {
    constexpr int lifeline = passedDescriptor + 1;
    const auto aside = [](int descriptor) { return fcntl(descriptor, F_DUPFD, 10); };
    const int wanted[] = {aside(open("/dev/null", O_RDONLY)),
                          aside(launch.output),
                          aside(launch.output),
                          aside(launch.channel),
                          aside(launch.passed),
                          aside(launch.lifeline)};
    for (int number = 0; number <= lifeline; ++number) {
        if (dup2(wanted[number], number) < 0) {
            close(number);
        }
    }
    forNumberedEntries("/proc/self/fd", [](int number, int folder) {
        if (number > lifeline && number != folder) {
            close(number);
        }
    });
    return lifeline;
}

/// Keeps what the caller itself inherited, and closes what it opened. Returns the lifeline.
int keepInheritedDescriptors(const Launch& launch) {
    forNumberedEntries("/proc/self/fd", [&](int number, int folder) {
        // The caller's poll would spin on an output pipe that nobody holds.
        const bool needed = number == launch.lifeline || number == launch.output;
        if (!needed && number != folder && (fcntl(number, F_GETFD) & FD_CLOEXEC) != 0) {
            close(number);
        }
    });
    return launch.lifeline;
}

[[noreturn]] void becomeChild(const Launch& launch, int lifeline) {
    close(lifeline);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!launch.foreground) {
        setpgid(0, 0);
        const rlimit noCore{0, 0};
        const rlimit fileSize{launch.fileBytes, launch.fileBytes};
        setrlimit(RLIMIT_CORE, &noCore);
        setrlimit(RLIMIT_FSIZE, &fileSize);
    }
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        signal(number, SIG_DFL);
    }
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    if (*launch.folder == '\0' || chdir(launch.folder) == 0) {
        execve(launch.program, launch.arguments, launch.environment);
    }
#if __GLIBC_PREREQ(2, 32)
    const char* reason = strerrordesc_np(errno); // strerror may allocate, to translate it.
#else
    const char* reason = std::strerror(errno);
#endif
    char text[1 << 12];
    std::snprintf(text, sizeof text, "cannot start %s: %s\n", launch.program, reason);
    [[maybe_unused]] const auto written = write(STDERR_FILENO, text, std::strlen(text));
    _exit(127);
}

} // namespace

void supervise(const Launch& launch) {
    if (!launch.foreground) {
        setsid(); // Ctrl-C goes to the caller alone, which then cleans up in order.
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const int lifeline =
        launch.foreground ? keepInheritedDescriptors(launch) : arrangeDescriptors(launch);
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_SETMASK, &signals, nullptr);
    signal(SIGCHLD, SIG_DFL);

    const pid_t child = fork();
    if (child == 0) {
        becomeChild(launch, lifeline);
    }
    if (!launch.foreground) {
        close(channelDescriptor);
        close(passedDescriptor);
    }

    ExitReport report{W_EXITCODE(127, 0), 0};
    const auto reap = [&](int options) {
        int status = 0;
        rusage usage{};
        const pid_t ended = wait4(-1, &status, options, &usage);
        if (ended == child) {
            report = {status, usage.ru_maxrss};
        }
        return ended;
    };
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    pollfd events[] = {{lifeline, POLLIN, 0}, {signalfd(-1, &signals, 0), POLLIN, 0}};
    for (pid_t ended = 0; child > 0 && ended != child && events[0].revents == 0;) {
        ended = reap(WNOHANG);
        signalfd_siginfo info{};
        if (ended == 0 && poll(events, 2, -1) > 0 && events[1].revents != 0) {
            [[maybe_unused]] const auto drained = read(events[1].fd, &info, sizeof info);
        }
    }
    if (child > 0) {
        kill(-child, SIGKILL); // All at once, so that none can fork meanwhile.
    }
    for (pid_t ended = reap(WNOHANG); ended >= 0; ended = reap(WNOHANG)) {
        if (ended == 0) {
            killDescendants();
            reap(0);
        }
    }
    send(lifeline, &report, sizeof report, MSG_NOSIGNAL);
    _exit(0);
}

Usage descendantUsage(int ancestor) {
    Usage usage;
    for (const ProcessEntry& entry : descendants(ancestor)) {
        ++usage.processes;
        usage.memoryBytes += static_cast<std::size_t>(entry.residentPages * sysconf(_SC_PAGESIZE));
    }
    return usage;
}

} // namespace gpulab
