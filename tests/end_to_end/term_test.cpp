// The output folder of `grade` as the record of a term, in which nothing is lost.
#include "support/class_lab.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// What the first release wrote for `second` and then for `copy`, with a gradebook, a team, an
/// override and `--visibility visible`.
void unpackFirstRelease(const ClassLab& lab) {
    REQUIRE(runCommand(
                {.arguments = {"tar", "xf", sourceRoot() / "tests/fixtures/graded-format-1.tar.gz",
                               "--no-same-owner"},
                 .folder = writableFolder(lab.out())})
                .succeeded());
}

} // namespace

TEST_CASE("term: the input is only read, and others' files are never touched") {
    const ClassLab lab;
    lab.put("term/submissions/copy/ann/kernel.cl", lab.right);
    lab.put("term/submissions/copy/ann/report.pdf", "hers");
    lab.put("mine/grades.csv", "my own");
    lab.put("notes/feedback/ann/notes.txt", "my own");
    fs::create_directory_symlink("term", lab.scratch() / "alias");
    fs::create_directory_symlink("../term/submissions",
                                 writableFolder(lab.scratch() / "linked") / "submissions");
    const std::string before = everyFileIn(lab.scratch());
    for (const auto& [out, cause] : {std::pair{"term", "overlaps"},
                                     {"alias", "overlaps"},
                                     {"term/submissions/copy/graded", "overlaps"},
                                     {"mine", "grades.csv"},
                                     {"notes", "feedback/ann/notes.txt"},
                                     {"linked", "submissions"},
                                     {"mine/grades.csv", "is a file"}}) {
        const Reply reply =
            lab.gradeWith({"term/submissions/copy", "--exercise", "copy", "--out", out});
        CHECK(reply.status == 2);
        CHECK_CONTAINS(reply["error"], cause);
    }
    CHECK(everyFileIn(lab.scratch()) == before);
}

TEST_CASE("term: what an instructor adds or edits in the folder is kept") {
    const ClassLab lab;
    lab.hand("ann/kernel.cl", lab.right);
    REQUIRE(lab.grade().status == 0);
    lab.put("graded/feedback/ann/notes.txt", "my own");
    lab.put("graded/feedback/bob/feedback.html", "my own");
    CHECK_CONTAINS(lab.grade()["error"], "feedback/bob/feedback.html");
    fs::remove(lab.out() / "feedback/bob/feedback.html");

    lab.put("graded/grades.csv", "edited");
    CHECK_CONTAINS(lab.grade()["error"], "changed after gpulab wrote them: grades.csv");
    CHECK(lab.output("grades.csv") == "edited");
    fs::remove(lab.out() / "grades.csv");
    CHECK(lab.grade().number("judged") == 0);
    CHECK(lab.graded("ann", "total") == "4");

    CHECK(lab.gradeWith({"--out", "graded", "--exercise", "copy", "--remove"}).status == 0);
    CHECK(everyFileIn(lab.out() / "feedback") == "ann\nann/notes.txt\nmy ownbob\n");
    CHECK_FALSE(fs::exists(lab.out() / "results"));
    CHECK(fs::is_empty(lab.out() / "state/texts"));

    lab.put("graded/state/term.json", R"({"format": 3})");
    CHECK_CONTAINS(lab.grade()["error"], "newer gpulab");
}

