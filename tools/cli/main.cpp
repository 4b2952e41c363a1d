// What becomes of errors and signals.
#include "cli/command_line.h"
#include "cli/generated.h"

#include <gpulab/base/errors.h>

#include <atomic>
#include <csignal>

namespace gpulab {
namespace {

std::atomic<int> caughtSignal;

void onSignal(int number) {
    caughtSignal = number;
    requestInterrupt();
}

int fail(bool json, const char* message, int status) {
    Invocation::print(json ? errorJson(message) : "");
    Invocation::warn(message);
    return status;
}

int run(int argc, char** argv) {
    Options options;
    try {
        if (const auto text = generatedText({argv + 1, argv + argc})) {
            Invocation::print(*text);
            return exitPassed;
        }
        const CommandFunction command = parseCommandLine(argc, argv, options);
        return command != nullptr ? command(makeInvocation(options)) : exitPassed;
    } catch (const UsageError& error) {
        return fail(options.json, error.what(), exitUsage);
    } catch (const std::exception& error) {
        return fail(options.json, error.what(), exitIncomplete);
    } catch (const Interrupted&) {
        Invocation::print("");
        return exitIncomplete;
    }
}

} // namespace
} // namespace gpulab

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): run() catches all
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        std::signal(number, gpulab::onSignal);
    }
    const int status = gpulab::run(argc, argv);
    // Children and scratch folders are gone by now. The shell must still see that a signal ended
    // it.
    if (const int number = gpulab::caughtSignal; number != 0) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
    return status;
}
