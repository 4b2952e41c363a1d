#include "page/listing.h"

#include "report/profile_view.h"
#include "report/text.h"
#include "result/units.h"

#include <gpulab/base/text.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include <set>
#include <sstream>

namespace gpulab {
namespace {

constexpr std::size_t longestWholeFile = 300, mostRows = 2000, mostColumns = 200;
constexpr int linesAround = 3;

Json trafficData(const Traffic& traffic) {
    if (traffic.requests == 0) {
        return Json::object();
    }
    return {{"requests", countOrBlank(traffic.requests)},
            {"cost",
             fmt::format("{:.1f} / {:.1f}", traffic.costPerRequest(), traffic.leastPerRequest())},
            {"wasteful", traffic.isWasteful()}};
}

Json countsData(const Counts& counts) {
    std::string notes = atomicsText(counts);
    if (notes.empty() && counts.barriers > 0) {
        notes = counted(counts.barriers, "time");
    }
    return {{"traffic", Json::array({trafficData(counts.global), trafficData(counts.local)})},
            {"flops", countOrBlank(counts.floatOperations)},
            {"idle", percentOrBlank(counts.idleFraction())},
            {"events", notes}};
}

Json rowsOf(const std::string& file, const std::string& source, const std::map<int, Counts>& ran,
            const Prediction& prediction) {
    const bool isWhole =
        static_cast<std::size_t>(std::ranges::count(source, '\n')) <= longestWholeFile;
    Json rows = Json::array();
    std::istringstream lines(source);
    int number = 0;
    int lastListed = 0;
    for (std::string text; std::getline(lines, text) && rows.size() < mostRows;) {
        const auto near = ran.lower_bound(++number - linesAround);
        if (!isWhole && (near == ran.end() || near->first > number + linesAround)) {
            continue;
        }
        Json row = countsData(ran.contains(number) ? ran.at(number) : Counts());
        const LineTime* time = prediction.lineAt(file, number);
        boost::replace_all(text, "\t", "    ");
        row.update({{"number", std::to_string(number)},
                    {"text", firstColumns(text, mostColumns)},
                    {"time", time != nullptr && prediction.seconds > 0
                                 ? percentOrBlank(time->total() / prediction.seconds)
                                 : ""},
                    {"followsGap", std::exchange(lastListed, number) != number - 1}});
        rows.push_back(std::move(row));
    }
    return rows;
}

} // namespace

Json listingsOf(const std::map<std::string, std::string>& sources, const Profile& profile,
                const Prediction& prediction, const GroupTrace* trace) {
    std::map<std::string, std::map<int, Counts>> ran;
    for (const LineCounts& line : profile.lines) {
        ran[line.file][line.line] = line.counts;
    }
    if (trace != nullptr) {
        for (const SourceLocation& place : trace->lines) {
            ran[place.file].try_emplace(place.line);
        }
    }
    Json listings = Json::array();
    for (const auto& [file, source] : sources) {
        if (ran.contains(file) && !source.empty()) {
            listings.push_back(
                {{"file", oneLine(file)}, {"rows", rowsOf(file, source, ran[file], prediction)}});
        }
    }
    return listings;
}

} // namespace gpulab
