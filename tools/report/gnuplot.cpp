#include "report/gnuplot.h"

#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/process.h>
#include <gpulab/base/text.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gnuplot-iostream.h>

namespace gpulab {
namespace {

/// After a leading 0 gnuplot reads four digits, so a shorter escape would swallow the next one.
std::string octalEscape(char c) {
    return fmt::format("\\{:04o}", static_cast<int>(c));
}

/// gnuplot copies "&#x" and "]]>" into SVG as they are, which breaks the XML. So it is given
/// control characters, which no text has, and those become entities afterwards.
struct Placeholder {
    char character;
    const char *control, *entity;
};
constexpr Placeholder svgPlaceholders[] = {{'&', "\1", "&amp;"}, {'>', "\2", "&gt;"}};

std::string withPlaceholders(std::string commands, PictureFormat format) {
    if (format == PictureFormat::Svg) {
        for (const Placeholder& placeholder : svgPlaceholders) {
            boost::replace_all(commands, octalEscape(placeholder.character),
                               octalEscape(*placeholder.control));
        }
    }
    return commands;
}

std::string withEntities(std::string picture, PictureFormat format) {
    if (format == PictureFormat::Svg) {
        for (const Placeholder& placeholder : svgPlaceholders) {
            boost::replace_all(picture, placeholder.control, placeholder.entity);
        }
    }
    return picture;
}

} // namespace

std::optional<PictureFormat> pictureFormatOf(const std::string& file) {
    const std::string ending = lowercase(fs::path(file).extension().string());
    for (const auto& [known, format] : {std::pair{".txt", PictureFormat::Terminal},
                                        {".svg", PictureFormat::Svg},
                                        {".png", PictureFormat::Png},
                                        {".pdf", PictureFormat::Pdf}}) {
        if (ending == known) {
            return format;
        }
    }
    return std::nullopt;
}

std::string runGnuplot(PictureFormat format, const std::vector<Plot>& plots, PictureSize size) {
    const auto [width, height] = size;
    const std::string terminals[] = {
        "dumb noenhanced nofeed size 96,26",
        fmt::format("svg noenhanced size {},{} dynamic font 'sans-serif,13' background 'white'",
                    width, height),
        fmt::format("pngcairo noenhanced size {},{} font 'sans,10' fontscale 1.9 linewidth 2 "
                    "pointscale 2 background 'white'",
                    2 * width, 2 * height),
        fmt::format(
            "pdfcairo noenhanced size {}in,{}in font 'sans,13' fontscale 0.56  linewidth 1.4 "
            "pointscale 1.4",
            width / 100.0, height / 100.0)};

    if (findProgram("gnuplot").empty()) {
        throw MachineError("gnuplot is not installed, so nothing can be drawn. Install the "
                           "package gnuplot-nox.");
    }
    const ScratchFolder folder;
    std::FILE* script = std::fopen((folder.path() / "script").c_str(), "we");
    if (script == nullptr) {
        throw MachineError("cannot write to " + folder.path().string());
    }
    {
        Gnuplot gnuplot(script); // It closes the file.
        gnuplot << "set encoding utf8\nset output 'picture'\nset terminal "
                << terminals[static_cast<int>(format)] << "\n";
        // The data go first, in named blocks: gnuplot 6 reads none within a multiplot.
        std::string commands;
        std::size_t blocks = 0;
        for (const auto& [settings, series] : plots) {
            commands += "reset\n" + settings + "plot ";
            for (const Series& one : series) {
                const std::string block = fmt::format("$data{}", ++blocks);
                commands += (&one == series.data() ? "" : ", ") + block + " " + one.style;
                gnuplot << block << " << e\n"; // send1d() ends with that line.
                for (const std::vector<double>& row : one.rows) {
                    gnuplot << fmt::format("{}\n", fmt::join(row, " "));
                }
                gnuplot.send1d(one.points);
            }
            commands += "\n";
        }
        if (plots.size() > 1) {
            gnuplot << "set multiplot layout 1," << plots.size() << "\n";
        }
        gnuplot << withPlaceholders(commands, format);
        gnuplot << "unset multiplot\n";
    }
    const ProcessResult outcome = runCommand(
        {.arguments = {"gnuplot", "--default-settings", "script"}, .folder = folder.path()});
    if (!outcome.succeeded()) {
        throw MachineError("gnuplot failed: " + firstBytes(outcome.output, 1000));
    }
    return withEntities(readFile(folder.path() / "picture"), format);
}

std::string gnuplotString(const std::string& text) {
    std::string line = oneLine(text);
    for (const char* forbiddenInXml : {"\uFFFE", "\uFFFF"}) {
        boost::replace_all(line, forbiddenInXml, "\uFFFD");
    }
    // Escapes, because backquotes run a command even inside double quotes.
    std::string quoted = "\"";
    for (const char c : line) {
        const bool plain = std::strchr("\"'`\\@$#;&>", c) == nullptr;
        quoted += plain ? std::string(1, c) : octalEscape(c);
    }
    return quoted + '"';
}

} // namespace gpulab