TEST_CASE("term: exercises and stragglers add to the record, and the newer attempt counts") {
    const ClassLab lab;
    lab.addSecond();
    lab.put("book.csv", "Student,ID,SIS Login ID,Lab 1 (7),Second (8)\nPoints Possible,,,8,100\n"
                        "\"Lee, Ann\",1,alee,,\n\"Ray, Bob\",2,bray,,\n\"Ng, Cy\",3,cng,,\n");
    lab.put("one/leeann_1_10_kernel.cl", lab.right);
    lab.put("one/raybob_2_11_kernel.cl", lab.wrong);
    lab.put("two/bray/kernel.cl", lab.right);
    lab.put("raybob_LATE_2_30_kernel-1.cl", lab.right);
    const auto grade = [&](Words words) {
        words.insert(words.end(), {"--out", "graded"});
        const Reply reply = lab.gradeWith(words);
        INFO(reply.output);
        REQUIRE(reply.status == 0);
        return reply;
    };
    grade({"one", "--exercise", "copy", "--gradebook", "book.csv", "--column", "7"});
    fs::remove(lab.scratch() / "book.csv");
    lab.put("graded/teams.csv", "bray,cng\n"); // From the second exercise on.
    CHECK(grade({"two", "--exercise", "second"}).number("judged") == 1);
    CHECK_CONTAINS(lab.output("gradebook.csv"),
                   "alee,8.00,\n\"Ray, Bob\",2,bray,0.00,100.00\n\"Ng, Cy\",3,cng,,100.00\n");
    CHECK_CONTAINS(lab.output("feedback/raybob_2/feedback.html"), "but should be");
    CHECK(lab.graded("Ray, Bob", "max") == "8");

    CHECK(grade({"raybob_LATE_2_30_kernel-1.cl", "--exercise", "copy"})["changes/0"] ==
          "raybob_2/copy: 0 -> 4");
    CHECK(lab.graded("Ray, Bob", "late") == "copy: late");
    const std::string grades = lab.output("grades.csv") + lab.output("gradebook.csv");
    CHECK(grade({"one", "--exercise", "copy"}).number("judged") == 0);
    CHECK(lab.output("grades.csv") + lab.output("gradebook.csv") == grades);

    // A change to one exercise's rubric reaches all its marks, when that exercise is next named.
    lab.edit("exercise.toml", "points = 4", "points = 5");
    CHECK(grade({"--exercise", "second"}).number("judged") == 0);
    CHECK(lab.output("grades.csv") + lab.output("gradebook.csv") == grades);
    CHECK(grade({"--exercise", "copy"}).number("judged") == 2);
    CHECK(lab.graded("Lee, Ann", "copy") == "5");

    lab.put("copy.zip", zip({{"copy/kernel.cl", lab.right}}));
    CHECK_CONTAINS(lab.gradeWith({"copy.zip", "--exercise", "copy", "--out", "graded"})["error"],
                   "whose it is");
    CHECK(lab.graded("Ng, Cy", "copy").empty());
    grade({"copy.zip", "--exercise", "copy", "--student", "cng", "--again"});
    CHECK(lab.graded("Ng, Cy", "copy") == "5");

    CHECK(grade({"--exercise", "copy", "--student", "Ann Lee", "--remove"})["changes/0"] ==
          "leeann_1/copy: 5 -> absent");
    CHECK_FALSE(fs::exists(lab.out() / "feedback/leeann_1"));
}

TEST_CASE("term: with no order from a platform, an old download does not undo a newer one") {
    const ClassLab lab;
    const auto markAfter = [&](const char* download) {
        lab.gradeWith({"--out", "graded", "--exercise", "copy", download});
        return lab.graded("ann", "total");
    };
    lab.put("first/ann/kernel.cl", lab.wrong);
    lab.put("later/ann/kernel.cl", lab.right);
    CHECK(markAfter("first") == "0");
    CHECK(markAfter("later") == "4");
    lab.put("first/ann/notes.txt", "Seen.");
    CHECK(markAfter("first") == "4");
    lab.put("later/ann/kernel.cl", lab.wrong);
    CHECK(markAfter("later") == "0");
    lab.put("mail/ann/my lab/kernel.cl", lab.right);
    CHECK(markAfter("mail/ann") == "4");
}

TEST_CASE("term: an override is one student's, is in every file, and is for one attempt") {
    const ClassLab lab;
    lab.hand("ann/kernel.cl", lab.wrong);
    fs::create_directory(lab.in() / "bob");
    lab.put("graded/teams.csv", "ann,bob\n");
    REQUIRE(lab.grade().status == 0);
    lab.put("graded/overrides.csv", "student,exercise,points,reason\nbob,copy,3,Was ill\n");
    REQUIRE(lab.grade().status == 0);
    CHECK(lab.graded("ann", "total") == "0");
    CHECK_FALSE(contains(everyFileIn(lab.out() / "feedback/ann"), "Was ill"));
    CHECK(lab.graded("bob", "total") == "3");
    CHECK(parsed(lab.output("feedback/bob/copy.json")).number("score") == 3);
    CHECK(parsed(lab.output("results/bob/copy.json")).number("score") == 3);
    CHECK_CONTAINS(lab.output("feedback/bob/feedback.html"), "<span>3 / 4</span>");

    lab.hand("ann/kernel.cl", lab.right);
    for (int run = 0; run < 2; ++run) {
        CHECK(lab.grade().status == 3);
        CHECK_CONTAINS(lab.graded("bob", "notes"), "overrides.csv:2 sets 3 for an earlier attempt");
    }
    CHECK(lab.graded("ann", "total") == "4");
    lab.put("graded/overrides.csv", "student,exercise,points,reason\nbob,copy,3,It stands\n");
    CHECK(lab.grade().status == 0);
    CHECK(lab.graded("bob", "total") == "3");
}

TEST_CASE("term: lateness does not depend on the grader's zone, and the due date is remembered") {
    ClassLab lab;
    lab.environment["TZ"] = GENERATE("Asia/Tokyo", "America/Los_Angeles");
    const auto entry = [](const char* folder, const char* name, const char* time) {
        return std::string(folder) + ":\n  :submitters:\n  - :name: " + name +
               "\n    :email: " + name + "@example.org\n  :created_at: " + time + "\n";
    };
    lab.hand("submission_metadata.yml",
             entry("submission_1", "ann", "2027-03-01 20:58:00.5 -08:00") +
                 entry("submission_2", "bob", "2027-03-02 06:00:00.0 Z"));
    lab.hand("submission_1/report.pdf", "");
    lab.hand("submission_2/report.pdf", "");
    CHECK_CONTAINS(lab.grade({"--due", "2027-03-01 11:59 PM America/New_York"})["settings/0"],
                   "Monday 1 March 2027, 23:59:00 America/New_York");
    lab.grade();
    CHECK(lab.graded("ann", "late").empty());
    CHECK(lab.graded("bob", "late") == "1 h 1 min");
    lab.grade({"--due", "2027-03-01 23:00"}); // In the same zone.
    CHECK(lab.graded("ann", "late") == "0 h 58 min");
    CHECK(lab.grade({"--due", "2027-02-31 23:59"}).status == 2);
}

