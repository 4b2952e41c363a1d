#include "report/gnuplot.h"

#include "report/text.h"

#include <gpulab/detail/errors.h>
#include <gpulab/detail/process.h>

#include <fmt/core.h>
#include <gnuplot-iostream.h>

namespace gpulab {

std::string runGnuplot(const std::string& settings, const std::vector<Series>& series) {
    if (detail::findProgram("gnuplot").empty()) {
        throw detail::MachineError("gnuplot is not installed, so nothing can be drawn. Install the "
                                   "package gnuplot-nox.");
    }
    const detail::ScratchFolder folder;
    std::FILE* script = std::fopen((folder.path() / "script").c_str(), "we");
    if (script == nullptr) {
        throw detail::MachineError("cannot write to " + folder.path().string());
    }
    {
        Gnuplot gnuplot(script); // It closes the file.
        gnuplot << "set encoding utf8\nset output 'picture'\n" << settings << "plot ";
        for (const Series& one : series) {
            gnuplot << (&one == series.data() ? "" : ", ") << "'-' " << one.style;
        }
        gnuplot << "\n";
        for (const Series& one : series) {
            gnuplot.send1d(one.points);
        }
    }
    const detail::Outcome outcome = detail::run(
        {.arguments = {"gnuplot", "--default-settings", "script"}, .folder = folder.path()});
    if (!outcome.succeeded()) {
        throw detail::MachineError("gnuplot failed: " + outcome.output.substr(0, 1000));
    }
    return detail::readFile(folder.path() / "picture");
}

std::string gnuplotString(const std::string& text) {
    // Octal escapes, because backquotes run a command even inside double quotes.
    std::string quoted = "\"";
    for (const char c : oneLine(text)) {
        const bool plain = std::strchr("\"'`\\@$#;", c) == nullptr;
        quoted += plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<int>(c));
    }
    return quoted + '"';
}

} // namespace gpulab
