// Who is who, and the instructor's tables.
#include "classroom/extensions.h"
#include "classroom/gradebook.h"
#include "classroom/hand_points.h"
#include "classroom/overrides.h"
#include "classroom/sheets.h"
#include "classroom/teams.h"
#include "support/program.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

using Indices = std::vector<StudentIndex>;

Sender moodleFolder(const std::string& name, const std::string& id) {
    return {name + "_" + id, {{name, id, "", Numbering::Moodle}}};
}

/// Its students are 0 to 4.
struct Worksheet {
    Worksheet() {
        students.enroll(
            peopleOf(
                Gradebook("Identifier,Full name,Username,Email address,Group,Grade,Maximum Grade\n"
                          "Participant 104,José O'Neil,joneil,jose@example.org,Red,,10\n"
                          "Participant 105,Li Wei,lwei,li@example.org,Red,,10\n"
                          "Participant 7,Wei Li,wli,wei@example.org,Blue,,10\n"
                          "Participant 8,Sam Roe,sroe1,sam1@example.org,Blue,,10\n"
                          "Participant 9,Sam Roe,sroe2,sam2@example.org,Blue,,10\n",
                          "f")),
            "lab1");
    }

    fs::path table(const std::string& text) {
        students.assignKeys();
        writeFile(folder.path() / "t.csv", text);
        return folder.path() / "t.csv";
    }
    std::vector<Indices> teams(const std::string& text) {
        return readTeams(table(text), "copy", {.exercises = {{.id = "copy"}, {.id = "second"}}},
                         students);
    }
    Overrides overrides(const std::string& text) {
        return readOverrides(table(text), {{"copy", 10}}, students);
    }
    HandRows points(const std::string& text) {
        return readHandRows(table(text), {{"copy", 10}}, {{"copy", {{"report", 3}}}}, students);
    }
    std::vector<ExtensionRow> extensions(const std::string& text) {
        return readExtensions(table(text), {{"copy", 10}}, students);
    }

    ScratchFolder folder;
    Students students;
};

/// As a spreadsheet program saves it, with every row as wide as the widest.
std::string savedAgain(const std::string& text, char separator, bool quotes) {
    const Csv csv(text, "f");
    std::size_t width = 0;
    for (std::size_t row = 0; row < csv.rows(); ++row) {
        width = std::max(width, csv.columns(row));
    }
    std::string saved = "\xEF\xBB\xBF";
    for (std::size_t row = 0; row < csv.rows(); ++row) {
        for (std::size_t column = 0; column < width; ++column) {
            saved += quotes ? '"' + csv.cell(row, column) + '"' : csv.cell(row, column);
            saved += column + 1 < width ? std::string(1, separator) : "\r\n";
        }
    }
    return saved;
}

} // namespace

TEST_CASE("students: every way to write a student names that one") {
    Worksheet sheet;
    sheet.students.assignKeys();
    for (const char* word :
         {"José O'Neil", "O'Neil, José", "JOSE\u0301 O\u2019NEIL", "Jose ONeil", "joneil",
          "Jose@Example.org", "Participant 104", "104", "José_O_Neil_104"}) {
        INFO(word);
        CHECK(sheet.students.named(word) == Indices{0});
    }
    CHECK(sheet.students.named("Li Wei") == Indices{1});
    CHECK(sheet.students.named("Li, Wei") == Indices{2});
    CHECK_CONTAINS(messageOf([&] { sheet.students.named("Sam Roe"); }), "Sam_Roe_8 or Sam_Roe_9");
    CHECK_CONTAINS(messageOf([&] { sheet.students.named("José"); }), "no student is named");
}

TEST_CASE("students: a Moodle group is its members, and not the participant with its number") {
    Worksheet sheet;
    CHECK(
        sheet.students.identify({moodleFolder("Red", "7"), moodleFolder("Green", "8"),
                                 moodleFolder("Sam Roe", "9"), moodleFolder("Participant", "105")},
                                "lab1") == std::vector<Indices>{{0, 1}, {5}, {4}, {1}});
}

