// Keeps a folder up to date with files that the kit writes, and never loses what a user changed.
#pragma once

#include "classroom/file_tree.h"
#include "report/json.h"

namespace gpulab {

class KeptFolder {
public:
    /// `record` is the name of the file in `folder` that says what was written last.
    /// @throws UsageError if that file is damaged or of a newer format, or `folder` is a file.
    KeptFolder(fs::path folder, std::string record);

    /// The ids that the last update was limited to; none if it was not.
    const std::vector<std::string>& selection() const { return selection_; }

    /// The paths that the last update wrote.
    std::vector<std::string> paths() const;

    /// @throws UsageError if the folder has no record, and holds something else where one of
    /// `files` goes.
    void refuseOthersFiles(const FileTree& files) const;

    /// Writes `files`, and removes those of the last update that are not among them. A file that is
    /// not as the last update left it stays, and its new version is put beside it.
    /// @throws UsageError, before any change, if a link or a file stands where a folder must be.
    FolderChanges update(const FileTree& files, const std::vector<std::string>& selection = {});

private:
    /// Whether the kit may replace or remove the file that is at `path`.
    bool isOurs(const std::string& path, const std::string& hash) const;
    void refuseDetour(const fs::path& path) const;
    void write(const std::string& path, const std::string& bytes) const;

    fs::path folder_;
    std::string record_;
    std::map<std::string, std::string> hashes_;
    std::vector<std::string> selection_;
};

} // namespace gpulab
