#include "classroom/layouts.h"

#include "classroom/gradescope_metadata.h"
#include "classroom/names.h"
#include "report/text.h"

#include <JC/detail/source_text.h>

#include <algorithm>
#include <regex>
#include <set>

namespace gpulab {

namespace {

/// What a name at the top of a download says.
struct Claim {
    std::string owner; ///< The same for all of one student's names.
    Person person;
    std::string file; ///< Empty for a folder.
    std::int64_t attempt = 0;
    bool late = false;
};

using Files = std::vector<HandedFile>;
using Parser = std::optional<Claim> (*)(const std::string&);

std::optional<Claim> canvasClaim(const std::string& name) {
    static const std::regex anonymous(R"((LATE_)?anon_([^_]+)_(\d{1,18})_(.+))");
    static const std::regex named(
        R"((.*?)(_LATE|_late)?_(\d+)_(?:(\d{1,18})_(.+)|(text|link)\.html))");
    std::smatch m;
    if (std::regex_match(name, m, anonymous)) {
        return Claim{
            "anon_" + m.str(2), {"anon_" + m.str(2)}, m[4], std::stoll(m[3]), m[1].matched};
    }
    if (std::regex_match(name, m, named)) {
        return Claim{m[3],
                     {m[1], m[3]},
                     m[5].matched ? m.str(5) : m.str(6) + ".html",
                     m[4].matched ? std::stoll(m[4]) : 0,
                     m[2].matched};
    }
    return std::nullopt;
}

std::optional<Claim> moodleClaim(const std::string& name) {
    static const std::regex pattern(
        R"((.*?)_(\d+)_assignsubmission_(?:file|onlinetext)(?:_(.*))?)");
    std::smatch m;
    return std::regex_match(name, m, pattern) ? std::optional(Claim{m[2], {m[1], m[2]}, m[3]})
                                              : std::nullopt;
}

std::optional<Claim> gradescopeClaim(const std::string& name) {
    static const std::regex pattern(R"(submission_\d+)");
    return std::regex_match(name, pattern) ? std::optional(Claim{name, {name}}) : std::nullopt;
}

std::optional<Claim> blackboardClaim(const std::string& name) {
    static const std::regex pattern(R"((.+?_([^_]+))_attempt_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt))");
    std::smatch m;
    if (!std::regex_match(name, m, pattern)) {
        return std::nullopt;
    }
    return Claim{
        m[1], {m[2], m[2]}, m[4].matched ? m.str(4) : "receipt.txt", timeIn(m[3]).value_or(0)};
}

std::string textOf(const HandedFile& file) {
    return file.stored.empty() || fs::file_size(file.stored) > (64 << 20)
               ? ""
               : jc::detail::decodeText(detail::readFile(file.stored));
}

/// A user's name may hold underscores, and then only the receipt tells where it begins.
void finishBlackboard(Handin& handin, const std::string& owner) {
    const std::int64_t last = std::ranges::max(handin.files, {}, &HandedFile::attempt).attempt;
    std::erase_if(handin.files, [&](const HandedFile& file) { return file.attempt < last; });
    handin.time = last;
    for (const HandedFile& file : handin.files) {
        const std::string text = file.path == "receipt.txt" ? textOf(file) : "";
        const std::string line = trimmed(text.substr(0, text.find('\n')));
        const std::size_t colon = line.find(':');
        const std::size_t open = line.rfind('(');
        if (line.ends_with(')') && open != line.npos && colon < open) {
            if (const std::string user = line.substr(open + 1, line.size() - open - 2);
                owner.ends_with("_" + user)) {
                handin.people = {{trimmed(line.substr(colon + 1, open - colon - 1)), user}};
            }
        }
    }
    std::erase_if(handin.files, [](const HandedFile& file) { return file.path == "receipt.txt"; });
    handin.key = handin.people[0].id;
}

void finishGradescope(Download& download, const Files& files) {
    const auto metadata = std::ranges::find(files, "submission_metadata.yml", &HandedFile::path);
    const auto entries = readGradescopeMetadata(metadata != files.end() ? textOf(*metadata) : "");
    std::erase(download.unclaimed, "submission_metadata.yml");
    for (const auto& [folder, entry] : entries) {
        if (std::ranges::count(download.handins, folder, &Handin::key) == 0) {
            download.handins.push_back({folder, {{folder}}});
        }
    }
    std::map<std::string, Handin> latest;
    for (Handin& handin : download.handins) {
        const auto entry = entries.find(handin.key);
        if (entry == entries.end() || entry->second.submitters.empty()) {
            handin.notes.emplace_back("submission_metadata.yml does not say whose this is");
        } else {
            handin.people = entry->second.submitters;
            handin.time = entry->second.time;
            const Person first = std::ranges::min(handin.people, {}, &Person::email);
            handin.key = !first.email.empty() ? first.email : first.name + "_" + first.id;
        }
        if (!latest.contains(handin.key) || latest[handin.key].time <= handin.time) {
            latest[handin.key] = handin;
        }
    }
    download.handins.clear();
    for (auto& [key, handin] : latest) {
        download.handins.push_back(std::move(handin));
    }
}

std::optional<Download> group(const Files& files, const std::string& layout, Parser parse) {
    Download download{layout};
    std::map<std::string, Handin> handins;
    std::set<std::string> claimed;
    std::set<std::string> others;
    for (HandedFile file : files) {
        const std::size_t slash = file.path.find('/');
        const std::string top = file.path.substr(0, slash);
        const std::optional<Claim> claim =
            top.size() < 1000 ? parse(top) : std::nullopt; // std::regex recurses.
        if (!claim) {
            if (others.insert(top).second) {
                download.unclaimed.push_back(top);
            }
            continue;
        }
        claimed.insert(top);
        file.path = claim->file + (slash == std::string::npos
                                       ? ""
                                       : file.path.substr(slash + (claim->file.empty() ? 1 : 0)));
        file.attempt = claim->attempt;
        Handin& handin = handins[claim->owner];
        handin.people = {claim->person};
        handin.key = claim->person.name + (claim->person.id.empty() ? "" : "_" + claim->person.id);
        handin.markedLate |= claim->late;
        if (layout == "Moodle") {
            handin.time = std::max(handin.time.value_or(0), file.modified);
        }
        handin.files.push_back(std::move(file));
    }
    // Canvas's names are the only ones that a plain folder may have by chance.
    if (claimed.empty() || (layout == "Canvas" && claimed.size() < others.size())) {
        return std::nullopt;
    }
    for (auto& [owner, handin] : handins) {
        if (layout == "Blackboard") {
            finishBlackboard(handin, owner);
            if (std::ranges::count(download.handins, handin.key, &Handin::key) > 0) {
                handin.key = owner;
            }
        }
        download.handins.push_back(std::move(handin));
    }
    if (layout == "Gradescope") {
        finishGradescope(download, files);
    }
    return download;
}

} // namespace

std::optional<Download> platformDownload(const Files& files) {
    const std::pair<const char*, Parser> layouts[] = {{"Moodle", moodleClaim},
                                                      {"Blackboard", blackboardClaim},
                                                      {"Gradescope", gradescopeClaim},
                                                      {"Canvas", canvasClaim}};
    // The one that leaves the fewest names over, since a student chooses part of a name.
    std::optional<Download> best;
    for (const auto& [layout, parse] : layouts) {
        std::optional<Download> download = group(files, layout, parse);
        if (download && (!best || download->unclaimed.size() < best->unclaimed.size())) {
            best = std::move(download);
        }
    }
    return best && best->unclaimed.size() <= 2 + best->handins.size() ? best : std::nullopt;
}

} // namespace gpulab
