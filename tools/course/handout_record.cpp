#include "course/handout_record.h"

#include <gpulab/base/files.h>
#include <gpulab/base/text.h>

#include <nlohmann/json.hpp>

namespace gpulab {

std::string handedOutHash(const std::string& bytes) {
    return contentHash(decodeText(bytes));
}

std::map<std::string, std::string> handedOutHashes(const std::string& text, const char* member) {
    using nlohmann::json;
    const auto shallow = [](int depth, json::parse_event_t, nlohmann::json&) { return depth < 3; };
    const auto document = json::parse(decodeText(text), shallow, false);
    std::map<std::string, std::string> hashes;
    if (document.contains(member) && document[member].is_object()) {
        for (const auto& [path, hash] : document[member].items()) {
            if (hash.is_string()) {
                hashes[path] = hash;
            }
        }
    }
    return hashes;
}

} // namespace gpulab
