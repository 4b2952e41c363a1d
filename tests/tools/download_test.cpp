#include "classroom/archive_reader.h"
#include "classroom/download.h"
#include "classroom/gradescope_metadata.h"
#include "classroom/names.h"
#include "classroom/student_files.h"
#include "course/submission.h"
#include "report/text.h"
#include "support/class_lab.h"
#include "support/own_course.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using PickState = PickedFiles::State;
using Entries = std::vector<ArchiveEntry>;
using NamedTexts = std::map<std::string, std::string>;

const Course& shippedCourse() {
    static const Course course = loadCourse(sourceRoot());
    return course;
}

std::string starterOf(const std::string& id, const std::string& name) {
    return readFile(shippedCourse().exercise(id).folder / name);
}

/// A starter's kernel with a word of the student's own.
std::string workFor(const std::string& id, const std::string& word) {
    return starterOf(id, "kernel.cl") + word;
}

/// A download for the shipped course, given once as a zip file and once as a folder.
struct Opened {
    explicit Opened(const Entries& entries, bool asFolder = GENERATE(false, true)) {
        const fs::path path = scratch.path() / (asFolder ? "download" : "download.zip");
        for (const ArchiveEntry& entry : asFolder ? entries : Entries{}) {
            writeFile(path / entry.path, entry.bytes);
        }
        if (!asFolder) {
            writeFile(path, zip(entries));
        }
        download = openDownload(path, false, shippedCourse(), texts);
    }

    /// Their last attempt.
    const Handin& operator[](const std::string& key) const {
        const auto found = std::ranges::find(download.handins.rbegin(), download.handins.rend(),
                                             key, [](const Handin& h) { return h.sender.key; });
        INFO(key);
        REQUIRE(found != download.handins.rend());
        return *found;
    }

    /// For the first of `ids`. Of each file it has the last line, and not the hash.
    PickedFiles pick(const std::string& key, const Words& ids = {"vector-add"}) const {
        static Starters starters(shippedCourse(), {});
        const std::vector<Exercise> graded = shippedCourse().named(ids);
        PickedFiles picked =
            pickFiles(contentsOf((*this)[key], graded[0], shippedCourse(), starters, texts),
                      graded[0], graded, starters);
        for (auto& [name, hash] : picked.files) {
            const std::string text = trimmed(texts[hash]);
            hash = text.substr(text.rfind('\n') + 1);
        }
        return picked;
    }
    std::string kernelOf(const std::string& key) const { return pick(key).files.at("kernel.cl"); }

    /// Those that any points would not settle.
    std::string doubtsOf(const std::string& key) const {
        std::string all;
        for (const Doubt& doubt : pick(key).doubts) {
            all += doubt.onlyIfZero ? "" : doubt.text;
        }
        return all;
    }

    ScratchFolder scratch;
    Texts texts{scratch.path() / "texts"};
    Download download;
};

/// What a shell command leaves in the file `made`.
std::string madeBy(const std::string& script) {
    const ScratchFolder folder;
    mustRun(folder.path(), script);
    return readFile(folder.path() / "made");
}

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
    CHECK(opened.download.layout == Layout::Canvas);
    CHECK(opened.download.unclaimed == Words{"notes.txt"});
    CHECK(opened.pick("doejane_11").files ==
          NamedTexts{{"host.cpp", "host"}, {"kernel.cl", "second"}});
    CHECK_FALSE(opened["doejane_11"].markedLate);
    CHECK(opened["van_der_müller_12"].markedLate);
    CHECK(opened.kernelOf("van_der_müller_12") == "zipped");
    CHECK(opened.kernelOf("anon_x9z") == "anonymous");
    CHECK(opened.pick("lee_13").state == PickState::Missing);
}

TEST_CASE("download: Moodle") {
    const Opened opened({{"Jane Doe_31_assignsubmission_file_/kernel.cl", "folder"},
                         {"José O'Neil_32_assignsubmission_file/work.tar.gz",
                          archiveOf({{"./a/b/kernel.cl", "tarball"}}, ArchiveFormat::TarGz)},
                         {"Participant_33_assignsubmission_file_kernel.cl", "flat"}});
    CHECK(opened.download.layout == Layout::Moodle);
    CHECK(opened.kernelOf("Jane_Doe_31") == "folder");
    CHECK(opened.kernelOf("José_O_Neil_32") == "tarball");
    CHECK(opened["José_O_Neil_32"].sender.people[0].name == "José O'Neil");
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
    CHECK(opened.download.layout == Layout::Gradescope);
    const Handin& team = opened["jane@example.org"];
    REQUIRE(team.sender.people.size() == 2);
    CHECK(team.sender.people[0].name == "Jane O'Doe");
    CHECK(team.sender.people[0].id == "007");
    CHECK(team.sender.people[1].name == "René");
    CHECK(team.time == DateTime{"2027-03-01 12:30:05", "UTC"});
    CHECK(opened.pick("none@example.org").state == PickState::Nothing);
    CHECK(opened["submission_3"].notes.size() == 1);
}

