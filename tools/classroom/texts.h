// Students' source files, starters and gradebooks, each kept once under its SHA-256.
#pragma once

#include <gpulab/base/files.h>

#include <map>
#include <set>

namespace gpulab {

/// The hash of each file's text, by the file's name.
using FileHashes = std::map<std::string, std::string>;

class Texts {
public:
    /// Nothing is written in `folder` before keep().
    explicit Texts(std::filesystem::path folder) : folder_(std::move(folder)) {}

    /// Returns its hash.
    std::string add(const std::string& text);

    /// @throws UsageError if it is gone or has been changed.
    std::string operator[](const std::string& hash) const;

    /// Copies these into the folder. The others go when this object does.
    void keep(const std::set<std::string>& hashes) const;
    void removeAllBut(const std::set<std::string>& hashes) const;

private:
    std::filesystem::path folder_;
    ScratchFolder added_;
};

} // namespace gpulab
