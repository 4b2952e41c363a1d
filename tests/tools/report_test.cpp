#include "report/chart.h"
#include "report/labels.h"
#include "report/text.h"
#include "result/units.h"
#include "support/test.h"

#include <random>

using namespace gpulab;

TEST_CASE("roofline: where work stands") {
    Roof roof = statedRoof("Tesla C2050", 1030, 115);
    const Placement light = place({"add", 1e9, 12e9, 0.2}, roof);
    CHECK_FALSE(light.computeBound);
    CHECK(light.attainable == Approx(115.0 / 12));
    CHECK(light.fraction == Approx(60.0 / 115));
    CHECK(light.note.empty());
    CHECK(place({"heavy", 103e9, 1e9}, roof).leastSeconds == Approx(0.1));
    CHECK(place({"move", 0, 115e9, 0.5}, roof).fraction == Approx(2));
    CHECK_CONTAINS(place({"move", 0, 115e9, 0.5}, roof).note, "cache");
    roof.ceilings.push_back({ceilings::int32, "INT32", CeilingKind::Compute, 515});
    CHECK(place({"count", 103e9, 1e9, 0, true}, roof).leastSeconds == Approx(0.2));
}

TEST_CASE("roofline: plateaus are cache levels, and slopes are not") {
    std::vector<SweepPoint> sweep;
    for (const double rate : {300, 310, 305, 220, 160, 158, 150, 100, 97, 60, 41, 40, 40}) {
        sweep.push_back({8192.0 * (1 << sweep.size()), rate});
    }
    const std::vector<SweepPoint> levels = cacheLevels(sweep, 25);
    REQUIRE(levels.size() == 3);
    CHECK((levels[0].bytes == 32768 && levels[0].rate == 310));
    CHECK((levels[1].bytes == 524288 && levels[2].rate == 100));
}

TEST_CASE("report: labels cover neither marks nor one another") {
    std::mt19937 random(1);
    for (int round = 0; round < 30; ++round) {
        std::vector<LabelRequest> requests;
        std::vector<Box> taken;
        for (int i = 0; i < 8; ++i) {
            const LabelRequest& request = requests.emplace_back(
                LabelRequest{300.0 + static_cast<int>(random() % 60),
                             250.0 + static_cast<int>(random() % 60), 120, 16});
            taken.push_back({request.x - 5, request.y - 5, request.x + 5, request.y + 5});
        }
        for (const std::optional<Box>& box : placeLabels(requests, taken, {}, {0, 0, 700, 550})) {
            REQUIRE(box);
            REQUIRE(std::none_of(taken.begin(), taken.end(),
                                 [&](const Box& other) { return box->overlaps(other); }));
            taken.push_back(*box);
        }
    }
}

TEST_CASE("report: text stays text, and numbers read well") {
    CHECK(csvCell("=cmd|\"x\"") == "\"'=cmd|\"\"x\"\"\"");
    CHECK(csvCell(" @a\nb") == "\"' @a b\"");
    CHECK(printable("a\033[2J\r\u009B\u00E9\n") == "a?[2J??\u00E9\n");
    CHECK(roughly(8.9565) == "8.96");
    CHECK(roughly(9.9996) == "10.0");
    CHECK(roughly(1030) == "1030");
    CHECK(secondsText(0.0123) == "12.3 ms");
    CHECK(bytesText(1536) == "1.5 KiB");
    for (const std::string_view name : allKindNames()) {
        CHECK(nameOf(*kindNamed(name)) == name);
    }
}

TEST_CASE("report: lines are wrapped and aligned by columns, not bytes") {
    std::string umlauts;
    std::string wide;
    for (int i = 0; i < 20; ++i) {
        umlauts += "äöüß ";
        wide += "行列 ";
    }
    CHECK(std::ranges::count(wrapped(umlauts, 1), '\n') == 1);
    CHECK(std::ranges::count(wrapped(wide, 1), '\n') == 1);
    CHECK(std::ranges::count(wrapped(wide, 2), '\n') == 2);
    const Finding finding{.places = {{"ü.cl", 1, "read", "größe;"}, {"u.cl", 2, "written", "行;"}}};
    CHECK_CONTAINS(findingText(finding, 0), "ü.cl:1   größe;   read\nu.cl:2   行;      written\n");
}