TEST_CASE("term: a folder of the first release opens whole") {
    const ClassLab lab;
    lab.addSecond();
    writeFile(lab.solution() / "private.toml", "format = 1\ncases = [\"4321\"]\n");
    unpackFirstRelease(lab);
    const std::string seed = lab.output("state/seed.json");
    std::string gradebook = lab.output("gradebook.csv");
    gradebook.replace(gradebook.find("3,A,1,0.00"), 10, "3,A,1,"); // That mark is now held.
    const std::string grades = lab.output("grades.csv");

    lab.put("straggler/raybob_2_20_kernel.cl", lab.right);
    const Reply reply = lab.gradeWith({"straggler", "--exercise", "second", "--out", "graded"});
    INFO(reply.output);
    CHECK(lab.output("state/seed.json") == seed);
    CHECK(lab.output("state/earlier/grades.csv") == grades);
    CHECK(lab.output("gradebook.csv") == gradebook);
    for (const auto& [name, mark] :
         {std::pair{"Lee, Ann", "4"}, {"Wu, Fay", "4"}, {"Ray, Bob", "0"}, {"Oz, Di", "3.5"}}) {
        CHECK(lab.graded(name, "copy") == mark);
    }
    CHECK(lab.graded("Wu, Fay", "student") == "Fay_Wu_6");
    CHECK(lab.graded("Ray, Bob", "late") == "copy: late");
    CHECK(lab.graded("Fox, Eve", "second") == "4"); // That release had dropped it from its tables.
    CHECK(lab.graded("Ng, Cy", "status") == "review"); // It had given a 0 without judging.
    CHECK_CONTAINS(lab.output("feedback/leeann_1/feedback.html"), "private");

    lab.put("again/ngcy_3_12_mine.cl", lab.right);
    lab.put("again/ozdi_4_13_work.zip", "no zip\n");
    CHECK(lab.gradeWith({"again", "--exercise", "copy", "--out", "graded"}).status == 0);
    CHECK(lab.graded("Oz, Di", "copy") == "3.5");
    CHECK_CONTAINS(lab.output("gradebook.csv"), "\"Ng, Cy\",3,A,1,8.00\n\"Oz, Di\",4,A,2,7.00\n");
}

TEST_CASE("term: where two columns could hold an earlier release's marks, neither is filled") {
    const ClassLab lab;
    lab.addSecond();
    unpackFirstRelease(lab);
    const std::string book =
        "Student,ID,Lab 0 (6),Lab 1 (7)\nPoints Possible,,8,8\nAnn,1,8,8\nBob,2,0,0\nDi,4,7,7\n";
    lab.put("graded/gradebook.csv", book);
    CHECK_CONTAINS(lab.gradeWith({"--exercise", "copy", "--out", "graded"})["unmatched/0"],
                   "copy is in no column");
    CHECK(lab.output("gradebook.csv") == book);
}

TEST_CASE("term: removing one student's work leaves every other mark") {
    const ClassLab lab;
    lab.addSecond();
    lab.put("one/submission_metadata.yml",
            "submission_1:\n  :submitters:\n  - :name: Ann\n    :email: a@example.org\n"
            "  - :name: Bob\n    :email: b@example.org\n");
    lab.put("one/submission_1/kernel.cl", lab.right);
    lab.put("two/Bob/kernel.cl", lab.right);
    lab.gradeWith({"one", "--exercise", "copy", "--out", "graded"});
    lab.put("graded/teams.csv", "Ann,Bob\n");
    lab.gradeWith({"two", "--exercise", "second", "--out", "graded"});
    CHECK(lab.gradeWith({"--exercise", "copy", "--out", "graded", "--student", "Ann", "--remove"})
              .status == 0);
    CHECK(lab.graded("Ann", "copy").empty());
    CHECK(lab.graded("Ann", "second") == "4");
    CHECK(lab.graded("Bob", "total") == "8");
}

TEST_CASE("term: a column that holds one exercise does not take another unasked") {
    const ClassLab lab;
    lab.addSecond();
    lab.hand("ann/report.pdf", "");
    lab.put("book.csv", "Student,ID,Copy (7)\nPoints Possible,,8\nann,1,\n");
    lab.gradeWith({lab.in(), "--exercise", "second", "--out", "graded", "--gradebook", "book.csv",
                   "--column", "7"});
    CHECK_CONTAINS(lab.grade()["error"], "'Copy (7)' holds second");
}
