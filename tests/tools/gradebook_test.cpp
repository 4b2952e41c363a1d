#include "classroom/sheets.h"
#include "report/chart.h"
#include "support/program.h"

#include <fmt/ranges.h>

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

using Marks = std::vector<std::pair<Person, std::optional<double>>>;

Person canvasUser(const char* name, const char* id) {
    return {name, id, "", Numbering::Canvas};
}

/// A term with one exercise of 10 points.
struct FilledBook {
    std::string fill(const std::string& bytes, const Marks& marks, const std::string& column = "") {
        writeFile(folder.path() / "book.csv", bytes);
        Sheets sheets(term, texts);
        sheets.link({"copy"}, folder.path() / "book.csv", column);
        Students students;
        sheets.enroll(students);
        std::vector<Sender> senders;
        for (const auto& [person, points] : marks) {
            senders.push_back({person.name, {person}});
        }
        const auto members = students.identify(senders, "copy");
        std::vector<Record> records;
        for (std::size_t i = 0; i < marks.size(); ++i) {
            const auto& [person, points] = marks[i];
            records.push_back({members[i][0],
                               person.name,
                               person,
                               {{.points = points, .holds = Words(points ? 0 : 1)}}});
        }
        GradingSummary summary;
        const FileTree files = sheets.fill(records, {"copy"}, summary);
        said = fmt::format("{}\n{}", fmt::join(summary.unmatched, "\n"),
                           fmt::join(summary.settings, "\n"));
        return files.at("gradebook.csv");
    }

    ScratchFolder folder;
    Texts texts{folder.path() / "texts"};
    Term term{.exercises = {{.id = "copy", .title = "Copying", .maxScore = 10}}};
    std::string said;
};

/// Jane has half the points.
std::string withJanesMark(const std::string& bytes, const std::string& column = "") {
    return FilledBook().fill(bytes, {{{"Jane Doe"}, 5}}, column);
}

std::string refusalOfBook(const std::string& bytes, const std::string& column = "") {
    return messageOf([&] { withJanesMark(bytes, column); });
}

} // namespace

TEST_CASE("csv: what is read is written back, and a cell keeps its text") {
    std::mt19937 random(3);
    const Words pieces{",", ";", "\"", "\r\n", "\n", " ", "a", "1,5", "é", "\xE9"};
    for (int round = 0; round < 3000; ++round) {
        std::string text;
        for (auto length = random() % 14; length > 0; --length) {
            text += pieces[random() % pieces.size()];
        }
        INFO(text);
        std::string written = text;
        const std::string error = messageOf([&] { written = Csv(text, "f").bytes(); });
        CHECK(written == text);
        CHECK((error.empty() || contains(error, "never closes")));

        std::erase_if(text, [](char c) { return c == '\r' || c == '\n' || (c & 0x80) != 0; });
        CHECK(Csv("a,b\n" + csvCell("<" + text + ">") + ",2\n", "f").cell(1, 0) ==
              "<" + text + ">");
    }
}

TEST_CASE("csv: a number is read as it was meant, however its thousands are marked") {
    std::mt19937 random(5);
    for (int round = 0; round < 500; ++round) {
        const auto hundredths = random() % 300'000'000 >> (random() % 20);
        const bool comma = random() % 2 == 0;
        const std::string group =
            Words{"", comma ? "." : ",", " ", "'", "\u00A0", "\u202F"}[random() % 6];
        std::string text = std::to_string(hundredths / 100);
        for (auto at = std::ssize(text) - 3; at > 0; at -= 3) {
            text.insert(at, group);
        }
        const bool whole = random() % 2 == 0;
        text += whole ? "" : fmt::format("{}{:02}", comma ? ',' : '.', hundredths % 100);
        INFO(text);
        const Csv csv(fmt::format("a;b\n{};{}\n", text, comma ? "0,5" : "0.5"), "f");
        const auto expected =
            static_cast<double>(whole ? hundredths - hundredths % 100 : hundredths) / 100;
        CHECK(csv.number(1, 0).value() == Approx(expected).margin(1e-6));
    }
    CHECK(Csv("a,b\n\"1,000\",x\n", "f").number(1, 0) == 1000);
    CHECK_FALSE(Csv("a;b\n1,000;x\n", "f").number(1, 0));
    for (const char* text : {"1,23,4", "1.3.2027", "inf", "nan", "0x10", "5 5", "-", "."}) {
        CHECK_FALSE(Csv("a;b", "f").numberIn(text));
    }
}

