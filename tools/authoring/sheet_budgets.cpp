#include "authoring/sheet_budgets.h"

#include <fmt/format.h>

#include <cmath>
#include <regex>
#include <sstream>

namespace gpulab {
namespace {

std::vector<double> numbersUnderMarks(const std::string& sheet) {
    static const std::regex pointsOfStage(R"(^\| *[a-z]+ *\| *[0-9.]+ *\|)");
    static const std::regex number(R"(([0-9]{1,12}(\.[0-9]{1,12})?)( ?%)?|\btwice\b)");
    std::vector<double> numbers;
    std::istringstream lines(sheet);
    bool underMarks = false;
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("## ")) {
            underMarks = line.starts_with("## Marks");
        }
        if (!underMarks) {
            continue;
        }
        line = std::regex_replace(line, pointsOfStage, "");
        for (std::sregex_iterator match(line.begin(), line.end(), number), end; match != end;
             ++match) {
            const double value = match->str() == "twice" ? 2 : std::stod(match->str(1));
            numbers.push_back((*match)[3].matched ? value / 100 : value);
        }
    }
    return numbers;
}

} // namespace

std::vector<std::string> unstatedBudgets(const std::string& sheet, const Rubric& rubric) {
    std::map<std::string_view, double> budgets = rubric.budgets.byKey();
    if (rubric.scores(Stage::Speed)) {
        budgets["target"] = rubric.speedTarget;
    }
    std::vector<double> numbers = numbersUnderMarks(sheet);
    std::vector<std::string> unstated;
    for (const auto& budget : budgets) {
        const auto stated = std::ranges::find_if(
            numbers, [&](double number) { return std::abs(number - budget.second) < 1e-9; });
        if (stated != numbers.end()) {
            numbers.erase(stated);
        } else {
            unstated.push_back(fmt::format("{} = {}", budget.first, budget.second));
        }
    }
    return unstated;
}

} // namespace gpulab
