#include "classroom/gradebook.h"
#include "report/chart.h"
#include "support/program.h"

#include <random>

using namespace gpulab;
using namespace gpulab::test;

namespace {

const std::vector<Exercise> exercises{
    {.id = "copy", .rubric = {.points = {{Stage::Correctness, 10}}}}};

Record recordOf(const std::vector<Person>& people, std::optional<double> points) {
    return {{people[0].name, people}, "", {{points}}};
}

struct Filled {
    Filled(const std::string& bytes, const std::vector<Record>& records,
           const std::string& column = "") {
        const detail::ScratchFolder folder;
        detail::writeFile(folder.path() / "book.csv", bytes);
        Gradebook book(folder.path() / "book.csv", column, exercises);
        for (const std::string& line : book.fill(records, exercises)) {
            unmatched += line + "\n";
        }
        text = book.bytes();
    }
    std::string text, unmatched;
};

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

TEST_CASE("gradebook: Canvas gets its one column, and nothing else changes") {
    const std::string head =
        "\xEF\xBB\xBFStudent;ID;SIS User ID;SIS Login ID;Section;Quiz (1);Lab 3 (22);Current "
        "Score\r\n"
        ";;;;;;Manual Posting;\r\n    Points Possible;;;;;5,00;25,00;(read only)\r\n";
    const std::string absent = "\"Absent, Al\";12;;;A;N/A;7,50;1,00\r\n\"Excused, "
                               "Ed\";13;;;A;;EX;\r\n\"Held, Hu\";14;;;A;;3,00;\r\n";
    const std::vector records{recordOf({{"doejane", "11"}}, 5), recordOf({{"excuseded", "13"}}, 10),
                              recordOf({{"heldhu", "14"}}, std::nullopt),
                              recordOf({{"stranger", "99"}}, 10),
                              recordOf({{"Mo", "12", "mo@example.org"}, {"Li Wu"}}, 10)};
    const Filled filled(head + "\"Doe, Jane\";11;;;A;4,00;;\r\n" + absent +
                            "Mo;15;99;mo@example.org;A;;;\r\n\"Wu, Li\";16;;;A;;;",
                        records, "Lab 3");
    CHECK(filled.text == head + "\"Doe, Jane\";11;;;A;4,00;12,50;\r\n" + absent +
                             "Mo;15;99;mo@example.org;A;;25,00;\r\n\"Wu, Li\";16;;;A;;25,00;");
    for (const char* line : {"stranger (stranger) matches no row", "Absent, Al has no submission",
                             "Excused, Ed is excused", "Held, Hu has no mark"}) {
        CHECK_CONTAINS(filled.unmatched, line);
    }
    CHECK_CONTAINS(messageOf([&] { return Filled(head, records); }), "Quiz (1), Lab 3 (22)");
    const std::string brief = "Student,ID,Lab (1)\nPoints Possible,,";
    CHECK_CONTAINS(Filled(brief + "2E+01\nJane,11,", records).text, "Jane,11,10.00");
    CHECK_CONTAINS(messageOf([&] { return Filled(brief + "n/a", records); }), "book.csv:2");
}

TEST_CASE("gradebook: a Moodle worksheet in any language") {
    const std::string head =
        "ID,\"Vollständiger Name\",Status,Bewertung,Bestwertung,\"Zuletzt geändert (Bewertung)\"\n";
    const std::string others = "\"Teilnehmer/in32\",\"Jane Doe\",Abgegeben,,\"50,00\",-\n";
    const Filled filled(head + "\"Teilnehmer/in31\",\"Jane Doe\",Abgegeben,,\"50,00\",-\n" + others,
                        {recordOf({{"Jane Doe", "31"}}, 7)});
    CHECK(filled.text ==
          head + "\"Teilnehmer/in31\",\"Jane Doe\",Abgegeben,\"35,00\",\"50,00\",-\n" + others);
    CHECK_CONTAINS(Filled(filled.text, {recordOf({{"Jane Doe"}}, 7)}).unmatched, "several rows");
    CHECK_CONTAINS(messageOf([] { return Filled("name,mark\nJane,3\n", {}); }), "neither a Canvas");
}