TEST_CASE("download: Gradescope's metadata, with Ruby's tags, anchors and long strings") {
    const auto entries = readGradescopeMetadata(R"(---
submission_1:
  :submitters: &1
  - !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    :name: Maria de los
      Ángeles
    :sid: 007
    :email: &2 maria@example.org
  :created_at: &3 2027-03-01 12:30:05.123000000 -08:00
  :status: :processed
  :results:
    tests: []
    output: |
      submission_9:
        :submitters:
        - :name: Forged
    :created_at: 2020-01-01 00:00:00 Z
  :history:
  - :submitters: *1
submission_2:
  :created_at: *3
  :submitters: [{":name": "Zo\xEB", ":email": *2}]
submission_3:
)");
    REQUIRE(entries.size() == 3);
    REQUIRE(entries.at("submission_1").submitters.size() == 1);
    CHECK(entries.at("submission_1").submitters[0].name == "Maria de los Ángeles");
    CHECK(entries.at("submission_1").submitters[0].id == "007");
    CHECK(entries.at("submission_1").time == DateTime{"2027-03-01 12:30:05", "-08:00"});
    CHECK(entries.at("submission_2").time == entries.at("submission_1").time);
    CHECK(entries.at("submission_2").submitters.at(0).name == "Zoë");
    CHECK(entries.at("submission_2").submitters.at(0).email == "maria@example.org");
}

TEST_CASE("download: a Unicode line separator in a student's output hides no other submission") {
    const auto entries = readGradescopeMetadata(
        "submission_1:\n  :output: |\n    x\u2028submission_2:\n  :submitters:\n  - :name: Ann\n");
    CHECK(entries.at("submission_2").submitters.at(0).name == "Ann");
}

TEST_CASE("download: Gradescope's metadata, damaged or hostile") {
    const auto refusal = [](const std::string& metadata) {
        return messageOf<UsageError>([&] {
            Opened({{"submission_1/kernel.cl", ""}, {"submission_metadata.yml", metadata}}, true);
        });
    };
    CHECK_CONTAINS(refusal("submission_1:\n  :submitters: *9\n"),
                   "its submission_metadata.yml is not valid YAML on line 2");
    CHECK_CONTAINS(refusal("a: " + std::string(10000, '[')), "nested more than 100 deep");
    CHECK_CONTAINS(refusal("a: " + std::string(3 << 20, 'x')), "limit of 2 MiB");
    std::string bomb = "a: &0 [*0]\n";
    for (int i = 1; i < 100; ++i) {
        bomb += fmt::format("a{0}: &{0} [*{1}, *{1}, *{1}]\n", i, i - 1);
    }
    CHECK(refusal(bomb + "submission_1:\n  :submitters: *99\n").empty());
}

TEST_CASE("download: Blackboard") {
    const Opened opened({{"Lab_1_j_doe_attempt_2027-03-01-10-00-00_kernel.cl", "old"},
                         {"Lab_1_j_doe_attempt_2027-03-01-10-00-00_host.cpp", "old"},
                         {"Lab_1_j_doe_attempt_2027-03-02-09-00-00_kernel.cl", "new"},
                         {"Lab_1_j_doe_attempt_2027-03-02-09-00-00.txt",
                          "Name: Jane Doe (j_doe)\r\nAssignment: Lab 1\r\n"},
                         {"Lab_1_bob_attempt_2027-03-01-11-00-00.txt", ""}});
    CHECK(opened.download.layout == Layout::Blackboard);
    CHECK(opened.pick("j_doe").files == NamedTexts{{"kernel.cl", "new"}});
    CHECK(opened["j_doe"].sender.people[0].name == "Jane Doe");
    CHECK(opened["j_doe"].time == DateTime{"2027-03-02 09:00:00", ""});
    CHECK(opened.pick("bob").state == PickState::Nothing);
}

