// libFuzzer's entry for the parsers that the kit has of its own. GPULAB_FUZZ names one. Each aborts
// where what it is promised does not hold; tools/sanitize runs them.
#include "backends/device_macros.h"
#include "classroom/archive_reader.h"
#include "classroom/gradebook.h"
#include "classroom/gradescope_metadata.h"
#include "classroom/layouts.h"
#include "classroom/names.h"
#include "course/submission.h"
#include "judge/budgets.h"

#include "protocol/engine_control.h"
#include "report/text.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <gpulab/base/kernel_source.h>
#include <gpulab/base/text.h>

#include <sstream>

using namespace gpulab;

namespace {

void require(bool promise) {
    if (!promise) {
        std::abort();
    }
}

bool isUtf8(const std::string& text) {
    return toUtf8(text, "UTF-8") == text;
}

void fuzzSource(const std::string& bytes) {
    const std::string text = decodeText(bytes);
    require(isUtf8(text) && text.ends_with('\n') && text.find('\r') == text.npos);
    require(detail::withoutAmdPrintfPragma(text).size() == text.size());
    const Submission submission{.files = {{"kernel.cl", text}}};
    for (const Finding& finding : strayCharacters("kernel.cl", text)) {
        require(!submission.line("kernel.cl", finding.places.at(0).line).empty());
    }
    for (const std::string& name : testedMacros(submission)) { // They become options and source.
        require(!name.empty() && name.find_first_of(" \n\"#=-") == name.npos);
    }
    require(isUtf8(lowercase(text)) && isUtf8(firstBytes(text, 7)));
    require(isUtf8(firstColumns(text, 7)) && displayWidth(firstColumns(bytes, 7)) <= 7);
    require(isUtf8(printable(bytes)) && isUtf8(wrapped(printable(bytes), 8)));
}

/// What a worker sends is decoded, and then used.
void fuzzMessage(const std::string& bytes) {
    const auto attempt = [&]<typename Message>(Message message) {
        try {
            wire::Reader reader(bytes);
            reader(message);
            const std::string again = wire::encode(message);
            require(wire::encode(wire::decode<Message>(again)) == again);
            return std::optional(message);
        } catch (const wire::Malformed&) {
            return std::optional<Message>();
        }
    };
    attempt(protocol::Hello{});
    attempt(protocol::Report{});
    attempt(protocol::control::CaseReport{});
    if (const auto progress = attempt(protocol::Progress{}); progress && progress->fault) {
        require(isUtf8(findingText(progress->fault->finding, 8)));
    }
    if (const auto profile = attempt(Profile{})) {
        checkBudgets({1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}, *profile);
    }
}

void fuzzNames(const std::string& bytes) {
    std::vector<SubmittedFile> files;
    static const Texts texts("");
    std::istringstream lines(bytes);
    for (std::string name; std::getline(lines, name);) {
        const std::string folder = folderNameOf(name);
        require(!folder.empty() && folder[0] != '.' && folder.find('/') == folder.npos &&
                isUtf8(folder));
        require(plainFileName(name).size() <= lowercase(name).size());
        isClutter(name);
        if (const DateTime time = dateTimeIn(name); time.known()) {
            require(parseDateTime(time.clock + " " + time.zone) == time);
        }
        require(isUtf8(comparableName(name)));
        files.push_back({name});
    }
    if (const std::optional<Download> download = platformDownload(files, texts)) {
        std::size_t handed = 0;
        for (const Handin& handin : download->handins) {
            handed += handin.files.size();
        }
        require(handed <= files.size());
    }
    try {
        readGradescopeMetadata(bytes);
    } catch (const ReadError& error) {
        require(isUtf8(error.what()));
    }
}

void fuzzCsv(const std::string& bytes) {
    try {
        Csv csv(bytes, "fuzz.csv");
        const bool utf16 = bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF");
        require(utf16 || csv.bytes() == bytes);
        for (std::size_t row = 0; row < csv.rows(); ++row) {
            for (std::size_t column = 0; column < csv.columns(row); ++column) {
                require(isUtf8(csv.cell(row, column)));
                csv.number(row, column);
            }
        }
        if (csv.rows() > 1) {
            csv.setNumber(1, 1, 2.5);
            const std::string written = csv.bytes();
            require(written.find("2.50") != written.npos || written.find("2,50") != written.npos);
        }
        Gradebook book(bytes, "fuzz.csv");
        if (const auto column = book.columnFor({"lab"})) {
            require(book.maximumOf(*column) > 0);
        }
    } catch (const UsageError& error) {
        require(std::string_view(error.what()).starts_with("fuzz.csv"));
    }
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const auto parser = std::map<std::string, void (*)(const std::string&)>{
        {"source", fuzzSource},
        {"message", fuzzMessage},
        {"names", fuzzNames},
        {"csv", fuzzCsv}}.at(environmentValue("GPULAB_FUZZ"));
    parser({reinterpret_cast<const char*>(data), size});
    return 0;
}
