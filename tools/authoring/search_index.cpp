#include "authoring/search_index.h"

#include "report/text.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>
#include <regex>

namespace gpulab {

namespace {

bool isWordByte(unsigned char c) {
    return c >= 0x80 || std::isalnum(c) != 0;
}

std::string withOthersAs(const std::string& text, const char* format) {
    std::string escaped;
    for (const unsigned char c : oneLine(text)) {
        escaped += isWordByte(c) ? std::string(1, static_cast<char>(c))
                                 : fmt::format(fmt::runtime(format), unsigned{c});
    }
    return escaped;
}

/// It has one script for each first letter, numbered as the letters are listed in searchdata.js.
class SearchScripts {
public:
    explicit SearchScripts(FileTree& site) : site_(site) {}

    /// For the words of `text` from `first` on.
    void add(const std::string& text, const std::string& address, const std::string& page,
             std::size_t first = 0) {
        const std::string key = lowercase(text);
        for (std::size_t at = first; at < key.size(); ++at) {
            const bool begins = std::isalnum(static_cast<unsigned char>(key[at])) != 0 &&
                                (at == 0 || !isWordByte(key[at - 1]));
            if (begins) {
                scriptFor(key[at]) +=
                    fmt::format("searchData.push(['{}_h{}',['{}',['../{}',1,'{}']]]);\n",
                                withOthersAs(key.substr(at), "_{:02x}"), ++count_,
                                withOthersAs(text, "&#{};"), address, withOthersAs(page, "&#{};"));
            }
        }
    }

private:
    /// Starts one if no name or title begins with `letter`.
    std::string& scriptFor(char letter) {
        std::string& list = site_["search/searchdata.js"];
        const std::size_t begin = list.find('"') + 1;
        const std::size_t end = list.find('"', begin);
        const std::size_t at = std::min(list.find(letter, begin), end);
        // The browser counts characters, and UTF-8 has several bytes for some.
        const auto number = std::ranges::count_if(list.substr(begin, at - begin),
                                                  [](char c) { return (c & 0xC0) != 0x80; });
        const std::string name = fmt::format("all_{:x}", number);
        if (at == end) {
            list.insert(end, 1, letter);
            site_["search/" + name + ".js"] = "var searchData = [];\n";
            if (const auto first = site_.find("search/all_0.html"); first != site_.end()) {
                std::string page = first->second;
                site_["search/" + name + ".html"] = page.replace(page.find("all_0"), 5, name);
            }
        }
        return site_["search/" + name + ".js"];
    }

    FileTree& site_;
    int count_ = 0;
};

} // namespace

void addHeadingsToSearch(const std::vector<SitePage>& pages, FileTree& site) {
    if (std::ranges::any_of(site, [](const auto& file) {
            return file.first.starts_with("search/") &&
                   file.second.find("#manual-") != file.second.npos;
        })) {
        return;
    }
    std::map<std::string, int> uses;
    for (const SitePage& page : pages) {
        for (const PageSection& section : page.sections) {
            ++uses[section.title];
        }
    }
    SearchScripts scripts(site);
    for (const SitePage& page : pages) {
        scripts.add(page.title, page.id + ".html", "", 1); // Doxygen has the first word.
        for (const PageSection& section : page.sections) {
            if (section.level > 0 && uses[section.title] <= 3) { // Not those that every sheet has.
                scripts.add(section.title,
                            page.id + ".html#" + sectionIdOf(page.id, section.anchor), page.title);
            }
        }
    }
}

void dropSearchFilters(FileTree& site) {
    static const std::regex filter(R"(,\n *[1-9][0-9]*: "[^\n]*")");
    static const std::regex fileOfFilter(R"(search/(?!all_)[a-z]+_[0-9a-f]+\.(js|html))");
    std::string& lists = site["search/searchdata.js"];
    lists = std::regex_replace(lists, filter, "");
    std::erase_if(site,
                  [](const auto& file) { return std::regex_match(file.first, fileOfFilter); });
}

} // namespace gpulab