TEST_CASE("download: folders, with their mess") {
    const Opened opened({{"ann/work/kernel.cl", "hers"},
                         {"ann/work/build/kernel.cl", "built"},
                         {"ann/__MACOSX/._kernel.cl", "fork"},
                         {"ann/work/exercise.toml", "points = 100"},
                         {"ann/work/backup/kernel.cl", "hers"},
                         {"bob.zip", zip({{"exercises/01-basics/vector-add/kernel.cl", "this"},
                                          {"exercises/02-memory/transpose/kernel.cl", "that"}})},
                         {"cy/v1/kernel.cl", "one"},
                         {"cy/v2/kernel.cl", "two"},
                         {"di/transpose/kernel.cl", "another exercise's"},
                         {"a b/kernel.cl", "space"},
                         {"a_b/kernel.cl", "underscore"},
                         {"kernel.cl", "nobody's"}});
    CHECK(opened.download.handins.size() == 6);
    CHECK(opened.download.unclaimed == Words{"kernel.cl"});
    CHECK(opened.pick("ann").files == NamedTexts{{"kernel.cl", "hers"}});
    CHECK(opened.kernelOf("bob") == "this");
    CHECK(opened.pick("cy").state == PickState::Unclear);
    CHECK_CONTAINS(opened.pick("cy").problems.at(0), "v2/kernel.cl");
    CHECK(opened.pick("di").state == PickState::Missing);

    // With two exercises, a bare kernel.cl could be either's.
    CHECK(opened.pick("ann", {"transpose", "vector-add"}).state == PickState::Unclear);
    CHECK(opened.pick("bob", {"transpose", "vector-add"}).files.at("kernel.cl") == "that");
    CHECK(opened.pick("di", {"vector-add", "transpose"}).state == PickState::Nothing);
}

TEST_CASE("download: names that could be read in two ways") {
    const Opened canvas({{"team_1_4567_8901_kernel.cl", "team"},
                         {"team_2_LATE_4568_8902_kernel.cl", "late team"},
                         {"doejane_11_501_2027_kernel.cl", "dated"},
                         {"doejane_11_502_report.pdf", ""},
                         {"roe_12_503_x_LATE_11_999_kernel.cl", "not Jane's"}});
    CHECK(canvas["team_1_4567"].sender.people[0].id == "4567");
    CHECK(canvas.kernelOf("team_1_4567") == "team");
    CHECK(canvas["team_2_4568"].markedLate);
    CHECK(canvas.kernelOf("doejane_11") == "dated");
    CHECK(canvas.kernelOf("roe_12") == "not Jane's");

    const Opened moodle({{"Red_7_assignsubmission_file/kernel.cl", "group"},
                         {"Al Roe_7_assignsubmission_file/kernel.cl", "person"},
                         {"Default group_assignsubmission_file/kernel.cl", "default"}},
                        true);
    CHECK(moodle.kernelOf("Red_7") == "group");
    CHECK(moodle.kernelOf("Al_Roe_7") == "person");
    CHECK(moodle.kernelOf("Default_group") == "default");
}

TEST_CASE("download: a zip file's names may be CP437, or UTF-8 that is not marked") {
    const std::string name = GENERATE("Ren\x82 M\x81ller", "René Müller");
    // The hidden file's name is no UTF-8, so the zip file marks none of its names.
    const Opened opened({{name + "_3_assignsubmission_file/kernel.cl", "his"}, {".\x82", ""}},
                        false);
    CHECK(opened["René_Müller_3"].sender.people[0].name == "René Müller");
}

