#include "classroom/page.h"

#include "report/text.h"

#include <kainjow/mustache.hpp>
#include <nettle/base64.h>

namespace gpulab {

namespace {

namespace mustache = kainjow::mustache;

mustache::data dataOf(const Json& json) {
    if (json.is_string() && !json.get_ref<const std::string&>().empty()) {
        return printable(json.get<std::string>());
    }
    if (!json.is_structured()) { // So that a section on an empty string is left out.
        return json == true;
    }
    mustache::data data(json.is_array() ? mustache::data::type::list
                                        : mustache::data::type::object);
    for (const auto& [key, value] : json.items()) {
        if (json.is_array()) {
            data.push_back(dataOf(value));
        } else {
            data.set(key, dataOf(value));
        }
    }
    return data;
}

} // namespace

std::string renderPage(const Kit& kit, const std::string& name, const Json& data) {
    mustache::data all = dataOf(data);
    all.set("style", readFile(kit.data("pages") / "style.css"));
    return mustache::mustache(readFile(kit.data("pages") / "head.html") +
                              readFile(kit.data("pages") / name))
        .render(all);
}

std::string svgDataUrl(const std::string& svg) {
    std::string encoded(BASE64_ENCODE_RAW_LENGTH(svg.size()), '\0');
    base64_encode_raw(encoded.data(), svg.size(),
                      reinterpret_cast<const std::uint8_t*>(svg.data()));
    return "data:image/svg+xml;base64," + encoded;
}

} // namespace gpulab
