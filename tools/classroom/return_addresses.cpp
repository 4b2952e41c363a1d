#include "classroom/return_addresses.h"

#include "classroom/names.h"

#include <algorithm>

namespace gpulab {

namespace {

/// Moodle splits this at its underscores, and goes by the number alone. Before version 4.1 it needs
/// the last underscore.
std::string moodleFolderOf(const Person& person) {
    std::string name = folderNameOf(person.name);
    std::ranges::replace(name, '_', ' ');
    return name + "_" + person.id + "_assignsubmission_file_";
}

/// The newest attempt of each student that a platform can deliver to. A group has one.
std::set<std::size_t> deliverableAttempts(const TermExercise& exercise, Layout layout,
                                          const std::vector<std::vector<StudentIndex>>& members) {
    const auto ageOf = [&](std::size_t i) {
        return std::pair(exercise.attempts[i].upload, exercise.attempts[i].arrival);
    };
    std::map<StudentIndex, std::size_t> newest;
    for (std::size_t i = 0; i < exercise.attempts.size(); ++i) {
        if (exercise.attempts[i].layout != layout || exercise.attempts[i].returnName.empty()) {
            continue;
        }
        for (const StudentIndex student : members[i]) {
            if (!newest.contains(student) || ageOf(i) >= ageOf(newest[student])) {
                newest[student] = i;
            }
        }
    }
    std::set<std::size_t> attempts;
    for (const auto& [student, attempt] : newest) {
        attempts.insert(attempt);
    }
    return attempts;
}

} // namespace

std::string returnNameOf(const Handin& handin, Layout layout) {
    if (layout == Layout::Moodle) {
        const Person& person = handin.sender.people[0];
        return person.id.empty() ? "" : moodleFolderOf(person); // The default group has no number.
    }
    // Canvas takes only the name of an attachment of the latest submission.
    const SubmittedFile* newest = nullptr;
    for (const SubmittedFile& file : handin.files) {
        if (!file.text.empty() && file.upload > (newest != nullptr ? newest->upload : 0)) {
            newest = &file;
        }
    }
    return newest != nullptr ? newest->downloadedAs : "";
}

/// In an assignment for groups the numbers are the groups', and a participant's number may be some
/// group's too. So the worksheet's are used only if the download shows that it has no groups.
std::vector<ReturnAddress> moodleAddresses(const TermExercise& exercise,
                                           const std::vector<std::vector<StudentIndex>>& members,
                                           const Students& students,
                                           const std::map<StudentIndex, Person>& participants) {
    const auto numberOf = [&](std::size_t i) { return exercise.attempts[i].sender.people[0].id; };
    const auto isParticipants = [&](std::size_t i) {
        const auto row = participants.find(members[i][0]);
        const std::string name = lettersAndDigits(exercise.attempts[i].sender.people[0].name);
        return members[i].size() == 1 && row != participants.end() &&
               row->second.id == numberOf(i) &&
               std::ranges::count(row->second.groups, name, lettersAndDigits) == 0;
    };
    const std::set<std::size_t> attempts = deliverableAttempts(exercise, Layout::Moodle, members);
    std::map<std::string, std::set<std::vector<StudentIndex>>> meanings; // Of each number.
    for (const std::size_t i : attempts) {
        meanings[numberOf(i)].insert(members[i]);
    }
    if (std::ranges::any_of(attempts, isParticipants)) {
        for (const auto& [student, person] : participants) {
            meanings[person.id].insert(std::vector{student});
        }
    }
    std::vector<ReturnAddress> addresses;
    std::set<std::string> used;
    for (const std::size_t i : attempts) {
        if (meanings[numberOf(i)].size() == 1 && used.insert(numberOf(i)).second) {
            addresses.push_back({exercise.attempts[i].returnName, members[i]});
        }
    }
    if (!attempts.empty() && std::ranges::all_of(attempts, isParticipants)) {
        for (const auto& [student, person] : participants) {
            if (meanings[person.id].size() == 1 && used.insert(person.id).second) {
                addresses.push_back(
                    {moodleFolderOf({students[student].person.name, person.id}), {student}});
            }
        }
    }
    return addresses;
}

/// Canvas copies a comment to the whole group. A group's files have its name in the place of the
/// student's, or else each member has the same attachments.
std::vector<ReturnAddress> canvasAddresses(const TermExercise& exercise,
                                           const std::vector<std::vector<StudentIndex>>& members,
                                           const Students& students) {
    std::map<std::int64_t, ReturnAddress> byUpload;
    for (const std::size_t i : deliverableAttempts(exercise, Layout::Canvas, members)) {
        const Attempt& attempt = exercise.attempts[i];
        const std::string& written = attempt.sender.people[0].name;
        const std::string& known = students[members[i][0]].person.name;
        ReturnAddress& address = byUpload[attempt.upload];
        address.name = attempt.returnName;
        address.readers.push_back(members[i][0]);
        address.mayReachOthers |= lettersAndDigits(written) != lettersAndDigits(known) &&
                                  sortedWords(written) != sortedWords(known);
    }
    std::vector<ReturnAddress> addresses;
    addresses.reserve(byUpload.size());
    for (auto& [upload, address] : byUpload) {
        addresses.push_back(std::move(address));
    }
    return addresses;
}

} // namespace gpulab
