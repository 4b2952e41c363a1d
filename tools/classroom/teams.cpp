#include "classroom/teams.h"

#include "classroom/csv.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/files.h>

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace gpulab {

namespace {

std::vector<std::string> filledCells(const Csv& csv, std::size_t row) {
    std::vector<std::string> cells(csv.columns(row));
    for (std::size_t column = 0; column < csv.columns(row); ++column) {
        cells[column] = csv.cell(row, column);
    }
    std::erase(cells, "");
    return cells;
}

bool isTeamTitle(const std::string& cell) {
    static const std::regex title(
        "(team|group|members?|students?|partners?|names?|ids?|emails?|"
        "address|logins?|user|number|no|"
        "first|second|third|exercises?|notes?|comments?|remarks?)+(\\d*|[a-d])");
    return cell.size() < 100 && std::regex_match(lettersAndDigits(cell), title);
}

std::optional<std::size_t> teamsHeader(const Csv& csv, const Students& students) {
    for (std::size_t row = 0; row < csv.rows(); ++row) {
        if (csv.isComment(row)) {
            continue;
        }
        const std::vector<std::string> cells = filledCells(csv, row);
        if (std::ranges::any_of(cells, [&](auto& cell) { return !students.find(cell).empty(); })) {
            break;
        }
        if (cells.size() > 1 && std::ranges::all_of(cells, isTeamTitle)) {
            return row;
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<std::vector<StudentIndex>> readTeams(const fs::path& file, const std::string& exercise,
                                                 const Course& course, const Students& students) {
    const Csv csv(fs::exists(file) ? readFile(file) : "", file);
    const std::optional<std::size_t> header = teamsHeader(csv, students);
    const auto titled = [&](std::initializer_list<const char*> titles) {
        return csv.column(titles, header.value_or(csv.rows())).value_or(SIZE_MAX);
    };
    const std::size_t label =
        titled({"team", "group", "team name", "group name", "team id", "team number"});
    const std::size_t remark =
        titled({"note", "notes", "comment", "comments", "remark", "remarks"});

    std::map<std::string, std::vector<StudentIndex>> teams;
    std::map<StudentIndex, std::string> teamOf;
    for (std::size_t row = header ? *header + 1 : 0; row < csv.rows(); ++row) {
        const std::vector<std::string> cells = filledCells(csv, row);
        // A line with one cell, ahead of every team, is a title.
        if (cells.empty() || csv.isComment(row) ||
            (!header && teams.empty() && cells.size() == 1 && students.find(cells[0]).empty())) {
            continue;
        }
        std::vector<std::string> words;
        std::set<std::string> exercises;
        for (std::size_t column = 0; column < csv.columns(row); ++column) {
            std::string cell = csv.cell(row, column);
            if (course.find(cell) != nullptr) {
                exercises.insert(cell);
            } else if (!cell.empty() && column != label && column != remark) {
                words.push_back(std::move(cell));
            }
        }
        if (!exercises.empty() && !exercises.contains(exercise)) {
            continue;
        }
        const std::string name = csv.cell(row, label);
        const std::string team = name.empty() ? std::to_string(row) : "team " + caseFolded(name);
        try {
            for (const std::string& word : words) {
                for (const StudentIndex student : students.named(word)) {
                    if (const auto [known, fresh] = teamOf.emplace(student, team); fresh) {
                        teams[team].push_back(student);
                    } else if (known->second != team) {
                        throw UsageError(fmt::format(
                            "'{}' is in an earlier team too. To let a row hold for one exercise "
                            "only, put that exercise's id in it.",
                            word));
                    }
                }
            }
        } catch (const UsageError& error) {
            throw UsageError(csv.placeOf(row) + ": " + error.what());
        }
    }
    std::vector<std::vector<StudentIndex>> all;
    all.reserve(teams.size());
    for (auto& [name, members] : teams) {
        all.push_back(std::move(members));
    }
    return all;
}

} // namespace gpulab
