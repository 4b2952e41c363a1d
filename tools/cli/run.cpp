#include "backends/program_build.h"
#include "classroom/output_file.h"
#include "cli/invocation.h"
#include "cli/shared_options.h"
#include "judge/program_run.h"
#include "page/details.h"
#include "page/verdict_page.h"
#include "report/gcc_format.h"
#include "report/program_view.h"

#include <gpulab/base/errors.h>

namespace gpulab {
namespace {

struct RunCommandOptions {
    ProgramOptions program;
    fs::path report;
    GpuOption gpu;
    FormatOption format;
    PageOption page;
    std::vector<std::string> includeFolders, macros;

    void declare(OptionParser parser) {
        parser.add("program", program.files,
                   "An executable, or .c, .cpp and .cu files to compile; its arguments follow --");
        parser.add("-I", includeFolders, "Look for headers in this folder too").oneValueEach();
        parser.add("-D", macros, "Define a macro, as NAME or NAME=VALUE").oneValueEach();
        parser.add("--report", report, "Write the findings and counts to this file, as JSON");
        gpu.declare(parser);
        format.declare(parser);
        page.declare(parser);
        parser.flag("--sample", program.sample, "Run only a few groups of each launch");
        parser.afterDashes(program.arguments);
    }
};

ProgramOptions programOf(const RunCommandOptions& options) {
    ProgramOptions program = options.program;
    if (program.files.empty() && !program.arguments.empty()) { // As in `gpulab run -- ./a.out 7`.
        program.files = {program.arguments.front()};
        program.arguments.erase(program.arguments.begin());
    }
    if (program.files.empty()) {
        throw UsageError("name a program, as in `gpulab run ./sum -- 1000` or `gpulab run sum.cu`");
    }
    for (const std::string& folder : options.includeFolders) {
        if (!fs::is_directory(folder)) {
            throw UsageError("-I " + folder + ": there is no such folder");
        }
        program.compilerFlags.push_back("-I" + folder);
    }
    for (const std::string& macro : options.macros) {
        if (macro.empty()) {
            throw UsageError("-D needs the name of a macro");
        }
        program.compilerFlags.push_back("-D" + macro);
    }
    program.gpu = options.gpu.chosen();
    return program;
}

int runRun(const Invocation& call, const RunCommandOptions& options) {
    const ReportFormat format = options.format.chosen(call);
    const ProgramOptions program = programOf(options);
    std::optional<OutputFile> file;
    if (!options.report.empty()) {
        file.emplace(options.report, OutputKind::ProgramReport, program.files);
    }
    RunOptions run = call.run;
    std::vector<fs::path> others = program.files;
    others.push_back(options.report);
    const std::optional<OutputFile> page = options.page.open(others, run);
    const ProgramReport report = runProgram(call.kit, run, program);
    // The files come first, since a reader such as `head` may close the pipe.
    if (file) {
        file->write(programJson(report));
    }
    if (page) {
        const Json details = detailsOf(report, program.gpu.value_or(usualGpu()));
        page->write(pageHtml(call.kit, pageOf(program.files.front().filename(), report, details)));
    }
    if (format == ReportFormat::Gcc) {
        const fs::path& first = program.files.front();
        // The program's own output may have ended in the middle of a line.
        printAside("\n" + gccText(report, {.mainFile = isProgramSource(first) ? first : ""}));
    } else {
        printAside(call.json ? programJson(report) : programText(report, styleAside()));
    }
    if (page && !call.json) {
        printAside("Wrote " + oneLine(page->path().string()) + "\n");
    }
    return exitStatusOf(report.verdict());
}

} // namespace

void addRunCommand(CommandLine& line) {
    line.add("run", "Check and profile any OpenCL or CUDA program on the engine", runRun);
}

} // namespace gpulab
