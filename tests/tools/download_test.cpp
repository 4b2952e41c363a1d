#include "classroom/archive_writer.h"
#include "classroom/download.h"
#include "classroom/gradescope_metadata.h"
#include "classroom/names.h"
#include "classroom/student_files.h"
#include "report/text.h"
#include "support/program.h"

#include <random>

using namespace gpulab;
using namespace gpulab::test;
using State = Picked::State;

namespace {

using Entries = std::vector<ArchiveEntry>;

std::string zip(const Entries& entries) {
    return archiveOf(entries, ArchiveFormat::Zip);
}

/// A download, given once as a zip file and once as a folder.
struct Opened {
    explicit Opened(const Entries& entries, bool asFolder = GENERATE(false, true)) {
        course.exercises.push_back(course.exercises[0]);
        course.exercises[1].id = "second";
        const fs::path path = scratch.path() / (asFolder ? "download" : "download.zip");
        for (const ArchiveEntry& entry : asFolder ? entries : Entries{}) {
            detail::writeFile(path / entry.path, entry.bytes);
        }
        if (!asFolder) {
            detail::writeFile(path, zip(entries));
        }
        download = openDownload({path, scratch.path() / "unpacked"}, course);
    }

    const Handin& operator[](const std::string& key) const {
        const auto found = std::ranges::find(download.handins, key, &Handin::key);
        INFO(key);
        REQUIRE(found != download.handins.end());
        return *found;
    }

    /// Without the newline that each file is given.
    Picked pick(const std::string& key) const {
        Picked picked = pickFiles((*this)[key], course, {course.exercises[0]})[0];
        for (auto& [name, text] : picked.files) {
            text = trimmed(text);
        }
        return picked;
    }
    std::string kernelOf(const std::string& key) const { return pick(key).files["kernel.cl"]; }

    detail::ScratchFolder scratch;
    Course course = loadCourse(sourceRoot() / "tests/fixtures/course");
    Download download;
};

} // namespace

TEST_CASE("download: Canvas") {
    const Opened opened(
        {{"doejane_11_501_kernel.cl", "first"},
         {"doejane_11_777_kernel-1.cl", "second"},
         {"doejane_11_502_host.cpp", "host"},
         {"van_der_müller_LATE_12_503_my_work_2_3_.zip", zip({{"lab/Kernel.CL", "zipped"}})},
         {"anon_x9z_504_kernel.cl", "anonymous"},
         {"lee_13_text.html", "see my mail"},
         {"notes.txt", ""}});
    CHECK(opened.download.layout == "Canvas");
    CHECK(opened.download.unclaimed == Words{"notes.txt"});
    CHECK(opened.pick("doejane_11").files ==
          std::map<std::string, std::string>{{"host.cpp", "host"}, {"kernel.cl", "second"}});
    CHECK_FALSE(opened["doejane_11"].markedLate);
    CHECK(opened["van_der_müller_12"].markedLate);
    CHECK(opened.kernelOf("van_der_müller_12") == "zipped");
    CHECK(opened.kernelOf("anon_x9z") == "anonymous");
    CHECK(opened.pick("lee_13").state == State::Missing);
}

TEST_CASE("download: Moodle") {
    const Opened opened({{"Jane Doe_31_assignsubmission_file_/kernel.cl", "folder"},
                         {"José O'Neil_32_assignsubmission_file/work.tar.gz",
                          archiveOf({{"./a/b/kernel.cl", "tarball"}}, ArchiveFormat::TarGz)},
                         {"Participant_33_assignsubmission_file_kernel.cl", "flat"}});
    CHECK(opened.download.layout == "Moodle");
    CHECK(opened.kernelOf("Jane_Doe_31") == "folder");
    CHECK(opened.kernelOf("José_O_Neil_32") == "tarball");
    CHECK(opened["José_O_Neil_32"].people[0].name == "José O'Neil");
    CHECK(opened.kernelOf("Participant_33") == "flat");
}

