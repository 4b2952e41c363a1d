#include "classroom/gradescope_metadata.h"

#include "report/text.h"

#include <gpulab/base/text.h>

#include <sstream>

namespace gpulab {

namespace {

std::string scalarOf(const std::string& written) {
    std::string text = trimmed(written);
    if (text.size() < 2 || (text[0] != '\'' && text[0] != '"') || text.back() != text[0]) {
        return text;
    }
    std::string value;
    for (std::size_t i = 1; i + 1 < text.size(); ++i) {
        if (text[i] != (text[0] == '"' ? '\\' : '\'')) {
            value += text[i];
            continue;
        }
        const char escaped = text[++i];
        const std::size_t digits = escaped == 'x' ? 2 : escaped == 'u' ? 4 : escaped == 'U' ? 8 : 0;
        if (text[0] == '"' && digits > 0) {
            const auto point = static_cast<char32_t>(
                std::strtoul(text.substr(i + 1, digits).c_str(), nullptr, 16));
            value += toUtf8({reinterpret_cast<const char*>(&point), sizeof point},
                            "UTF32_PlatformEndian");
            i += digits;
        } else {
            value += escaped;
        }
    }
    return value;
}

} // namespace

std::map<std::string, GradescopeEntry> readGradescopeMetadata(const std::string& text) {
    std::map<std::string, GradescopeEntry> entries;
    GradescopeEntry* entry = nullptr;
    bool amongSubmitters = false;
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("submission_") && line.ends_with(':')) {
            entry = &entries[line.substr(0, line.size() - 1)];
            amongSubmitters = false;
        } else if (entry != nullptr && line.starts_with("  :")) {
            // The first counts: further down is the output of the student's code.
            amongSubmitters = line.starts_with("  :submitters:") && entry->submitters.empty();
            if (line.starts_with("  :created_at:") && !entry->time.known()) {
                entry->time = dateTimeIn(scalarOf(line.substr(14)));
                entry->time.zone = entry->time.zone.empty() ? "UTC" : entry->time.zone;
            }
        } else if (amongSubmitters) {
            std::string item = trimmed(line);
            if (item.starts_with("- ")) {
                entry->submitters.push_back({.numbering = Numbering::School});
                item.erase(0, 2);
            }
            for (const auto& [key, member] : {std::pair{std::string(":name:"), &Person::name},
                                              {":sid:", &Person::id},
                                              {":email:", &Person::email}}) {
                if (item.starts_with(key) && !entry->submitters.empty()) {
                    entry->submitters.back().*member = scalarOf(item.substr(key.size()));
                }
            }
        }
    }
    return entries;
}

} // namespace gpulab
