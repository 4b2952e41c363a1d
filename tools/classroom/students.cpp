#include "classroom/students.h"

#include "classroom/names.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace gpulab {

namespace {

using Indices = std::vector<StudentIndex>;

std::string looseName(const std::string& name) {
    return fmt::format("{}", fmt::join(sortedWords(name), " "));
}

std::string ownKeyOf(const Person& person) {
    if (person.numbering == Numbering::School) {
        return folderNameOf(!person.email.empty() ? person.email : person.name + "_" + person.id);
    }
    std::string name = person.name;
    if (const std::size_t comma = name.find(", "); comma != name.npos) {
        name = name.substr(comma + 2) + " " + name.substr(0, comma);
    }
    return folderNameOf(person.id.empty() ? name : name + "_" + person.id);
}

/// Whether a Moodle folder's name can be that of the participant whose number it has. It may be a
/// group's instead, or have the group's name or a login ahead of the student's.
bool namesAgree(const Person& folder, const Person& known) {
    const std::vector<std::string> one = sortedWords(folder.name);
    const std::vector<std::string> other = sortedWords(known.name);
    const auto isBlind = [&](const std::string& alias) {
        return lettersAndDigits(alias) == lettersAndDigits(folder.name + folder.id);
    };
    const bool nameless = std::ranges::count(known.aliases, known.name) > 0;
    return (nameless && known.groups.empty()) || std::ranges::includes(one, other) ||
           lettersAndDigits(folder.name) == lettersAndDigits(known.name) ||
           (one.size() > 1 && std::ranges::includes(other, one)) ||
           std::ranges::any_of(known.aliases, isBlind);
}

} // namespace

Students::Id Students::platformId(const Person& person, const std::string& scope) {
    if (person.numbering == Numbering::Canvas) {
        return {IdKind::CanvasNumber, person.id};
    }
    return {IdKind::MoodleNumber, scope + "/" + person.id};
}

/// From the strictest form of a name to the loosest.
std::array<Students::Id, 3> Students::nameIds(const std::string& name) {
    return {Id{IdKind::Name, comparableName(name)}, Id{IdKind::NameWords, looseName(name)},
            Id{IdKind::NameLetters, lettersAndDigits(name)}};
}

void Students::addId(const Id& id, StudentIndex index) {
    if (id.second.empty()) {
        return;
    }
    Indices& sorted = index_[id.first][id.second];
    if (const auto at = std::ranges::lower_bound(sorted, index);
        at == sorted.end() || *at != index) {
        sorted.insert(at, index);
    }
}

Indices Students::lookUp(const Id& id) const {
    const auto ofKind = index_.find(id.first);
    if (ofKind == index_.end() || !ofKind->second.contains(id.second)) {
        return {};
    }
    return ofKind->second.at(id.second);
}

void Students::record(const Mention& mention, StudentIndex index) {
    const Person& person = mention.person;
    const auto add = [&](const Id& id) { addId(id, index); };
    if (person.numbering == Numbering::Canvas || person.numbering == Numbering::Moodle) {
        if (!person.id.empty()) {
            add(platformId(person, mention.scope));
            add({IdKind::AnyNumber, person.id});
        }
        if (person.numbering == Numbering::Moodle) {
            add({IdKind::Alias, "participant " + person.id});
        }
    } else {
        add({IdKind::Alias, caseFolded(person.id)});
    }
    add({IdKind::Alias, caseFolded(person.email)});
    for (const std::string& alias : person.aliases) {
        add({IdKind::Alias, caseFolded(alias)});
    }
    for (const std::string& group : person.groups) {
        add({IdKind::Group, mention.scope + "/" + lettersAndDigits(group)});
    }
    std::ranges::for_each(nameIds(person.name), add);
    mentions_[index].push_back(mention);
    Person& shown = students_[index].person;
    if (shown.email.empty()) {
        shown.email = person.email;
    }
}

/// Two people may share a name, but not a platform's number or an address.
bool Students::couldBe(const Mention& mention, StudentIndex index) const {
    const auto differ = [](const std::string& one, const std::string& other) {
        return !one.empty() && !other.empty() && caseFolded(one) != caseFolded(other);
    };
    const bool enrolled = mentions_[index][0].enrolled;
    return std::ranges::none_of(mentions_[index], [&](const Mention& known) {
        const Person& one = mention.person;
        const Person& other = known.person;
        const bool alike = one.numbering == other.numbering;
        const bool sameScope = one.numbering != Numbering::Moodle || mention.scope == known.scope;
        return (alike && sameScope && differ(one.id, other.id)) ||
               (alike && differ(one.email, other.email)) ||
               (known.list == mention.list && (mention.enrolled || !enrolled));
    });
}