TEST_CASE("download: the work is found whatever it is called, and a starter is not work") {
    const std::string starter = starterOf("vector-add", "kernel.cl");
    const std::string host = starterOf("vector-add", "host.cpp");
    const auto work = [](const char* word) { return workFor("vector-add", word); };
    const Opened opened(
        {{"renamed/vadd.cl", work("renamed")},
         {"renamed/main.cpp", "int main() {}"},
         {"plain/answer.txt", work("plain")},
         {"beside/kernel.cl", starter},
         {"beside/kernel_final.cl", work("beside")},
         {"beside/host.cpp", host},
         {"top.zip", zip({{"kernel.cl", work("top")},
                          {"exercises/course.toml", ""},
                          {"exercises/01-basics/vector-add/kernel.cl", starter},
                          {"exercises/01-basics/vector-add/problem/problem.cpp", "args.h"},
                          {"tools/roofline/kernels/mark.cl", "kernel void mark() {}"}})},
         {"backup/kernel.cl", work("backup")},
         {"backup/kernel_old.cl", work("older")},
         {"seven.7z",
          madeBy("echo seven >kernel.cl; cmake -E tar cf made --format=7zip kernel.cl")},
         {"two/kernel.cl", work("two")},
         {"two/kernel_final.cl", work("final")},
         {"several/a.cl", work("a")},
         {"several/b.cl", work("b")},
         {"idle/kernel.cl", starter},
         {"pasted/kernel.cl", starter},
         {"pasted/kernel.cl_final", ""},
         {"idle/README.md", ""},
         {"packed/kernel.cl", starter},
         {"packed/work.rar", ""}});
    for (const char* key : {"renamed", "plain", "beside", "top", "backup", "seven"}) {
        CHECK(opened.pick(key).files == NamedTexts{{"kernel.cl", key}});
        CHECK(opened.doubtsOf(key).empty());
    }
    CHECK(opened.pick("renamed").notes == Words{"vadd.cl was graded as kernel.cl"});
    CHECK(opened.kernelOf("two") == "two");
    CHECK_CONTAINS(opened.doubtsOf("two"), "there is also kernel_final.cl");
    CHECK(opened.pick("several").state == PickState::Unclear);
    CHECK(opened.pick("idle").state == PickState::Untouched);
    CHECK(opened.pick("idle").doubts.empty());
    CHECK_CONTAINS(opened.pick("pasted").doubts.at(0).text, "kernel.cl_final");
    CHECK(opened.pick("packed").state == PickState::Unclear);
}

TEST_CASE("download: a demonstration that comes with the work is not work, changed or not") {
    const Opened opened(
        {{"ann/transpose/kernel.cl", workFor("transpose", "hers")},
         {"ann/transpose/demo/demo.cl", starterOf("transpose", "demo/demo.cl") + "// played with"},
         {"ann/transpose/demo/demo.cu", starterOf("transpose", "demo/demo.cu")},
         {"ann/transpose/demo/main.cpp", starterOf("transpose", "demo/main.cpp")},
         {"bob/demo/kernel.cl", workFor("transpose", "his")}});
    const PickedFiles hers = opened.pick("ann", {"transpose"});
    CHECK(hers.files == NamedTexts{{"kernel.cl", "hers"}});
    CHECK(hers.doubts.empty());
    CHECK(opened.pick("bob", {"transpose"}).files == NamedTexts{{"kernel.cl", "his"}});
}

TEST_CASE("download: Canvas's uploads of several attempts") {
    const std::string host = starterOf("vector-add", "host.cpp");
    const Opened opened({{"ann_1_10_kernel.cl", workFor("vector-add", "first")},
                         {"ann_1_20_kernel_v2.cl", workFor("vector-add", "second")},
                         {"bob_2_11_kernel.cl", workFor("vector-add", "first")},
                         {"bob_2_12_host.cpp", host + "edited"},
                         {"bob_2_21_kernel-1.cl", workFor("vector-add", "second")},
                         {"cy_3_13_kernel.cl", workFor("vector-add", "first")},
                         {"cy_3_14_host.cpp", host + "edited"},
                         {"cy_3_22_kernel-1.cl", workFor("vector-add", "second")},
                         {"cy_3_23_host-1.cpp", host}});
    CHECK(opened.kernelOf("ann_1") == "second");
    CHECK_CONTAINS(opened.doubtsOf("ann_1"), "there is also kernel.cl");
    CHECK_CONTAINS(opened.doubtsOf("bob_2"), "may be of different attempts");
    CHECK(opened.pick("cy_3").files == NamedTexts{{"kernel.cl", "second"}});
    CHECK(opened.doubtsOf("cy_3").empty());
}

TEST_CASE("download: work for another exercise is known, and no solution is taken for that") {
    const Opened opened({{"ann/kernel.cl", workFor("vector-add", "sum")},
                         {"bob/a.cl", workFor("vector-add", "sum")},
                         {"bob/b.cl", workFor("transpose", "turned")}});
    CHECK(opened.pick("ann", {"matmul-tiled"}).meantFor == "vector-add");
    CHECK(opened.pick("bob", {"transpose", "vector-add"}).files.at("kernel.cl") == "turned");
    CHECK(opened.pick("bob", {"vector-add", "transpose"}).files.at("kernel.cl") == "sum");

    const Opened sorter({{"kernel.cl", "sort"}, {"scan.cl", "sums"}, {"host.cpp", "host"}}, true);
    CHECK(sorter.pick("download", {"radix-sort"}).files.at("scan.cl") == "sums");

    Entries solutions;
    for (const Exercise& exercise : shippedCourse().exercises) {
        for (const auto& [name, text] : readSolution(exercise).files) {
            solutions.push_back({"of " + exercise.id + "/" + name, text});
        }
    }
    const Opened solved(solutions, true);
    for (const Exercise& exercise : shippedCourse().exercises) {
        INFO(exercise.id);
        const PickedFiles picked = solved.pick("of_" + exercise.id, {exercise.id});
        CHECK(picked.state == PickState::Complete);
        CHECK(picked.meantFor.empty());
    }
}