TEST_CASE("gradebook: Canvas gets its one column, and nothing else changes") {
    const std::string head =
        "\xEF\xBB\xBFStudent;ID;SIS User ID;SIS Login ID;Section;Quiz (1);Lab 3 (22);Current "
        "Score\r\n"
        ";;;;;;Manual Posting;\r\n    Points Possible;;;;;5,00;25,00;(read only)\r\n";
    const std::string kept =
        "\"Absent, Al\";12;;;A;N/A;7,50;1,00\r\n\"Excused, Ed\";13;;;A;;ex;\r\n"
        "\"Held, Hu\";14;;;A;;3,00;\r\n\"Lowered, Lo\";17;;;A;;20,00;\r\n";
    const Marks marks{{canvasUser("doejane", "11"), 5},
                      {canvasUser("excuseded", "13"), 10},
                      {canvasUser("heldhu", "14"), std::nullopt},
                      {canvasUser("loweredlo", "17"), 10},
                      {canvasUser("stranger", "99"), 10},
                      {{"Mo", "12", "mo@example.org", Numbering::School}, 10},
                      {{"Li Wu"}, 10}};
    FilledBook book;
    CHECK(book.fill(head + "\"Doe, Jane\";11;;;A;4,00;;\r\n" + kept +
                        "Mo;15;99;mo@example.org;A;;;\r\n\"Wu, Li\";16;;;A",
                    marks, GENERATE("Lab 3", "lab 3 (22)", "22")) ==
          head + "\"Doe, Jane\";11;;;A;4,00;12,50;\r\n" + kept +
              "Mo;15;99;mo@example.org;A;;25,00;\r\n\"Wu, Li\";16;;;A;;25,00");
    for (const char* line : {"stranger (stranger) matches no row", "Absent, Al has no submission",
                             "Excused, Ed is excused", "Held, Hu has no mark",
                             "Lowered, Lo has '20,00', which gpulab did not write",
                             "filled 3 cells in the column 'Lab 3 (22)'"}) {
        CHECK_CONTAINS(book.said, line);
    }
}

TEST_CASE("gradebook: a mark of ours is replaced, until somebody changes it") {
    FilledBook book;
    const auto cellAfter = [&](const std::string& cell, double points) {
        const std::string head = "Student,ID,copy (1)\nPoints Possible,,10\nJane,11,";
        return book.fill(head + cell, {{{"Jane"}, points}}).substr(head.size());
    };
    CHECK(cellAfter("", 5) == "5.00");
    CHECK(cellAfter("", 6) == "6.00");
    CHECK(cellAfter("5", 7) == "7.00"); // The 6 was never uploaded.
    CHECK(cellAfter("7.00", 10) == "10.00");
    CHECK(cellAfter("5", 10) == "5");
    CHECK(cellAfter("9", 10) == "9");
}

TEST_CASE("gradebook: a column is filled unasked only if its title fits") {
    const auto bookWith = [](const std::string& title) {
        return "Student,ID," + title + "\nPoints Possible,,8\nJane Doe,11,";
    };
    for (const char* title : {"copy (1)", "Copying (1)", "Lab 2: Copying (1)", "COPY"}) {
        CHECK(withJanesMark(bookWith(title)).ends_with("11,4.00"));
    }
    for (const char* title : {"Midterm (1)", "Copying quiz (1)", "Photocopy (1)"}) {
        CHECK_CONTAINS(refusalOfBook(bookWith(title)), std::string("has: ") + title);
    }
    CHECK_CONTAINS(refusalOfBook(bookWith("Midterm (1)"), "Lab"), "'Lab' is not one column");
}

