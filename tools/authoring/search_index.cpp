#include "authoring/search_index.h"

#include "report/text.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <algorithm>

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
    explicit SearchScripts(FileTree& site) : site_(site) {
        const std::string& list = site["search/searchdata.js"];
        const std::size_t begin = list.find('"') + 1;
        letters_ = list.substr(begin, list.find('"', begin) - begin);
    }

    /// For the words of `text` from `first` on.
    void add(const std::string& text, const std::string& address, const std::string& page,
             std::size_t first = 0) {
        const std::string key = lowercase(text);
        for (std::size_t at = first; at < key.size(); ++at) {
            const bool begins = std::isalnum(static_cast<unsigned char>(key[at])) != 0 &&
                                (at == 0 || !isWordByte(key[at - 1]));
            const std::string script = fmt::format("search/all_{:x}.js", letters_.find(key[at]));
            if (begins && site_.contains(script)) {
                site_[script] +=
                    fmt::format("searchData.push(['{}_h{}',['{}',['../{}',1,'{}']]]);\n",
                                withOthersAs(key.substr(at), "_{:02x}"), ++count_,
                                withOthersAs(text, "&#{};"), address, withOthersAs(page, "&#{};"));
            }
        }
    }

private:
    FileTree& site_;
    std::string letters_;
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

} // namespace gpulab
