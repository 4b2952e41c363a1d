// Classes as they really hand in, from the download to the gradebook.
#include "support/class_lab.h"
#include "support/own_course.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The last cell of each row of gradebook.csv, from `first` on.
Words lastCells(const ClassLab& lab, std::size_t first, const char* file = "gradebook.csv") {
    const Csv csv(lab.output(file), file);
    Words cells;
    for (std::size_t row = first; row < csv.rows(); ++row) {
        cells.push_back(csv.cell(row, csv.columns(0) - 1));
    }
    return cells;
}

Reply settleWith(const ClassLab& lab, const std::string& student, const std::string& file) {
    return lab.gradeWith(
        {"--out", "graded", "--exercise", "copy", "--student", student, "--file", file});
}

} // namespace

TEST_CASE("a messy Canvas class ends with every mark right") {
    const ClassLab lab;
    const std::string starter = lab.read("kernel.cl");
    lab.put(
        "class.zip",
        zip({{"abel_1_101_vadd.cl", lab.right},
             {"baez_2_102_kernel-0b5e1f0a-9c1d-4e7b-8a52-3f6d1c2b4a90.cl", lab.right},
             {"cole_3_103_lab.zip", zip({{"kernel.cl", starter}, {"kernel_final.cl", lab.right}})},
             {"diaz_4_104_kernel.cl", lab.wrong},
             {"diaz_4_204_fixed.cl", lab.right},
             {"egan_5_105_kernel.cl", lab.wrong},
             {"fong_6_106_kernel.cl", starter},
             {"team_1_4567_8901_kernel.cl", lab.right},
             {"hill_8_108_lab.zip", zip({{"kernel.cl", lab.wrong}, {"kernel2.cl", lab.right}})},
             {"ives_9_text.html", "<pre>" + lab.right + "</pre>"},
             {"jain_10_110_kernel.cl", lab.right},
             {"kerr_11_111_kernel.cl", lab.wrong},
             {"lund_12_112_kernel.cl", lab.right}}));
    std::string book = "Student,ID,Midterm (1),Lab 1 (2)\n    Points Possible,,100,20\n";
    for (const char* row : {"Abel,1,50,", "Baez,2,50,", "Cole,3,50,", "Diaz,4,50,", "Egan,5,50,",
                            "Fong,6,50,", "Gray,4567,50,", "Hill,8,50,", "Ives,9,50,",
                            "Jain,10,50,", "Kerr,11,50,", "Lund,12,50,15", "Moss,13,50,"}) {
        book += row + std::string("\n");
    }
    lab.put("book.csv", book);
    lab.put("graded/teams.csv", "Jain,Kerr\n");
    Words words{"class.zip",   "--exercise", "copy",   "--out", "graded",
                "--gradebook", "book.csv",   "--jobs", "2"};
    CHECK_CONTAINS(lab.gradeWith(words)["error"], "Midterm (1), Lab 1 (2)");
    words.insert(words.end(), {"--column", "2"});
    const Reply first = lab.gradeWith(words);
    INFO(first.output);
    CHECK(first.status == 3);
    const std::string full = "20.00";
    CHECK(lastCells(lab, 2) ==
          Words{full, full, full, full, "0.00", "0.00", full, "", "", "", "", "15", ""});
    CHECK_CONTAINS(lab.output("feedback/abel_1/feedback.html"), "vadd.cl was graded as kernel.cl");
    CHECK_CONTAINS(lab.graded("Kerr", "notes"), "both jain_10 and kerr_11 have handed in");
    CHECK_CONTAINS(lab.output("feedback/hill_8/feedback.html"), "<span>not final</span>");

    CHECK_CONTAINS(settleWith(lab, "Hill", "kernel3.cl")["error"], "lab.zip/kernel2.cl");
    CHECK(settleWith(lab, "Hill", "kernel2.cl").number("judged") == 1);
    lab.put("pasted.txt", lab.right);
    settleWith(lab, "Ives", "pasted.txt");
    settleWith(lab, "Moss", "pasted.txt");
    CHECK(settleWith(lab, "Jain", "kernel.cl").status == 0);
    const Words settled{full, full, full, full, "0.00", "0.00", full,
                        full, full, full, full, "15",   full};
    CHECK(lastCells(lab, 2) == settled);
    CHECK_CONTAINS(lab.output("feedback/ives_9/feedback.html"), "<span>4 / 4</span>");

    const Reply again = lab.gradeWith(words);
    CHECK(again.status == 0);
    CHECK(again.number("judged") == 0);
    CHECK(lastCells(lab, 2) == settled);
}