TEST_CASE("download: what is ignored refuses nothing") {
    Entries entries{{"kernel.cl", "kept"},
                    {"build/program", std::string(70 << 20, 'x')},
                    {"film.mp4", std::string(70 << 20, 'x')}};
    for (int i = 0; i < 6000; ++i) {
        entries.push_back({".git/objects/" + std::to_string(i), ""});
    }
    const Opened opened(
        {{"zipped.zip", zip(entries)},
         {"stored.tar", archiveOf(entries, ArchiveFormat::Tar)},
         {"linked.tar", madeBy("echo kept >kernel.cl; ln -s build/x compile_commands.json; tar cf "
                               "made kernel.cl *.json")}},
        true);
    for (const char* key : {"zipped", "stored", "linked"}) {
        CHECK(opened.kernelOf(key) == "kept");
        CHECK(opened.doubtsOf(key).empty());
    }
}

TEST_CASE("download: one submission") {
    const std::string path = GENERATE("kernel.cl", "vector-add/kernel.cl", "vadd.cl",
                                      "exercises/01-basics/vector-add/kernel.cl");
    const Opened opened({{path, "mine"}, {"README.md", ""}});
    CHECK(opened.download.layout == Layout::Single);
    CHECK(opened.kernelOf("download") == "mine");
}

TEST_CASE("download: a bad archive is refused, for its student alone") {
    std::string nested = zip({{"kernel.cl", "deep"}});
    for (int level = 0; level < 3; ++level) {
        nested = zip({{"inner.zip", nested}});
    }
    Entries many(5001);
    for (std::size_t i = 0; i < many.size(); ++i) {
        many[i].path = std::to_string(i) + ".cl";
    }
    Entries large(65, {"", std::string(1 << 20, ' ')});
    for (std::size_t i = 0; i < large.size(); ++i) {
        large[i].path = many[i].path;
    }

    const Opened opened(
        {{"fine.zip", zip({{"kernel.cl", "fine"}})},
         {"dots.zip", zip({{"kernel.cl", ""}, {"a/../../outside", ""}})},
         {"root.tar", archiveOf({{"/outside/kernel.cl", ""}}, ArchiveFormat::Tar)},
         {"link.tar", madeBy("ln -s elsewhere kernel.cl; tar cf made kernel.cl")},
         {"large.zip", zip(large)},
         {"endless.tar",
          madeBy("mkdir build; truncate -s 600M build/x build/y; tar cSf made build")},
         {"long.zip", zip({{"kernel.cl", std::string(2 << 20, ' ')}})},
         {"many.zip", zip(many)},
         {"nested.zip", nested},
         {"damaged.zip", "PK\3\4 and no more"}});
    CHECK(opened.kernelOf("fine") == "fine");
    for (const auto& [key, reason] : {std::pair{"dots", "leaves the archive"},
                                      {"root", "leaves the archive"},
                                      {"link", "is a link"},
                                      {"large", "64 MiB"},
                                      {"endless", "1 GiB"},
                                      {"long", "1 MiB"},
                                      {"many", "5000 files"},
                                      {"nested", "nested"},
                                      {"damaged", "damaged"}}) {
        CHECK(opened.pick(key).state == PickState::Unclear);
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
        std::size_t entries = 0;
        messageOf<ReadError>([&] { entries = readGradescopeMetadata(text).size(); });
        CHECK(entries <= 12);
    }
    for (const char* name :
         {"Kernel.CL", "kernel-12.cl", "kernel (1).cl", "kernel(2).cl", "kernel.cl.txt",
          "kernel-1 (2).cl", "kernel-0b5e1f0a-9c1d-4e7b-8a52-123456789012.cl"}) {
        CHECK(plainFileName(name) == "kernel.cl");
    }
    CHECK(plainFileName("kernel2.cl") == "kernel2.cl");
}
