#include "classroom/layouts.h"

#include "classroom/gradescope_metadata.h"
#include "classroom/names.h"
#include "classroom/submitted_files.h"
#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <regex>
#include <set>

namespace gpulab {

namespace {

/// What a name at the top of a download says.
struct ParsedName {
    std::string owner; ///< The same for all of one student's names.
    Person person;
    std::string file; ///< Empty for a folder.
    std::int64_t upload = 0;
    bool late = false;
    DateTime time;
};

/// The ways in which a name can be read, the likeliest first.
using ParsedNames = std::vector<ParsedName>;
using Parser = ParsedNames (*)(const std::string&);

/// A group's name may end in numbers, and a file's may begin with some: `team_1_4567_8901_a.cl`
/// has two readings.
ParsedNames parseCanvasName(const std::string& name) {
    static const std::regex anonymous(R"((LATE_)?anon_([^_]+)_(\d{1,18})_(.+))");
    static const std::regex rest(
        R"((_LATE|_late)?_(\d{1,18})_(?:(\d{1,18})_(.+)|((?:text|link)\.html)))");
    std::smatch m;
    if (std::regex_match(name, m, anonymous)) {
        const std::string id = "anon_" + m.str(2);
        return {{id, {id}, m[4], std::stoll(m[3]), m[1].matched}};
    }
    ParsedNames readings;
    for (std::size_t at = name.find('_'); at != name.npos; at = name.find('_', at + 1)) {
        const std::string tail = name.substr(at);
        if (!std::regex_match(tail, m, rest)) {
            continue;
        }
        const ParsedName parsed{m[2],
                                {name.substr(0, at), m[2], "", Numbering::Canvas},
                                m[m[4].matched ? 4 : 5],
                                m[3].matched ? std::stoll(m[3]) : 0,
                                m[1].matched};
        if (readings.empty()) {
            readings = {parsed};
            continue;
        }
        const ParsedName& likeliest = readings[0];
        const std::string between = name.substr(0, at).substr(likeliest.person.name.size());
        if (likeliest.late || between.find_first_not_of("_0123456789") != between.npos) {
            break; // From here on it is the file's name.
        }
        // Groups have small numbers, and a site has more attachments than users.
        const bool afterGroup = likeliest.owner.size() <= 3 &&
                                likeliest.owner.size() < parsed.owner.size() &&
                                (parsed.upload == 0 || parsed.upload > std::stoll(parsed.owner));
        readings.insert(afterGroup ? readings.begin() : readings.end(), parsed);
    }
    return readings;
}

/// The default group has no number.
ParsedNames parseMoodleName(const std::string& name) {
    static const std::regex pattern(
        R"((.*?)(?:_(\d+))?_+assignsubmission_(?:file|onlinetext)(?:_(.*))?)");
    std::smatch m;
    if (!std::regex_match(name, m, pattern)) {
        return {};
    }
    return {{m.str(1) + "_" + m.str(2), {m[1], m[2], "", Numbering::Moodle}, m[3]}};
}

ParsedNames parseGradescopeName(const std::string& name) {
    static const std::regex pattern(R"(submission_\d+)");
    return std::regex_match(name, pattern) ? ParsedNames{{name, {name}}} : ParsedNames{};
}

ParsedNames parseBlackboardName(const std::string& name) {
    static const std::regex pattern(
        R"((.+?_([^_]+))_attempt_(\d{4}-\d\d-\d\d)-(\d\d)-(\d\d)-(\d\d)(?:_(.+)|\.txt))");
    std::smatch m;
    if (!std::regex_match(name, m, pattern)) {
        return {};
    }
    return {{.owner = m[1],
             .person = {m[2], m[2], "", Numbering::School},
             .file = m[7].matched ? m.str(7) : "receipt.txt",
             .time = dateTimeIn(m.format("$3 $4:$5:$6"))}};
}

/// A user's name may hold underscores, and then only the receipt tells where it begins.
void readReceipt(Handin& handin, Person& person, const std::string& owner, const Texts& texts) {
    for (SubmittedFile& file : handin.files) {
        const std::string text =
            file.path == "receipt.txt" && !file.text.empty() ? texts[file.text] : "";
        if (definesKernel(text)) {
            file = {.path = "the online text", .skipReason = "it is part of Blackboard's receipt"};
        }
        const std::string line = trimmed(text.substr(0, text.find('\n')));
        const std::size_t colon = line.find(':');
        const std::size_t open = line.rfind('(');
        if (line.ends_with(')') && open != line.npos && colon < open) {
            if (const std::string user = line.substr(open + 1, line.size() - open - 2);
                owner.ends_with("_" + user)) {
                person.name = trimmed(line.substr(colon + 1, open - colon - 1));
                person.id = user;
            }
        }
    }
    std::erase_if(handin.files,
                  [](const SubmittedFile& file) { return file.path == "receipt.txt"; });
}

void finishGradescope(Download& download, const std::vector<SubmittedFile>& files,
                      const Texts& texts) {
    const auto metadata = std::ranges::find(files, "submission_metadata.yml", &SubmittedFile::path);
    const bool present = metadata != files.end() && !metadata->text.empty();
    auto entries = readGradescopeMetadata(present ? texts[metadata->text] : "");
    std::erase(download.unclaimed, "submission_metadata.yml");
    std::map<std::string, Handin> folders;
    for (Handin& handin : std::exchange(download.handins, {})) {
        const std::string folder = handin.sender.key;
        folders[folder] = std::move(handin);
    }
    for (const auto& [folder, entry] : entries) {
        folders.try_emplace(folder, Handin{{folder, {{folder}}}});
    }
    for (auto& [folder, handin] : folders) {
        const GradescopeEntry& entry = entries[folder];
        Sender& sender = handin.sender;
        if (entry.submitters.empty()) {
            handin.notes.emplace_back("submission_metadata.yml does not say whose this is");
        } else {
            sender.people = entry.submitters;
            handin.time = entry.time;
            const Person first = std::ranges::min(sender.people, {}, &Person::email);
            sender.key = !first.email.empty() ? first.email : first.name + "_" + first.id;
        }
        download.handins.push_back(std::move(handin));
    }
}

/// Another file of the same student, with a name that is clear, settles how to read this one.
void preferKnownOwners(std::map<std::string, ParsedNames>& names) {
    std::set<std::pair<std::string, std::string>> clear;
    for (const auto& [name, readings] : names) {
        if (readings.size() == 1) {
            clear.emplace(readings[0].person.name, readings[0].owner);
        }
    }
    for (auto& [name, readings] : names) {
        const auto known = std::ranges::find_if(readings, [&](const ParsedName& parsed) {
            return clear.contains({parsed.person.name, parsed.owner});
        });
        if (known != readings.end()) {
            readings = ParsedNames{*known};
        }
    }
}

void addFile(Handin& handin, const ParsedNames& readings, SubmittedFile file) {
    const ParsedName& parsed = readings[0];
    const std::size_t slash = std::min(file.path.find('/'), file.path.size());
    file.downloadedAs = file.path.substr(0, slash);
    file.markedLate = parsed.late;
    file.path = parsed.file + file.path.substr(slash);
    if (file.path.starts_with('/')) {
        file.path.erase(0, 1);
    }
    file.upload = parsed.upload;
    handin.sender = {parsed.person.name + (parsed.person.id.empty() ? "" : "_" + parsed.person.id),
                     {parsed.person}};
    if (readings.size() > 1) {
        for (const ParsedName& reading : readings) {
            handin.sender.readings.push_back(reading.person);
        }
    }
    handin.time = parsed.time;
    handin.markedLate |= parsed.late;
    handin.files.push_back(std::move(file));
}

std::optional<Download> group(const std::vector<SubmittedFile>& files, Layout layout, Parser parse,
                              const Texts& texts) {
    Download download{layout};
    std::map<std::string, ParsedNames> names;
    for (const SubmittedFile& file : files) {
        const std::string top = file.path.substr(0, file.path.find('/'));
        if (!names.contains(top)) {
            names[top] = top.size() < 1000 ? parse(top) : ParsedNames{}; // std::regex recurses.
            if (names[top].empty()) {
                download.unclaimed.push_back(top);
            }
        }
    }
    // Canvas's names are the only ones that a plain folder may have by chance.
    const std::size_t claimed = names.size() - download.unclaimed.size();
    if (claimed == 0 || (layout == Layout::Canvas && claimed < download.unclaimed.size())) {
        return std::nullopt;
    }
    preferKnownOwners(names);
    std::map<std::string, std::map<std::string, Handin>> handins; // By owner, and then by time.
    for (const SubmittedFile& file : files) {
        if (const ParsedNames& readings = names[file.path.substr(0, file.path.find('/'))];
            !readings.empty()) {
            addFile(handins[readings[0].owner][readings[0].time.clock], readings, file);
        }
    }
    std::set<std::string> keys;
    for (auto& [owner, attempts] : handins) {
        Sender sender = attempts.begin()->second.sender;
        if (layout == Layout::Blackboard) {
            for (auto& [time, handin] : attempts) {
                readReceipt(handin, sender.people[0], owner, texts);
            }
            sender.key = sender.people[0].id;
            if (!keys.insert(sender.key).second) { // Two names that only end alike.
                sender = {owner, {{owner}}};
            }
        }
        for (auto& [time, handin] : attempts) {
            handin.sender = sender;
            download.handins.push_back(std::move(handin));
        }
    }
    if (layout == Layout::Gradescope) {
        finishGradescope(download, files, texts);
    }
    return download;
}

} // namespace

std::optional<Download> platformDownload(const std::vector<SubmittedFile>& files,
                                         const Texts& texts) {
    const std::pair<Layout, Parser> layouts[] = {{Layout::Moodle, parseMoodleName},
                                                 {Layout::Blackboard, parseBlackboardName},
                                                 {Layout::Gradescope, parseGradescopeName},
                                                 {Layout::Canvas, parseCanvasName}};
    // A student chooses part of a file's name, so several layouts may match. Most matches win.
    std::optional<Download> best;
    for (const auto& [layout, parse] : layouts) {
        std::optional<Download> download = group(files, layout, parse, texts);
        if (download && (!best || download->unclaimed.size() < best->unclaimed.size())) {
            best = std::move(download);
        }
    }
    return best && best->unclaimed.size() <= 2 + best->handins.size() ? best : std::nullopt;
}

} // namespace gpulab