TEST_CASE("a Moodle class, with teams and a worksheet for each exercise") {
    const ClassLab lab;
    lab.addSecond();
    const std::string header =
        "Identifier,Full name,Email address,Group,Last modified (submission),Maximum Grade,Grade\n";
    lab.put("one.csv",
            header +
                "Participant 5,Ann Lee,a@example.org,Red,\"Monday, 1 March 2027, 11:30 PM\",10,\n"
                "Participant 6,Bob Ray,b@example.org,Red,\"Monday, 1 March 2027, 11:30 PM\",10,\n"
                "Participant 7,Cy Ng,c@example.org,Default group,\"Tuesday, 2 March 2027, 12:29 "
                "AM\",10,\n");
    lab.put("one/Red_7_assignsubmission_file/kernel.cl", lab.right);
    lab.put("one/Default group_assignsubmission_file/kernel.cl", lab.wrong);
    lab.put("two.csv", header + "Participant 15,Cy Ng,c@example.org,,-,50,\nParticipant 16,Ann "
                                "Lee,a@example.org,,-,50,\n");
    lab.put("two/Cy Ng_15_assignsubmission_file/kernel.cl", lab.right);

    lab.gradeWith({"one", "--exercise", "copy", "--out", "graded", "--due", "2027-03-01 23:59"});
    CHECK(lab.graded("Red", "late") == "unknown");
    CHECK(lab.gradeWith({"--exercise", "copy", "--out", "graded", "--gradebook", "one.csv"})
              .number("judged") == 0);
    CHECK(lastCells(lab, 1) == Words{"10.00", "10.00", "0.00"});
    CHECK(lab.graded("Red", "late") == "no row");
    CHECK(lab.graded("Bob Ray", "late").empty());
    CHECK(lab.graded("Cy Ng", "late") == "0 h 30 min");
    lab.edit("../../../../one.csv", "12:29 AM", "1:29 AM");
    lab.gradeWith({"one", "--exercise", "copy", "--out", "graded", "--gradebook", "one.csv"});
    CHECK(lab.graded("Cy Ng", "late") == "1 h 30 min");

    CHECK(
        lab.gradeWith({"two", "--exercise", "second", "--out", "graded", "--gradebook", "two.csv"})
            .status == 0);
    CHECK(lastCells(lab, 1) == Words{"50.00", ""});
    CHECK(lastCells(lab, 1, "gradebooks/copy.csv") == Words{"10.00", "10.00", "0.00"});
    CHECK(lab.graded("Cy Ng", "copy") + lab.graded("Cy Ng", "second") == "04");
    CHECK(Csv(lab.output("grades.csv"), "").rows() == 4);
}

TEST_CASE("a class that is graded under the wrong exercise gets no zero, and replaces nothing") {
    const ClassLab lab;
    lab.addSecond();
    const auto forSecond = [](std::string text) {
        return text.replace(text.find("run"), 3, "other");
    };
    lab.write("../second/kernel.cl", forSecond(lab.read("kernel.cl")));
    for (const std::string name : {"ann", "bob", "cy"}) {
        lab.hand(name + "/kernel.cl", forSecond(lab.right));
        lab.put("right/" + name + "/kernel.cl", lab.right);
    }
    CHECK(lab.grade().status == 3);
    CHECK(lab.graded("ann", "total").empty());
    CHECK_CONTAINS(lab.graded("ann", "notes"), "looks like work for second");

    CHECK(lab.gradeWith({"right", "--exercise", "copy", "--out", "graded"}).status == 0);
    lab.grade();
    CHECK(lab.graded("ann", "total") == "4");
    for (const std::string name : {"ann", "bob", "cy"}) {
        lab.hand(name + "/kernel.cl", forSecond(lab.wrong));
    }
    CHECK_CONTAINS(lab.grade()["error"], "Check --exercise");
    CHECK(lab.graded("ann", "total") == "4");
}