TEST_CASE("gradebook: Points Possible is found wherever it is, or asked for") {
    const std::string header = "Student,ID,copy (1)\n";
    const std::string jane = "\"Doe, Jane\",11,\n";
    for (const std::string& text :
         {header + "Points Possible,,\"1,000\"\n" + jane,
          header + "Points Possible,,\"1,000.00\"\n" + jane,
          header + "    Mögliche Punkte,,1E+03\n" + jane,
          header + "Average,,3\n" + jane + "Points Possible,,1000\n",
          "GPU course, spring\n\n" + header + "Points Possible,,1000\n" + jane,
          "sep=,\r\n" + header + "Points Possible,,1000\n" + jane}) {
        CHECK_CONTAINS(withJanesMark(text), "11,500.00\n");
    }
    CHECK_CONTAINS(refusalOfBook(header + jane), "no row Points Possible");
    CHECK_CONTAINS(refusalOfBook(header + jane + "Average,,3\n"), "no row Points Possible");
    CHECK_CONTAINS(refusalOfBook(header + "Points Possible,,n/a\n" + jane), "book.csv:2");
    CHECK_CONTAINS(refusalOfBook("Student;ID;copy (1)\nPoints Possible;;1.000\nJane Doe;11;"),
                   "'1.000'");
}

TEST_CASE("gradebook: a Moodle worksheet in any language, and in any order") {
    const std::string head =
        "ID,\"Vollständiger Name\",Status,Bewertung,Bestwertung,\"Zuletzt geändert (Abgabe)\","
        "\"Zuletzt geändert (Bewertung)\"\n\"Teilnehmer/in31\",\"Jane Doe\",Abgegeben,";
    const std::string rest = ",\"50,00\",\"Montag, 1. März 2027, 23:10\",-\n"
                             "\"Teilnehmer/in32\",\"Jane Doe\",Abgegeben,,\"50,00\",-,-\n";
    FilledBook book;
    CHECK(book.fill(head + rest, {{{"Jane Doe", "31", "", Numbering::Moodle}, 7}}) ==
          head + "\"35,00\"" + rest);
    CHECK(Gradebook(head + rest, "f").students()[0].handedIn == "Montag, 1. März 2027, 23:10");
    CHECK(withJanesMark(head + rest) == head + rest); // Which Jane?

    const std::string reordered = "Lab 1\nMaximum Grade,Full name,Status,Identifier,Grade\n"
                                  "20.00,Jane Doe,Submitted,Participant 31,";
    CHECK(withJanesMark(reordered) == reordered + "10.00");
    CHECK_CONTAINS(refusalOfBook("Identifier,Full name,Grade,Scale\nParticipant 1,Jane,,A"),
                   "not by a scale");
    CHECK_CONTAINS(refusalOfBook("name,mark\nJane,3\n"), "neither a Canvas");
}

TEST_CASE("gradebook: a comment of ours is replaced, and nobody else's") {
    const std::string head = GENERATE(
        "Identifier,Full name,Grade,Maximum Grade,Last modified (submission),Last modified "
        "(grade),Feedback comments\n",
        "ID,Name,Bewertung,Bestwertung,Abgegeben,Bewertet,Feedback als Kommentar\n");
    FilledBook book;
    const auto commentAfter = [&](const std::string& cell, std::optional<double> points) {
        const std::string sheet = head + "Participant 1,Jane,,10,-,-," + cell + "\n";
        return Csv(book.fill(sheet, {{{"Jane"}, points}}), "f").cell(1, 6);
    };
    CHECK(commentAfter("", std::nullopt).empty());
    CHECK(commentAfter("", 5) == "copy: 5 / 10.");
    CHECK(commentAfter("<p>copy: 5 / 10.</p>", 6) == "copy: 6 / 10.");
    CHECK(commentAfter("copy: 6 / 10. See me.", 7) == "copy: 6 / 10. See me.");
    CHECK_CONTAINS(book.said, "kept 1 comment");
}

TEST_CASE("csv: new text is in the file's own encoding") {
    Csv csv("Jos\xE9,\n", "f");
    csv.setText(0, 1, "très \"bien\"");
    CHECK(Csv(csv.bytes(), "f").cell(0, 1) == "très \"bien\"");
    CHECK(contains(csv.bytes(), "tr\xE8s"));
}