Indices Students::byIdentifier(const Mention& mention) const {
    const Person& person = mention.person;
    Indices found;
    if (person.numbering == Numbering::Canvas || person.numbering == Numbering::Moodle) {
        found = lookUp(platformId(person, mention.scope));
        std::erase_if(found, [&](StudentIndex index) {
            const auto agrees = [&](const Mention& s) { return namesAgree(person, s.person); };
            return person.numbering == Numbering::Moodle && !mention.enrolled &&
                   std::ranges::none_of(mentions_[index], agrees);
        });
    }
    std::vector<Id> ids{{IdKind::Alias, caseFolded(person.email)}};
    if (person.numbering == Numbering::School) {
        ids.emplace_back(IdKind::Alias, caseFolded(person.id));
    } else if (person.numbering == Numbering::None) {
        ids = {{IdKind::Key, folderNameOf(person.name)},
               {IdKind::Alias, caseFolded(person.name)},
               {IdKind::AnyNumber, person.name}};
    }
    for (std::size_t i = 0; found.empty() && i < ids.size(); ++i) {
        found = lookUp(ids[i]);
        if (mention.enrolled || ids[i].first == IdKind::Key) {
            std::erase_if(found, [&](StudentIndex index) { return !couldBe(mention, index); });
        }
    }
    return found;
}

Indices Students::byName(const Mention& mention) const {
    for (const Id& id : nameIds(mention.person.name)) {
        Indices found = lookUp(id);
        // Only a roster shows that there is no "Wei Li" beside "Li Wei".
        std::erase_if(found, [&](StudentIndex index) {
            return !couldBe(mention, index) ||
                   (id.first == IdKind::NameWords &&
                    (mention.enrolled || !mentions_[index][0].enrolled));
        });
        if (!found.empty()) {
            return found;
        }
    }
    return {};
}

/// Identifiers go first, so that a namesake cannot take somebody's place.
Indices Students::match(const std::vector<Mention>& mentions) {
    constexpr StudentIndex unknown = SIZE_MAX;
    Indices result(mentions.size(), unknown);
    const bool anybody = !students_.empty();
    std::map<std::string, int> namesakes;
    for (std::size_t i = 0; anybody && i < mentions.size(); ++i) {
        if (const Indices found = byIdentifier(mentions[i]); found.size() == 1) {
            result[i] = found[0];
            record(mentions[i], result[i]);
        } else if (mentions[i].person.numbering != Numbering::None) {
            ++namesakes[comparableName(mentions[i].person.name)];
        }
    }
    for (std::size_t i = 0; i < mentions.size(); ++i) {
        if (result[i] != unknown) {
            continue;
        }
        const Person& person = mentions[i].person;
        Indices found = mentions[i].enrolled ? lookUp(platformId(person, mentions[i].scope))
                                             : byIdentifier(mentions[i]);
        if (found.empty() && anybody && namesakes[comparableName(person.name)] <= 1) {
            found = byName(mentions[i]);
        }
        result[i] = found.size() == 1 ? found[0] : students_.size();
        if (found.size() != 1) {
            students_.push_back({.person = person});
            mentions_.emplace_back();
        }
        record(mentions[i], result[i]);
    }
    return result;
}

Indices Students::enroll(const std::vector<Person>& rows, const std::string& scope) {
    std::vector<Mention> mentions;
    mentions.reserve(rows.size());
    ++lists_;
    for (const Person& person : rows) {
        mentions.push_back({person, scope, lists_, true});
    }
    return match(mentions);
}

/// A team's folder has the group's name and number, and that number may be a participant's too.
Indices Students::groupOf(const Person& person, const std::string& scope) const {
    const Indices numbered = lookUp(platformId(person, scope));
    const auto hasThisName = [&](const Mention& known) {
        return looseName(known.person.name) == looseName(person.name);
    };
    if (person.numbering != Numbering::Moodle ||
        (numbered.size() == 1 && std::ranges::any_of(mentions_[numbered[0]], hasThisName))) {
        return {};
    }
    return lookUp({IdKind::Group, scope + "/" + lettersAndDigits(person.name)});
}

Person Students::likeliestReading(const Sender& sender) const {
    const Person& usual = sender.people[0];
    if (usual.numbering != Numbering::Canvas) { // An archive, and the folders around its files.
        const auto known = [&](const Person& p) { return find(p.name).size() == 1; };
        const auto inner = std::ranges::find_if(sender.readings, known);
        return known(usual) || inner == sender.readings.end() ? usual : *inner;
    }
    const Person* last = nullptr; // If no name fits it is a group's, and that has the most numbers.
    for (const Person& reading : sender.readings) {
        for (const StudentIndex index : lookUp(platformId(reading, ""))) {
            if (!mentions_[index][0].enrolled) {
                continue;
            }
            const Person& known = students_[index].person;
            if (lettersAndDigits(known.name) == lettersAndDigits(reading.name) ||
                looseName(known.name) == looseName(reading.name)) {
                return reading;
            }
            if (last == nullptr || last->name.size() < reading.name.size()) {
                last = &reading;
            }
        }
    }
    return last != nullptr && last->name.size() > usual.name.size() ? *last : usual;
}

