#include "engine/server/source_names.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/kernel_source.h>

#include <algorithm>

namespace gpulab::engine {
namespace {

using protocol::control::SourceText;

/// Programs that load a file differ in what they leave at its ends.
std::string_view withoutEnds(std::string_view text) {
    if (text.starts_with("\xEF\xBB\xBF")) {
        text.remove_prefix(3);
    }
    return text.substr(0, text.find_last_not_of(std::string_view("\0\r\n ", 4)) + 1);
}

bool fileHolds(const fs::directory_entry& file, std::string_view text) {
    constexpr std::uintmax_t longestEnds = 1024;
    std::error_code error;
    if (!file.is_regular_file(error) || file.file_size(error) - text.size() > longestEnds) {
        return false;
    }
    try {
        return withoutEnds(readFile(file)) == text;
    } catch (const MachineError&) {
        return false;
    }
}

std::string nameFor(std::string_view text, const fs::path& folder,
                    const std::vector<SourceText>& sources) {
    std::string best; // The first by name, since a folder's order differs between machines.
    std::error_code error;
    for (fs::directory_iterator at(folder, error), end; at != end; at.increment(error)) {
        const std::string name = at->path().filename();
        if (name.ends_with(".cl") && (best.empty() || name < best) && fileHolds(*at, text) &&
            std::ranges::count(sources, name, &SourceText::file) == 0) {
            best = name;
        }
    }
    if (!best.empty()) {
        return best;
    }
    const auto unnamed = std::ranges::count_if(
        sources, [](const SourceText& source) { return source.file.starts_with("program-"); });
    return "program-" + std::to_string(unnamed + 1) + ".cl";
}

} // namespace

void nameSource(SourceUnit& unit, std::vector<SourceText>& sources) {
    const std::string text = std::string(withoutEnds(unit.text)) + '\n';
    auto known = std::ranges::find(sources, text, &SourceText::text);
    if (known == sources.end()) {
        known = sources.insert(known, {nameFor(withoutEnds(text), unit.folder, sources), text});
    }
    unit.text = detail::lineDirective(known->file) + detail::withoutAmdPrintfPragma(text);
}

} // namespace gpulab::engine