TEST_CASE("download: Gradescope") {
    const std::string metadata =
        "---\nsubmission_1:\n  :submitters:\n  - :name: 'Jane O''Doe'\n    :sid: '007'\n    "
        ":email: jane@example.org\n"
        "  - :name: \"Ren\\xE9\"\n    :sid: \n    :email: rene@example.org\n"
        "  :created_at: 2027-03-01 12:30:05.123000000 Z\n  :results:\n    output: 'text\n\n'\n"
        "  :history:\n  - :submitters:\n    - :name: Not her\n"
        "submission_2:\n  :submitters:\n  - :name: No Files\n    :email: none@example.org\n";
    const Opened opened({{"assignment_9_export/submission_1/kernel.cl", "team"},
                         {"assignment_9_export/submission_3/kernel.cl", "unknown"},
                         {"assignment_9_export/submission_metadata.yml", metadata}});
    CHECK(opened.download.layout == "Gradescope");
    const Handin& team = opened["jane@example.org"];
    REQUIRE(team.people.size() == 2);
    CHECK(team.people[0].name == "Jane O'Doe");
    CHECK(team.people[0].id == "007");
    CHECK(team.people[1].name == "René");
    CHECK(team.time == timeIn("2027-03-01T12:30:05"));
    CHECK(opened.pick("none@example.org").state == State::Nothing);
    CHECK(opened["submission_3"].notes.size() == 1);
}

TEST_CASE("download: Blackboard") {
    const Opened opened({{"Lab_1_j_doe_attempt_2027-03-01-10-00-00_kernel.cl", "old"},
                         {"Lab_1_j_doe_attempt_2027-03-01-10-00-00_host.cpp", "old"},
                         {"Lab_1_j_doe_attempt_2027-03-02-09-00-00_kernel.cl", "new"},
                         {"Lab_1_j_doe_attempt_2027-03-02-09-00-00.txt",
                          "Name: Jane Doe (j_doe)\r\nAssignment: Lab 1\r\n"},
                         {"Lab_1_bob_attempt_2027-03-01-11-00-00.txt", ""}});
    CHECK(opened.download.layout == "Blackboard");
    CHECK(opened.pick("j_doe").files == std::map<std::string, std::string>{{"kernel.cl", "new"}});
    CHECK(opened["j_doe"].people[0].name == "Jane Doe");
    CHECK(opened["j_doe"].time == timeIn("2027-03-02 09:00"));
    CHECK(opened.pick("bob").state == State::Nothing);
}

TEST_CASE("download: folders, with their mess") {
    const Opened opened({{"ann/work/kernel.cl", "hers"},
                         {"ann/work/build/kernel.cl", "built"},
                         {"ann/__MACOSX/._kernel.cl", "fork"},
                         {"ann/work/exercise.toml", "points = 100"},
                         {"ann/work/backup/kernel.cl", "hers"},
                         {"bob.zip", zip({{"exercises/unit/copy/kernel.cl", "this"},
                                          {"exercises/unit/second/kernel.cl", "that"}})},
                         {"cy/v1/kernel.cl", "one"},
                         {"cy/v2/kernel.cl", "two"},
                         {"di/second/kernel.cl", "another exercise's"},
                         {"a b/kernel.cl", "space"},
                         {"a_b/kernel.cl", "underscore"},
                         {"kernel.cl", "nobody's"}});
    CHECK(opened.download.handins.size() == 6);
    CHECK(opened.download.unclaimed == Words{"kernel.cl"});
    CHECK(opened.pick("ann").files == std::map<std::string, std::string>{{"kernel.cl", "hers"}});
    CHECK(opened.kernelOf("bob") == "this");
    CHECK(opened.pick("cy").state == State::Unclear);
    CHECK_CONTAINS(opened.pick("cy").problems.at(0), "v2/kernel.cl");
    CHECK(opened.pick("di").state == State::Missing);

    // With two exercises, a bare kernel.cl could be either's.
    CHECK(pickFiles(opened["ann"], opened.course, opened.course.exercises)[1].state ==
          State::Unclear);
    CHECK(pickFiles(opened["bob"], opened.course, opened.course.exercises)[1].files["kernel.cl"] ==
          "that\n");
}