std::vector<Indices> Students::identify(const std::vector<Sender>& senders,
                                        const std::string& scope) {
    std::vector<Indices> members(senders.size());
    std::vector<Mention> mentions;
    std::vector<std::pair<std::size_t, std::string>> origins; // The sender, and the key.
    ++lists_;
    for (std::size_t i = 0; i < senders.size(); ++i) {
        const Sender& sender = senders[i];
        if (sender.people.size() > 1) {
            for (const Person& person : sender.people) {
                mentions.push_back({person, scope, lists_});
                origins.emplace_back(i, ownKeyOf(person));
            }
        } else if (members[i] = groupOf(sender.people[0], scope); !members[i].empty()) {
            groups_[lettersAndDigits(sender.key)] =
                groups_[lettersAndDigits(sender.people[0].name)] = members[i];
        } else {
            const Person person =
                sender.readings.empty() ? sender.people[0] : likeliestReading(sender);
            mentions.push_back({person, scope, lists_});
            origins.emplace_back(i, person.name == sender.people[0].name ? sender.key
                                                                         : ownKeyOf(person));
        }
    }
    const Indices found = match(mentions);
    for (std::size_t i = 0; i < found.size(); ++i) {
        const auto& [sender, key] = origins[i];
        if (std::ranges::count(members[sender], found[i]) == 0) {
            members[sender].push_back(found[i]);
        }
        // A mere word for a member of a team makes a poor key.
        if (senders[sender].people.size() == 1 || mentions[i].person.numbering != Numbering::None) {
            wantedKeys_.emplace_back(found[i], key);
        }
        addId({IdKind::Key, key}, found[i]);
        students_[found[i]].formerKeys.insert(key);
    }
    return members;
}

void Students::assignKeys() {
    for (StudentIndex index = 0; index < students_.size(); ++index) {
        wantedKeys_.emplace_back(index, ownKeyOf(students_[index].person));
        if (mentions_[index][0].enrolled) {
            addId({IdKind::Key, wantedKeys_.back().second}, index);
        }
    }
    std::set<std::string> taken; // In lower case, for file systems that ignore it.
    for (const auto& [index, wanted] : wantedKeys_) {
        std::string& key = students_[index].key;
        for (int repeat = 1; key.empty(); ++repeat) {
            const std::string next = repeat == 1 ? wanted : fmt::format("{}-{}", wanted, repeat);
            if (taken.insert(lowercase(next)).second) {
                key = next;
                index_[IdKind::Key][key] = {index};
            }
        }
    }
}

Sender Students::senderFor(StudentIndex index, const std::string& scope) const {
    const auto there = std::ranges::find(mentions_[index], scope, &Mention::scope);
    Person person = there != mentions_[index].end() ? there->person : students_[index].person;
    if (there == mentions_[index].end() && person.numbering == Numbering::Moodle) {
        person.id.clear();
    }
    return {students_[index].key, {person}};
}

Indices Students::find(const std::string& word) const {
    Indices found = lookUp({IdKind::Key, word});
    if (!found.empty() &&
        !std::ranges::all_of(word, [](unsigned char c) { return std::isdigit(c); })) {
        return found;
    }
    std::set<StudentIndex> all(found.begin(), found.end());
    for (const Id& id : {Id{IdKind::AnyNumber, word}, Id{IdKind::Alias, caseFolded(word)}}) {
        found = lookUp(id);
        all.insert(found.begin(), found.end());
    }
    found.assign(all.begin(), all.end());
    for (const Id& id : nameIds(word)) {
        if (found.empty()) {
            found = lookUp(id);
        }
    }
    return found;
}

Indices Students::named(const std::string& word) const {
    Indices found = find(word);
    if (const auto group = groups_.find(lettersAndDigits(word));
        found.empty() && group != groups_.end()) {
        return group->second;
    }
    if (found.empty()) {
        throw UsageError(fmt::format(
            "no student is named '{}'. The first column of grades.csv has the names. A student who "
            "has handed in nothing must be in the --gradebook, or have an empty folder.",
            word));
    }
    if (found.size() > 1) {
        throw UsageError(fmt::format("'{}' could be {} or {}. Write one of those.", word,
                                     students_[found[0]].key, students_[found[1]].key));
    }
    return found;
}

} // namespace gpulab
