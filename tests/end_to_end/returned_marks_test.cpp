// From a platform's download to what goes back to it, with a late policy and points by hand.
#include "classroom/archive_reader.h"
#include "support/browser.h"
#include "support/class_lab.h"

#include <nlohmann/json.hpp>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using Unpacked = std::map<std::string, std::string>;

Unpacked unpacked(const fs::path& archive) {
    Unpacked files;
    ArchiveBudget budget{1 << 30, 1000};
    readArchive(archive, budget,
                [&](const ArchivedFile& file) { files[file.path] = file.read(1 << 30); });
    return files;
}

Words namesIn(const Unpacked& files) {
    Words names;
    for (const auto& [name, bytes] : files) {
        names.push_back(name);
    }
    return names;
}

void addToCourse(const ClassLab& lab, const std::string& text) {
    lab.write("../../course.toml", lab.read("../../course.toml") + text);
}

void addRows(const ClassLab& lab, const std::string& table, const std::string& rows) {
    writeFile(lab.out() / table, lab.output(table) + rows);
}

} // namespace

TEST_CASE("returns: a Moodle class with a late policy and a report") {
    const ClassLab lab;
    addToCourse(lab,
                "by-hand = [{ name = \"report\", points = 6 }]\n[late]\npercent-per-day = 10\n");
    lab.put(
        "sheet.csv",
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Feedback comments\n"
        "Participant 5,Zoë Lee,,100,\"Wednesday, 3 March 2027, 1:00 AM\",\n"
        "Participant 6,Bob Ray,,100,-,Well done\nParticipant 7,Cy Ng,,100,-,\n"
        "Participant 8,Di Oz,,100,-,\n");
    lab.hand("Zoë Lee_5_assignsubmission_file/kernel.cl", lab.right);
    lab.hand("Cy Ng_7_assignsubmission_file/report.pdf", "");
    lab.put("graded/teams.csv", "5,6\n");
    const Reply first =
        lab.grade({"--gradebook", lab.scratch() / "sheet.csv", "--due", "2027-03-01 23:59"});
    CHECK(first.status == 3);
    CHECK_CONTAINS(lab.graded("Bob Ray", "notes"), "no points yet for report");
    CHECK_FALSE(fs::exists(lab.out() / "returns"));

    addRows(lab, "points.csv", "5,copy,5,,Clear <b>plots\n6,copy,,-2,Missed the lab\n");
    CHECK(lab.grade().number("judged") == 0);
    const Csv sheet(lab.output("gradebook.csv"), "gradebook.csv");
    CHECK(sheet.cell(1, 2) + " " + sheet.cell(2, 2) == "70.00 50.00");
    CHECK_CONTAINS(sheet.cell(1, 5), "(Clear &lt;b&gt;plots). Before the late penalty: 9 / 10");
    CHECK(sheet.cell(2, 5) + sheet.cell(3, 5) + sheet.cell(4, 5) == "Well done");
    const Reply json = parsed(lab.output("feedback/Bob_Ray_6/copy.json"));
    CHECK(json["score"] + "/" + json["maxScore"] == "5/10");
    CHECK(json.each("breakdown", "score") == Words{"4", "5", "-2", "-2"});

    const Unpacked files = unpacked(lab.out() / "returns/copy-moodle.zip");
    const Words names{"Bob Ray_6_assignsubmission_file_/feedback-copy.html",
                      "Zoë Lee_5_assignsubmission_file_/feedback-copy.html"};
    REQUIRE(namesIn(files) == names);
    CHECK(contains(files.at(names[0]), "Missed the lab"));
    CHECK(contains(files.at(names[1]), "<span>7 / 10</span>"));
    for (const std::string& secret : {std::string("Missed the lab"), std::string("<b>plots"),
                                      parsed(lab.output("state/seed.json"))["seed"]}) {
        CHECK_FALSE(contains(files.at(names[1]), secret));
    }

    lab.edit("../../course.toml", "= 10", "= 25");
    addRows(lab, "extensions.csv", "Bob Ray,copy,1 day,,In hospital\n");
    CHECK(lab.grade().number("judged") == 0);
    CHECK(lab.graded("Zoë Lee", "total") == "6.5");
    CHECK_FALSE(contains(everyFileIn(lab.out() / "feedback"), "hospital"));
    const std::string bytes = lab.output("returns/copy-moodle.zip");
    lab.grade();
    CHECK((lab.output("returns/copy-moodle.zip") == bytes));
}

TEST_CASE("returns: a Moodle group gets one page, with nothing that is one member's") {
    const ClassLab lab;
    lab.put("sheet.csv", "Identifier,Full name,Group,Grade,Maximum Grade\n"
                         "Participant 5,Ann Lee,Red,,10\nParticipant 6,Bob Ray,Red,,10\n"
                         "Participant 7,Cy Ng,Blue,,10\n");
    lab.hand("Red_7_assignsubmission_file/kernel.cl", lab.wrong);
    lab.put("graded/overrides.csv",
            "student,exercise,points,reason\nBob Ray,copy,3,Was ill\nCy Ng,copy,1,By mail\n");
    CHECK_CONTAINS(lab.grade({"--gradebook", lab.scratch() / "sheet.csv"}).output,
                   "yourself: Cy_Ng_7");
    const Unpacked files = unpacked(lab.out() / "returns/copy-moodle.zip");
    REQUIRE(namesIn(files) == Words{"Red_7_assignsubmission_file_/feedback-copy.html"});
    const std::string& page = files.begin()->second;
    CHECK(contains(page, "but should be"));
    for (const char* personal : {"Was ill", "By mail", "3 / 4", "Bob"}) {
        CHECK_FALSE(contains(page, personal));
    }
}