TEST_CASE("download: one submission") {
    const std::string path =
        GENERATE("kernel.cl", "copy/kernel.cl", "exercises/unit/copy/kernel.cl");
    const Opened opened({{path, "mine"}, {"README.md", ""}});
    CHECK(opened.download.layout == "one submission");
    CHECK(opened.kernelOf("download") == "mine");
}

TEST_CASE("download: a bad archive is refused, for its student alone") {
    std::string nested = zip({{"kernel.cl", "deep"}});
    for (int level = 0; level < 3; ++level) {
        nested = zip({{"inner.zip", nested}});
    }
    Entries many(5001);
    for (std::size_t i = 0; i < many.size(); ++i) {
        many[i].path = std::to_string(i);
    }
    const detail::ScratchFolder linked;
    fs::create_symlink("elsewhere", linked.path() / "kernel.cl");
    REQUIRE(detail::run(
                {.arguments = {"tar", "cf", "linked.tar", "kernel.cl"}, .folder = linked.path()})
                .succeeded());

    const Opened opened(
        {{"fine.zip", zip({{"kernel.cl", "fine"}})},
         {"dots.zip", zip({{"kernel.cl", ""}, {"a/../../outside", ""}})},
         {"root.tar", archiveOf({{"/outside/kernel.cl", ""}}, ArchiveFormat::Tar)},
         {"link.tar", detail::readFile(linked.path() / "linked.tar")},
         {"large.zip", zip({{"kernel.cl", ""}, {"data", std::string(65 << 20, '\0')}})},
         {"long.zip", zip({{"kernel.cl", std::string(2 << 20, ' ')}})},
         {"many.zip", zip(many)},
         {"nested.zip", nested},
         {"damaged.zip", "PK\3\4 and no more"}});
    CHECK(opened.kernelOf("fine") == "fine");
    for (const auto& [key, reason] : {std::pair{"dots", "leaves the archive"},
                                      {"root", "leaves the archive"},
                                      {"link", "is a link"},
                                      {"large", "64 MiB"},
                                      {"long", "1 MiB"},
                                      {"many", "5000 files"},
                                      {"nested", "nested"},
                                      {"damaged", "damaged"}}) {
        CHECK(opened.pick(key).state == State::Unclear);
        CHECK_CONTAINS(opened.pick(key).problems.at(0), reason);
    }
}

TEST_CASE("download: any name gives a safe folder, and any metadata parses") {
    std::mt19937 random(7);
    const Words pieces{"/",
                       "..",
                       ".",
                       "-",
                       "_",
                       " ",
                       "(",
                       ")",
                       "1",
                       "é",
                       "\xFF",
                       "\n",
                       "'",
                       "\"",
                       "\\",
                       "\\x",
                       "$",
                       "a",
                       "submission_1:\n",
                       "  :submitters:\n",
                       "  - :name: "};
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (auto length = random() % 12; length > 0; --length) {
            text += pieces[random() % pieces.size()];
        }
        const std::string folder = folderNameOf(text);
        INFO(text);
        CHECK(folder.find_first_of("/ \n'\"\\$") == std::string::npos);
        CHECK(std::string(".-").find(folder.at(0)) == std::string::npos);
        CHECK(plainFileName(text).size() <= text.size());
        CHECK(readGradescopeMetadata(text).size() <= 12);
    }
    for (const char* name :
         {"Kernel.CL", "kernel-12.cl", "kernel (1).cl", "kernel(2).cl", "kernel.cl.txt"}) {
        CHECK(plainFileName(name) == "kernel.cl");
    }
    CHECK(plainFileName("kernel2.cl") == "kernel2.cl");
}
