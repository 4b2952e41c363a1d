// The list of commands, and what becomes of errors and signals.
#include "cli/command_line.h"
#include "cli/generated.h"
#include "cli/invocation.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>

#include <atomic>
#include <csignal>

namespace gpulab {

// Each is defined in its command's file.
using AddCommand = void(CommandLine&);
AddCommand addCheckCommand, addProfileCommand, addRunCommand, addRooflineCommand, addShowCommand,
    addListCommand, addWatchCommand, addHintCommand, addPackCommand, addDevicesCommand,
    addDoctorCommand, addHandoutCommand, addGradeCommand, addBundleCommand, addNewCommand,
    addBorrowCommand, addVerifyCommand, addDocsCommand;

namespace {

/// In the order that --help lists them.
void addCommands(CommandLine& line) {
    for (AddCommand* add :
         {addCheckCommand, addProfileCommand, addRunCommand, addRooflineCommand, addShowCommand,
          addListCommand, addWatchCommand, addHintCommand, addPackCommand, addDevicesCommand,
          addDoctorCommand, addHandoutCommand}) {
        add(line);
    }
#if GPULAB_INSTRUCTOR_COMMANDS
    for (AddCommand* add : {addNewCommand, addBorrowCommand, addVerifyCommand, addDocsCommand,
                            addGradeCommand, addBundleCommand}) {
        add(line);
    }
#else
    line.addNote("This gpulab was built from a handout, and has only the students' commands. For "
                 "an instructor's,\nbuild it from gpulab's own source.");
#endif
}

std::atomic<int> caughtSignal;

void onSignal(int number) {
    caughtSignal = number;
    requestInterrupt();
}

void reportError(const GlobalOptions& globals, const std::exception& error) {
    if (globals.json) {
        print(errorJson(error.what()));
    }
    warn(error.what());
}

int runCommandLine(int argc, char** argv) {
    GlobalOptions globals;
    try {
        CommandLine line(globals);
        addCommands(line);
        if (const auto text = generatedText(line, {argv + 1, argv + argc})) {
            print(*text);
            return exitPassed;
        }
        const CommandFunction command = line.parse(argc, argv);
        return command ? command(Invocation(globals)) : exitPassed;
    } catch (const UsageError& error) {
        reportError(globals, error);
        return exitUsage;
    } catch (const std::exception& error) {
        reportError(globals, error);
        return exitIncomplete;
    } catch (const Interrupted&) {
        clearProgressLine();
        return exitIncomplete;
    }
}

} // namespace
} // namespace gpulab

int main(int argc, char** argv) { // NOLINT(bugprone-exception-escape): runCommandLine() catches all
    for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
        std::signal(number, gpulab::onSignal);
    }
    const int status = gpulab::runCommandLine(argc, argv);
    // Child processes and scratch folders are gone by now. Raising the signal again tells the shell
    // what ended the program.
    if (const int number = gpulab::caughtSignal; number != 0) {
        std::signal(number, SIG_DFL);
        std::raise(number);
    }
    return status;
}
