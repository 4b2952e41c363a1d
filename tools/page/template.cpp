#include "page/template.h"

#include "problem/sha256.h"
#include "report/text.h"

#include <gpulab/base/text.h>

#include <kainjow/mustache.hpp>
#include <nettle/base64.h>

#include <algorithm>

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

std::string base64Of(std::string_view bytes) {
    std::string encoded(BASE64_ENCODE_RAW_LENGTH(bytes.size()), '\0');
    base64_encode_raw(encoded.data(), bytes.size(),
                      reinterpret_cast<const std::uint8_t*>(bytes.data()));
    return encoded;
}

} // namespace

std::string renderPage(const Kit& kit, const std::string& name, const Json& data,
                       const std::vector<std::string>& scripts) {
    // A browser hashes a script with its line ends made plain.
    const auto asset = [&](const std::string& file) {
        return decodeText(readFile(kit.data("pages") / file));
    };
    mustache::data all = dataOf(data);
    const bool steps = std::ranges::count(scripts, "stepper.js") > 0;
    all.set("style", asset("style.css") + (steps ? asset("stepper.css") : ""));
    if (!scripts.empty()) {
        std::string script;
        for (const std::string& file : scripts) {
            script += asset(file);
        }
        all.set("scriptHash", "sha256-" + base64Of(sha256Digest(script)));
        all.set("script", script);
    }
    all.set("finding", mustache::partial([&] { return asset("finding.html"); }));
    return mustache::mustache(asset("head.html") + asset(name)).render(all);
}

std::string htmlWithCode(const std::string& text) {
    std::string html = mustache::html_escape(text);
    for (std::size_t open = 0; (open = html.find('`', open)) != html.npos;) {
        const std::size_t close = html.find('`', open + 1);
        if (close == html.npos) {
            break;
        }
        html.replace(close, 1, "</code>").replace(open, 1, "<code>");
        open = close;
    }
    return html;
}

std::string svgDataUrl(const std::string& svg) {
    return "data:image/svg+xml;base64," + base64Of(svg);
}

} // namespace gpulab
