#include "support/program.h"

#include <gpulab/base/kernel_source.h>
#include <gpulab/base/text.h>

#include <random>
#include <set>

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// The same words as UTF-8 and as Windows-1252.
const std::pair<std::string, std::string> accented[] = {
    {"Müller", "M\xFCller"}, {"Muñoz", "Mu\xF1oz"},        {"Åsa Kjær", "\xC5sa Kj\xE6r"},
    {"Šimek", "\x8Aimek"},   {"O’Neil", "O\x92Neil"},      {"\u00A0", "\xA0"},
    {"“x”", "\x93x\x94"},    {"João Sá", "Jo\xE3o S\xE1"}, {"…", "\x85"}};

std::string asUtf16(const std::u16string& text, bool bigEndian) {
    std::string bytes;
    for (const char16_t unit : u"\uFEFF" + text) {
        bytes += static_cast<char>(bigEndian ? unit >> 8 : unit);
        bytes += static_cast<char>(bigEndian ? unit : unit >> 8);
    }
    return bytes;
}

void checkBothEncodings(const std::string& before, std::size_t word, const std::string& after) {
    const auto& [utf8, windows] = accented[word % std::size(accented)];
    INFO(before.substr(0, 200) + utf8);
    REQUIRE(decodeText(before + utf8 + after) == before + utf8 + after);
    REQUIRE(decodeText(before + windows + after) == before + utf8 + after);
}

} // namespace

TEST_CASE("text: marks and line ends go, in every encoding") {
    for (const std::string& bytes : {std::string("caf\xE9\r\nx"),
                                     std::string("\xEF\xBB\xBF"
                                                 "café\rx\r\n"),
                                     asUtf16(u"café\r\nx", false), asUtf16(u"café\r\nx", true)}) {
        CHECK(decodeText(bytes) == "café\nx\n");
    }
    CHECK(decodeText("") == "\n");
}

TEST_CASE("text: one accent is read rightly in a name, and in every file of the course") {
    for (std::size_t word = 0; word < std::size(accented); ++word) {
        checkBothEncodings("", word, "\n");
    }
    std::size_t files = 0;
    for (const char* folder : {"exercises", "solutions", "tests/cases"}) {
        for (const fs::path& file : fs::recursive_directory_iterator(sourceRoot() / folder)) {
            if (std::set<fs::path>{".cl", ".cpp", ".toml", ".md"}.contains(file.extension())) {
                std::string text = readFile(file);
                std::erase_if(text, [](char c) { return (c & 0x80) != 0 || c == '\r'; });
                checkBothEncodings(text, ++files, "\n");
            }
        }
    }
    CHECK(files > 100);
}

TEST_CASE("text: one accent is read rightly in a table or a source that has no words") {
    std::mt19937 random(5);
    for (int round = 0; round < 300; ++round) {
        std::string table;
        for (auto rows = random() % 400; rows > 0; --rows) {
            for (auto letters = 3 + random() % 8; letters > 0; --letters) {
                table += static_cast<char>('a' + random() % 26);
            }
            table += "," + std::to_string(random()) + "\n";
        }
        checkBothEncodings(table, round, ",1\n");
    }
}

TEST_CASE("text: any bytes decode to valid text, which decodes to itself") {
    std::mt19937 random(3);
    const char* starts[] = {"", "\xFF\xFE", "\xFE\xFF", "\xEF\xBB\xBF"};
    for (int i = 0; i < 2000; ++i) {
        std::string bytes = starts[i % 4];
        for (auto count = random() % 24; count > 0; --count) {
            bytes += static_cast<char>(random());
        }
        const std::string text = "x" + decodeText(bytes);
        REQUIRE(toUtf8(text, "UTF-8") == text);
        REQUIRE(decodeText(text) == text);
    }
}

TEST_CASE("text: lower case in any script") {
    CHECK(lowercase("Kernel.CL") == "kernel.cl");
    CHECK(lowercase("ÜBUNG Weiß ЖУК 行列 🙂") == "übung weiß жук 行列 🙂");
    CHECK(lowercase("A\xFF") == "a\xFF");
    CHECK(lowercase("").empty());
}

TEST_CASE("text: widths are in columns") {
    CHECK(displayWidth("Müller") == 6);
    CHECK(displayWidth("Mu\u0308ller") == 6);
    CHECK(displayWidth("行列") == 4);
    CHECK(displayWidth("a🙂") == 3);
    CHECK(displayWidth("\xFF\xE8\xA1") == 2);
    CHECK(firstColumns("行列の積", 5) == "行列");
    CHECK(firstColumns("Mu\u0308ller", 2) == "Mu\u0308");
    CHECK(firstColumns("🙂", 1).empty());
    std::string marks = "a";
    while (marks.size() < 10000) {
        marks += "\u0308";
    }
    CHECK(firstColumns(marks, 10).size() < 200);
}

TEST_CASE("text: shortening splits no character") {
    const std::string text = "aü行🙂z";
    for (std::size_t limit = 0; limit < 13; ++limit) {
        for (const std::string& start : {firstBytes(text, limit), firstColumns(text, limit)}) {
            CHECK(text.starts_with(start));
            CHECK(toUtf8(start, "UTF-8") == start);
        }
        CHECK(firstBytes(text, limit).size() <= limit);
        CHECK(displayWidth(firstColumns(text, limit)) <= limit);
    }
    CHECK(firstBytes(text, 9) == "aü行");
    CHECK(firstBytes(text, 11) == text);
}

TEST_CASE("a log that counts the lines of the whole source gets those of the files") {
    using gpulab::detail::kernelSource;
    const std::string source = "#define N 4\n" + kernelSource("a \"b\".h", "int a;\n") +
                               kernelSource("kernel.cl", "\nint b\n");
    CHECK(gpulab::detail::withFileLines(
              "<kernel>:6:6: error\n<kernel>:3:1: <kernel>:1:9: <kernel>:", source) ==
          "kernel.cl:2:6: error\na \"b\".h:1:1: <kernel>:1:9: <kernel>:");
}