TEST_CASE("a file that a student never changed is taken from today's course") {
    const ClassLab lab;
    const std::string starter = lab.read("kernel.cl");
    const std::string mended = lab.read("host.cpp");
    const std::string faulty =
        "#include \"args.h\"\nvoid solve(gpulab::Resources&, const Args&) {}\n";
    lab.write("host.cpp", faulty);
    REQUIRE(lab.text({"handout", lab.scratch() / "copy"}).status == 0);
    const auto pack = [&](const fs::path& course, const std::string& name) {
        writeFile(course / "exercises/unit/copy/kernel.cl", lab.right);
        REQUIRE(lab.text({"pack", "copy", "--course", course, "--out", lab.in() / name}).status ==
                0);
    };
    pack(lab.scratch() / "copy", "ann.zip");
    lab.put("copy/exercises/unit/copy/host.cpp", faulty + "// His own.\n");
    pack(lab.scratch() / "copy", "bob.zip");
    pack(lab.course(), "cy.zip"); // This copy has no record of what was handed out.
    lab.write("kernel.cl", starter);
    lab.write("host.cpp", mended);

    lab.grade();
    CHECK(lab.graded("ann", "total") == "4");
    CHECK(lab.graded("bob", "total") == "0");
    CHECK(lab.graded("cy", "status") == "review");
    CHECK(settleWith(lab, "cy", lab.exercise() / "host.cpp").status == 0);
    CHECK(lab.graded("cy", "total") == "4");
}

TEST_CASE("an earlier starter is known from the course's history", "[needs-git]") {
    const ClassLab lab;
    const std::string mended = lab.read("host.cpp");
    lab.write("host.cpp", "#error It is not finished\n");
    lab.hand("ann/host.cpp", lab.read("host.cpp"));
    lab.hand("ann/kernel.cl", lab.right);
    mustRun(lab.course(),
            "git init -q; git add .; git -c user.name=x -c user.email=x commit -qm x");
    lab.write("host.cpp", mended);
    lab.grade();
    CHECK(lab.graded("ann", "total") == "4");
}

TEST_CASE("a zero is held if a teammate or another attempt may have the work") {
    const ClassLab lab;
    const std::string starter = lab.read("kernel.cl");
    lab.hand("Lab_ann_attempt_2027-03-01-10-00-00_kernel.cl", starter);
    lab.hand("Lab_bob_attempt_2027-03-01-10-00-00_code.pdf", "");
    lab.hand("Lab_cy_attempt_2027-03-01-10-00-00_kernel.cl", lab.right);
    lab.hand("Lab_cy_attempt_2027-03-02-10-00-00_kernel.cl", starter);
    lab.put("graded/teams.csv", "ann,bob\n");
    CHECK(lab.grade().number("submissions") == 3);
    CHECK_CONTAINS(lab.graded("ann", "notes"), "bob has also handed in");
    CHECK(lab.graded("bob", "status") == "review");
    CHECK(lab.graded("cy", "total") == "4");
}

TEST_CASE("a resubmission of one file is held if it needs the other") {
    const ClassLab lab;
    lab.put("first/ann_1_10_kernel.cl", lab.wrong);
    lab.put("first/ann_1_11_host.cpp", lab.read("host.cpp"));
    lab.put("later/ann_1_20_kernel-1.cl", lab.right);
    lab.write("host.cpp", "#include \"args.h\"\nvoid solve(gpulab::Resources&, const Args&) {}\n");
    CHECK(lab.gradeWith({"first", "--exercise", "copy", "--out", "graded"}).status == 0);
    CHECK_CONTAINS(lab.gradeWith({"later", "--exercise", "copy", "--out", "graded"})["review/0"],
                   "its own host.cpp");
    CHECK(settleWith(lab, "ann", "host.cpp").status == 0);
    CHECK(lab.graded("ann", "total") == "4");
}