TEST_CASE("students: Moodle's numbers change with the assignment, and the student does not") {
    Worksheet sheet;
    CHECK(sheet.students.enroll({{"Sam Roe", "104", "sam2@example.org", Numbering::Moodle}},
                                "lab2") == Indices{4});
    CHECK(sheet.students.identify({moodleFolder("Sam Roe", "104")}, "lab2") ==
          std::vector<Indices>{{4}});
    // With no worksheet, only a name that is nobody else's will do.
    CHECK(sheet.students.identify({moodleFolder("José ONeil", "8"), moodleFolder("Sam Roe", "300")},
                                  "lab3") == std::vector<Indices>{{0}, {5}});
}

TEST_CASE("students: the roster settles how a Canvas name is read") {
    const auto user = [](const char* name, const char* id) {
        return Person{name, id, "", Numbering::Canvas};
    };
    Students students;
    students.enroll({user("Doe, Jane", "11"), user("Roe, Al", "501"), user("Ng, Cy", "2027"),
                     user("Oz, Di", "4567")},
                    "");
    CHECK(
        students.identify(
            {{"a", {user("doejane_11", "501")}, {user("doejane_11", "501"), user("doejane", "11")}},
             {"b", {user("team", "2027")}, {user("team", "2027"), user("team_2027", "4567")}}},
            "") == std::vector<Indices>{{0}, {3}});
}

TEST_CASE("teams.csv: every form gives the same teams") {
    for (const char* text :
         {"104,105\n7,8\n", "\"O'Neil, José\",Li Wei\r\n,,\r\nwli,sroe1,\r\n",
          "O'Neil, José;Wei, Li\nLi, Wei;sroe1\n", "Teams of spring\n\n104\t105\n# later\n7\t8\n",
          "Member 1,Member 2\n104,105\n7,8\n", "sep=;\nTeam;Student\nA;104\nB;7\nA;105\nB;8\n",
          "copy,104,105\n7,8\nsecond,104,9\n"}) {
        INFO(text);
        CHECK(Worksheet().teams(text) == std::vector<Indices>{{0, 1}, {2, 3}});
    }
    for (const auto& [text, cause] :
         {std::pair{"104,105\n7,nobody\n", "t.csv:2: no student"},
          {"jo,lee\n7,8\n", "t.csv:1: no student"},
          {"104,Sam Roe\n", "t.csv:1: 'Sam Roe' could be"},
          {"104,105\n\n7,joneil\n", "t.csv:3: 'joneil' is in an earlier team"}}) {
        CHECK_CONTAINS(messageOf([input = text] { Worksheet().teams(input); }), cause);
    }
}

TEST_CASE("overrides.csv: every form gives the same mark, or an error with its line") {
    const std::string header = "student,exercise,points,reason\n";
    for (const std::string& text :
         {header + "104,copy,7.5,\"Late, but ill\"",
          header + "joneil, Copy, \"7,5\", Late, but ill",
          header + "104,copy,75%,\"Late, but ill\"", header + "104,copy,7.5/10,\"Late, but ill\"",
          std::string(
              "Lab 1\nReason;Points;Exercise;Student\nLate, but ill;7,5;copy;O'Neil, José")}) {
        INFO(text);
        const Override set = Worksheet().overrides(text).at({0, "copy"});
        CHECK(set.points == 7.5);
        CHECK(set.reason == "Late, but ill");
    }
    CHECK(Worksheet().overrides(header + "104,copy,11/10,Bonus").at({0, "copy"}).points == 11);
    for (const auto& [row, cause] :
         {std::pair{"104,copy,75,Good", "75 is more than the exercise's 10"},
          {"104,copy,7,5", "7,5 could be 7.5"},
          {"104,copy,7,5,Good", "7,5 could be 7.5"},
          {"104,copy,-2,Late", "the column adjustment of points.csv"},
          {"104,copy,+2,Bonus", "the column adjustment of points.csv"},
          {"104,copy,7/8,Good", "the points are '7/8'"},
          {"nobody,copy,7,Good", "no student is named"},
          {"Sam Roe,copy,7,Good", "'Sam Roe' could be"},
          {"lwei,copy,7,Twice", "t.csv:2 sets copy"},
          {"O'Neil, José,copy,7,Good", "needs quotes"}}) {
        const std::string text = header + "105,copy,1,\"Two\nlines\"\n" + row;
        const std::string message = messageOf([&] { Worksheet().overrides(text); });
        CHECK_CONTAINS(message, "t.csv:4: ");
        CHECK_CONTAINS(message, cause);
    }
}

