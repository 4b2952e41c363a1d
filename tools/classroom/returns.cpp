#include "classroom/returns.h"

#include "classroom/archive_reader.h"
#include "classroom/archive_writer.h"
#include "classroom/feedback.h"
#include "classroom/names.h"
#include "classroom/return_addresses.h"
#include "result/units.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

namespace gpulab {

namespace {

/// The zip file of one exercise for one platform.
class ReturnZip {
public:
    ReturnZip(const Kit& kit, const Course& course, const Store& store,
              const TermExercise& exercise, Layout layout,
              std::map<StudentIndex, const ExerciseMark*> marks)
        : kit_(kit), course_(course), store_(store), exercise_(exercise), layout_(layout),
          marks_(std::move(marks)) {}

    /// Held marks are left out, since Canvas cannot take a comment back.
    void add(ReturnAddress address) {
        const auto isReady = [&](StudentIndex one) {
            return marks_.contains(one) && marks_.at(one)->points;
        };
        if (!isReady(address.readers[0])) {
            return;
        }
        const ExerciseMark& mark = *marks_.at(address.readers[0]);
        if (layout_ == Layout::Canvas && mark.inATeam && mark.result) { // It may be Canvas's group.
            address.mayReachOthers = false;
            for (const auto& [student, other] : marks_) {
                if (other->result == mark.result) {
                    address.readers.push_back(student);
                }
            }
        }
        const auto hasThisWork = [&](StudentIndex one) {
            return isReady(one) && marks_.at(one)->result == mark.result;
        };
        if (!std::ranges::all_of(address.readers, hasThisWork)) {
            return;
        }
        const std::string summary = markSummary(exercise_, mark);
        const bool alike = std::ranges::all_of(address.readers, [&](StudentIndex one) {
            return markSummary(exercise_, *marks_.at(one)) == summary &&
                   marks_.at(one)->extendedTo == mark.extendedTo;
        });
        const bool isPersonal = mark.override || !mark.items.empty() || mark.extendedTo.known();
        const bool withMark = alike && !(address.mayReachOthers && isPersonal);
        entries.push_back(entryFor(address.name, mark, withMark ? Shown::All : Shown::WorkOnly));
        reached.insert(address.readers.begin(), address.readers.end());
    }

    std::vector<ArchiveEntry> entries;
    std::set<StudentIndex> reached;

private:
    /// Canvas shows the file under the name of the student's own, so it must be of that kind.
    ArchiveEntry entryFor(const std::string& name, const ExerciseMark& mark, Shown shown) const {
        if (layout_ == Layout::Canvas && !hasArchiveName(name)) {
            return {name, exerciseText(exercise_, mark, shown)};
        }
        const std::string file = "feedback-" + exercise_.id + ".html";
        const std::string page = exercisePage(kit_, course_, store_, exercise_, mark, shown);
        if (layout_ == Layout::Moodle) {
            return {name + "/" + file, page};
        }
        const std::string ending = extensionOf(name);
        ArchiveFormat format = ArchiveFormat::TarGz; // tar finds the compression by itself.
        if (ending == ".zip" || ending == ".7z") {
            format = ArchiveFormat::Zip;
        } else if (ending == ".tar") {
            format = ArchiveFormat::Tar;
        }
        return {name, archiveOf({{file, page}}, format)};
    }

    const Kit& kit_;
    const Course& course_;
    const Store& store_;
    const TermExercise& exercise_;
    Layout layout_;
    std::map<StudentIndex, const ExerciseMark*> marks_;
};

} // namespace

FileTree returnFiles(const Kit& kit, const Course& course, const Store& store,
                     const Classroom& classroom, const std::vector<Record>& records,
                     const std::vector<std::string>& named, GradingSummary& summary) {
    FileTree files;
    for (std::size_t e = 0; e < classroom.term().exercises.size(); ++e) {
        const TermExercise& exercise = classroom.term().exercises[e];
        const auto& members = classroom.members()[e];
        std::map<StudentIndex, const ExerciseMark*> marks;
        for (const Record& record : records) {
            marks[record.student] = &record.marks[e];
        }
        std::set<StudentIndex> reached;
        bool hasPlatform = false;
        for (const Layout layout : {Layout::Moodle, Layout::Canvas}) {
            hasPlatform |= std::ranges::count(exercise.attempts, layout, &Attempt::layout) > 0;
            ReturnZip zip(kit, course, store, exercise, layout, marks);
            for (const ReturnAddress& address :
                 layout == Layout::Canvas
                     ? canvasAddresses(exercise, members, classroom.students())
                     : moodleAddresses(exercise, members, classroom.students(),
                                       classroom.sheets().participants(exercise))) {
                zip.add(address);
            }
            if (zip.entries.empty()) {
                continue;
            }
            const std::string path =
                fmt::format("returns/{}-{}.zip", exercise.id, lowercase(nameOf(layout)));
            files[path] = archiveOf(zip.entries, ArchiveFormat::Zip);
            if (exercise.isAmong(named)) {
                summary.settings.push_back(fmt::format("{}: {} has the feedback of {}", exercise.id,
                                                       path,
                                                       counted(zip.reached.size(), "student")));
            }
            reached.merge(zip.reached);
        }
        std::vector<std::string> others;
        for (const Record& record : records) {
            if (record.marks[e].points && !reached.contains(record.student)) {
                others.push_back(record.key);
            }
        }
        if (hasPlatform && !others.empty() && exercise.isAmong(named)) {
            summary.settings.push_back(
                fmt::format("{}: returns/ has nothing for {} with a mark, so send it from "
                            "feedback/ yourself: {}",
                            exercise.id, counted(others.size(), "student"), listed(others)));
        }
    }
    return files;
}

} // namespace gpulab