TEST_CASE("returns: Canvas gets its own names back, and no hidden case") {
    const ClassLab lab;
    addToCourse(lab, "[late]\npercent-per-day = 25\n");
    writeFile(lab.solution() / "private.toml", "format = 1\ncases = [\"4321\"]\n");
    lab.put("book.csv",
            "Student,ID,copy (7)\nPoints Possible,,4\n\"Lee, Ann\",1,\n\"Ray, Bob\",2,\n");
    lab.hand("redteam_1_10_kernel.cl", ClassLab::kernel("out[i] = in[i % 1000];"));
    lab.hand("redteam_LATE_1_12_report.pdf", "");
    lab.hand("raybob_LATE_2_11_lab.zip", zip({{"kernel.cl", lab.right}}));
    CHECK(lab.grade({"--gradebook", lab.scratch() / "book.csv"}).status == 3);
    CHECK(lab.graded("Lee, Ann", "late").empty());
    Unpacked files = unpacked(lab.out() / "returns/copy-canvas.zip");
    REQUIRE(namesIn(files) == Words{"redteam_1_10_kernel.cl"});
    CHECK_CONTAINS(files.begin()->second, "This is not your final mark");
    CHECK_FALSE(contains(files.begin()->second, "4321"));

    addRows(lab, "extensions.csv", "2,copy,,2 days late,\n");
    addRows(lab, "points.csv", "1,copy,1,Was ill\n");
    CHECK(lab.grade({"--visibility", "visible"}).status == 0);
    CHECK_CONTAINS(lab.output("gradebook.csv"), "1,1.00\n\"Ray, Bob\",2,2.00");
    CHECK(lab.graded("Ray, Bob", "late") == "2 days");
    files = unpacked(lab.out() / "returns/copy-canvas.zip");
    CHECK_FALSE(contains(files.at("redteam_1_10_kernel.cl"), "Was ill")); // A group will read it.
    lab.put("lab.zip", files.at("raybob_LATE_2_11_lab.zip"));
    CHECK(contains(unpacked(lab.scratch() / "lab.zip").at("feedback-copy.html"),
                   "Before the late penalty"));

    CHECK(lab.gradeWith({"--exercise", "copy", "--out", "graded", "--remove"}).status == 2);
    fs::remove(lab.out() / "extensions.csv"); // It names a student who would no longer be known.
    CHECK(lab.gradeWith({"--exercise", "copy", "--out", "graded", "--remove"}).status == 0);
    CHECK_FALSE(fs::exists(lab.out() / "returns"));
}

TEST_CASE("grade: a hosted autograder leaves lateness and points by hand to its platform") {
    const ClassLab lab;
    addToCourse(lab, "by-hand = [{ name = \"report\", points = 6 }]\n[late]\ncutoff-days = 0\n");
    lab.hand("kernel.cl", lab.right);
    const fs::path scores = lab.scratch() / "scores";
    CHECK(lab.grade({"--platform", "autolab", "--platform-out", scores}).status == 0);
    CHECK_CONTAINS(readFile(scores), R"({"scores":{"copy":4.0}})");
}

TEST_CASE("term: a record of format 1 gives the same marks") {
    const ClassLab lab;
    lab.hand("ann_LATE_1_10_report.pdf", "");
    lab.put("graded/overrides.csv", "student,exercise,points,reason\nann,copy,3,By mail\n");
    lab.grade();
    const std::string grades = lab.output("grades.csv");
    auto term = nlohmann::json::parse(lab.output("state/term.json"));
    term["format"] = 1;
    term.erase("commentsWritten");
    for (const char* key : {"byHand", "late", "earlierTime", "returnName"}) {
        term["exercises"][0].erase(key);
        term["exercises"][0]["attempts"][0].erase(key);
    }
    lab.put("graded/state/term.json", term.dump());
    CHECK(lab.gradeWith({"--exercise", "copy", "--out", "graded"}).status == 0);
    CHECK(lab.output("grades.csv") == grades);
}

TEST_CASE("report: the class table has every student, and sorts", "[needs-chromium]") {
    const ClassLab lab;
    lab.put("book.csv", "Student,ID,copy (7)\nPoints Possible,,4\nAnn,1,\nBob,2,\n<i>Cy,3,\nDi,4,\n"
                        "Eve,5,\n");
    lab.hand("di_LATE_4_10_report.pdf", "");
    lab.put("graded/overrides.csv", "student,exercise,points\n1,copy,10/4\n2,copy,2\n");
    CHECK(lab.grade({"--gradebook", lab.scratch() / "book.csv"})["unmatched/1"] ==
          "copy: 2 students have no submission, and keep their cells");
    const auto read = driveBrowser(lab.out(), {{"open", "report.html", "400"},
                                               {"press", "Total"},
                                               {"text", "up", ".class tbody th"},
                                               {"press", "Total"},
                                               {"text", "first", ".class tbody tr:first-child"},
                                               {"text", "links", ".class a"}});
    CHECK(read.at("up") == "<i>Cy\nEve\nDi\nBob\nAnn");
    CHECK(read.at("first") == "Ann|10|10|0|");
    CHECK(read.at("links") == "Ann\nBob\nDi");
    CHECK(contains(lab.output("report.html"), "href=\"feedback/di_4/feedback.html\""));
    for (const char* name : {"Ann", "Eve", "di_4"}) {
        CHECK_FALSE(contains(lab.output("report-anonymous.html"), name));
    }
}