TEST_CASE("tables: a template says nothing, and takes rows in a spreadsheet") {
    const char separator = GENERATE(',', ';', '\t');
    const bool quotes = GENERATE(false, true);
    const auto saved = [&](const std::string& blank, const char* row = "") {
        return savedAgain(blank + row, separator, quotes);
    };
    const std::string points = handPointsTemplate({{"copy", {{"report", 3}}}});
    CHECK(Worksheet().teams(saved(teamsTemplate)).empty());
    CHECK(Worksheet().overrides(saved(overridesTemplate)).empty());
    CHECK(Worksheet().points(saved(points)).empty());
    CHECK(Worksheet().extensions(saved(extensionsTemplate)).empty());

    const std::vector<Indices> team{{0, 1}};
    CHECK(Worksheet().teams(saved(teamsTemplate, "104,105")) == team);
    CHECK(Worksheet().teams(teamsTemplate + std::string("104") + separator + "105") == team);
    CHECK(Worksheet().overrides(saved(overridesTemplate, "104,copy,7")).at({0, "copy"}).points ==
          7);
    CHECK(Worksheet().points(saved(points, "104,copy,,-2,Why")).at({0, "copy"})[0].adjustment ==
          -2);
    CHECK(Worksheet().extensions(saved(extensionsTemplate, "104,copy,3")).at(0).extension->days ==
          3);
}

TEST_CASE("points.csv: every form gives the same points, or an error with its line") {
    const std::string header = "student,exercise,report,adjustment,comment\n";
    for (const std::string& text :
         {header + "104,copy,1.5,-0.5,Why", header + "104,Copy,50%,-5%,Why\nnobody,copy,,,",
          header + "joneil,copy,1.5/3,\"\u22120,5\",Why",
          std::string("Remarks;Comment;Adjustment;Report;Exercise;Student\nJo;Why;\u20130,5;1,5;"
                      "copy;104")}) {
        INFO(text);
        const HandRow row = Worksheet().points(text).at({0, "copy"}).at(0);
        CHECK(row.parts.at("report") == 1.5);
        CHECK(row.adjustment == -0.5);
        CHECK(row.comment == "Why");
    }
    for (const auto& [row, cause] : {std::pair{"104,copy,4,,", "more than the report's 3"},
                                     {"104,copy,2,5", "needs a comment"},
                                     {"104,copy,2,5,,Good", "more cells than the header"},
                                     {"104,copy,,-11,Why", "from -10 to 10"},
                                     {"104;copy;2", "with ',' between the cells"},
                                     {"lwei,copy,2,,", "t.csv:2 gives these points"}}) {
        const std::string text = header + "105,copy,1,,\n" + row;
        const std::string message = messageOf([&] { Worksheet().points(text); });
        CHECK_CONTAINS(message, "t.csv:3: ");
        CHECK_CONTAINS(message, cause);
    }
    CHECK_CONTAINS(messageOf([] { Worksheet().points("student,exercise,reprot\n104,copy,2"); }),
                   "'reprot', which is no part of copy");
}

TEST_CASE("extensions.csv: days or a date, or an error with its line") {
    const std::string header = "student,exercise,extension,handed in,note\n";
    const auto rows = Worksheet().extensions(
        header + "104,*,2 Days,,\n104,copy,2027-03-04 23:59,1 day late,\n*,copy,,On time,");
    REQUIRE(rows.size() == 3);
    CHECK((rows[0].exercise.empty() && rows[0].extension->days == 2));
    CHECK(rows[1].extension->date.clock == "2027-03-04 23:59:00");
    CHECK(rows[1].handedIn->days == 1);
    CHECK((!rows[2].student && rows[2].handedIn->days == 0));
    for (const auto& [row, cause] : {std::pair{"104,copy,3/4/2027 23:59", "either way round"},
                                     {"104,copy,46450", "from 0 to 365"},
                                     {"104,copy,1.5", "a whole number"},
                                     {"104,copy,,,Ill", "has nothing in"},
                                     {"104,*,,on time", "only give an extension in days"},
                                     {"*,copy,2", "a later --due"},
                                     {"lwei,copy,2", "t.csv:2 is for the same"}}) {
        const std::string text = header + "105,copy,1\n" + row;
        const std::string message = messageOf([&] { Worksheet().extensions(text); });
        CHECK_CONTAINS(message, "t.csv:3: ");
        CHECK_CONTAINS(message, cause);
    }
}
