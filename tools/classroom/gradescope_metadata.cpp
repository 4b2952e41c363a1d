// Most of the file is the graders' output for every attempt, which can reach tens of MB. As a tree
// of YAML::Node that would take gigabytes, so this listens to yaml-cpp's events instead.
#include "classroom/gradescope_metadata.h"

#include "classroom/archive_reader.h"

#include <gpulab/base/text.h>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <istream>
#include <optional>
#include <utility>

namespace gpulab {

namespace {

constexpr std::size_t maxYamlDepth = 100, maxYamlValues = 5'000'000;

/// Within brackets yaml-cpp reads ahead without limit, and keeps 240 bytes for each that it reads.
constexpr std::size_t maxYamlLookahead = 2 << 20;

[[noreturn]] void throwBadMetadata(const std::string& problem) {
    throw ReadError("its submission_metadata.yml " + problem);
}

/// Hands the text to the parser, and takes the parser's events.
class MetadataReader : public std::streambuf, public YAML::EventHandler {
public:
    explicit MetadataReader(std::string text) : text_(std::move(text)) {}

    std::map<std::string, GradescopeEntry> entries;

private:
    /// An open map or list. A map has a key while it waits for that key's value.
    struct Level {
        bool isMap;
        std::optional<std::string> key;
    };

    int_type underflow() override {
        if (offered_ - offeredAtLastValue_ > maxYamlLookahead) {
            throwBadMetadata("has a value that is larger than the limit of 2 MiB");
        }
        char* begin = text_.data() + offered_;
        offered_ = std::min(offered_ + 4096, text_.size());
        setg(begin, begin, text_.data() + offered_);
        return gptr() == egptr() ? traits_type::eof() : traits_type::to_int_type(*begin);
    }

    void OnDocumentStart(const YAML::Mark&) override {}
    void OnDocumentEnd() override {}
    void OnNull(const YAML::Mark&, YAML::anchor_t) override { addValue(""); }
    /// Only a scalar is repeated, so aliases cannot multiply the work.
    void OnAlias(const YAML::Mark&, YAML::anchor_t anchor) override { addValue(anchors_[anchor]); }
    void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t anchor,
                  const std::string& value) override {
        anchors_[anchor] = firstBytes(value, 1000);
        addValue(anchors_[anchor]);
    }
    void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                         YAML::EmitterStyle::value) override {
        open(false);
    }
    void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                    YAML::EmitterStyle::value) override {
        open(true);
    }
    void OnSequenceEnd() override { OnMapEnd(); }
    void OnMapEnd() override {
        path_.pop_back();
        addValue("");
    }

    /// The submission that the parser is in, or null.
    GradescopeEntry* entry() {
        const std::string folder = path_.empty() ? "" : path_[0].key.value_or("");
        return folder.starts_with("submission_") ? &entries[folder] : nullptr;
    }

    bool inSubmitter() {
        return path_.size() == 4 && path_[1].key == ":submitters" && path_[3].isMap &&
               entry() != nullptr;
    }

    void open(bool isMap) {
        path_.push_back({isMap, std::nullopt});
        if (path_.size() > maxYamlDepth) {
            throwBadMetadata(fmt::format("is nested more than {} deep", maxYamlDepth));
        }
        if (inSubmitter()) {
            entry()->submitters.push_back({.numbering = Numbering::School});
        }
    }

    void addValue(const std::string& value) {
        offeredAtLastValue_ = offered_;
        if (++values_ > maxYamlValues) {
            throwBadMetadata(fmt::format("has more than {} values", maxYamlValues));
        }
        if (path_.empty() || !path_.back().isMap) {
            return;
        }
        std::optional<std::string>& key = path_.back().key;
        if (!key) {
            key = value;
            return;
        }
        if (inSubmitter()) {
            Person& person = entry()->submitters.back();
            for (const auto& [name, field] : {std::pair{":name", &person.name},
                                              {":sid", &person.id},
                                              {":email", &person.email}}) {
                if (key == name) {
                    *field = toUtf8(value, "UTF-8");
                }
            }
        } else if (GradescopeEntry* submission = path_.size() <= 2 ? entry() : nullptr;
                   submission != nullptr && key == ":created_at" && !submission->time.known()) {
            submission->time = dateTimeIn(value);
            if (submission->time.zone.empty()) {
                submission->time.zone = "UTC";
            }
        }
        key.reset();
    }

    std::string text_;
    std::size_t offered_ = 0, offeredAtLastValue_ = 0, values_ = 0;
    std::vector<Level> path_;
    std::map<YAML::anchor_t, std::string> anchors_;
};

} // namespace

std::map<std::string, GradescopeEntry> readGradescopeMetadata(std::string text) {
    // Ruby writes YAML 1.1, in which these end a line. yaml-cpp does not know that.
    for (const char* lineEnd : {"\u0085", "\u2028", "\u2029"}) {
        boost::replace_all(text, lineEnd, "\n");
    }
    MetadataReader reader(std::move(text));
    std::istream stream(&reader);
    try {
        YAML::Parser(stream).HandleNextDocument(reader);
    } catch (const YAML::Exception& error) {
        throwBadMetadata(fmt::format("is not valid YAML on line {}: {}", error.mark.line + 1,
                                     toUtf8(firstBytes(error.msg, 200), "UTF-8")));
    }
    return std::move(reader.entries);
}

} // namespace gpulab
