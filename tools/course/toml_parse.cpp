#include "course/submission.h"
#include "course/toml_depth.h"
#include "course/toml_table.h"

#include <gpulab/base/errors.h>

#include <toml.hpp>

#include <algorithm>
#include <sstream>

namespace gpulab {
namespace {

TomlNode convert(const toml::value& value, const std::string& key) {
    using Type = TomlNode::Type;
    TomlNode node{.key = key};
#if defined(TOML11_VERSION_MAJOR) && TOML11_VERSION_MAJOR >= 4
    node.line = static_cast<int>(value.location().first_line_number());
#else
    node.line = static_cast<int>(value.location().line());
#endif
    if (value.is_string()) {
        node.type = Type::Text;
        node.text = toml::get<std::string>(value);
    } else if (value.is_integer() || value.is_floating()) {
        node.type = Type::Number;
        node.number =
            value.is_integer() ? static_cast<double>(value.as_integer()) : value.as_floating();
    } else if (value.is_boolean()) {
        node.type = Type::Flag;
        node.number = value.as_boolean() ? 1 : 0;
    } else if (value.is_array()) {
        node.type = Type::List;
        for (const toml::value& element : value.as_array()) {
            node.children.push_back(convert(element, key));
        }
    } else if (value.is_table()) {
        node.type = Type::Table;
        for (const auto& [name, member] : value.as_table()) {
            node.children.push_back(convert(member, name));
        }
        std::ranges::sort(node.children, {}, &TomlNode::line);
    }
    return node;
}

/// Names a look-alike character on that line, as a clause; or gives "".
std::string strayOn(const std::string& text, int line) {
    const std::string row = Submission{.files = {{"it", text}}}.line("it", line);
    const std::vector<Finding> strays = strayCharacters(
        "it", std::string(std::max(line - 1, 0), '\n') + row.substr(0, row.find('#')));
    return strays.empty() ? "" : ", since " + strays[0].message + ".";
}

} // namespace

TomlNode parseToml(const std::string& text, const std::string& fileName) {
    refuseDeepNesting(text, fileName);
    try {
        std::istringstream stream(text);
        return convert(toml::parse(stream, fileName), "");
    } catch (const std::exception& error) {
        // Every version of toml11 quotes the lines at fault as " 12 | text".
        std::istringstream message(error.what());
        std::string place = fileName;
        std::string cause;
        for (std::string row; std::getline(message, row);) {
            std::istringstream words(row);
            int line = 0;
            char bar = 0;
            if (words >> line >> bar && bar == '|') {
                place = fileName + ":" + std::to_string(line);
                cause = strayOn(text, line);
            }
        }
        throw UsageError(place + ": this is not valid TOML" + cause + "\n" + error.what());
    }
}

} // namespace gpulab
