// The files that --out, --report and --html name. The kit replaces only what it wrote, and writes
// into no input.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace gpulab {

namespace fs = std::filesystem;

enum class OutputKind : std::uint8_t {
    Picture,
    ChartCsv,
    ChartJson,
    Pack,
    Bundle,
    ProgramReport,
    Page
};

class OutputFile {
public:
    /// Make it before the work begins. A picture's `path` must have the ending of a PictureFormat.
    /// @throws UsageError if `path` overlaps an input, or anything is there but an earlier output
    /// of this kind, or a page's name does not end as one.
    OutputFile(fs::path path, OutputKind kind, const std::vector<fs::path>& inputs = {});

    const fs::path& path() const { return path_; }
    OutputKind kind() const { return kind_; }

    /// @throws UsageError if another's file has appeared meanwhile, and MachineError.
    void write(const std::string& bytes) const;

private:
    void refuseForeignFile() const;

    fs::path path_;
    OutputKind kind_;
};

/// @throws UsageError if `out`, with links followed, is one of `inputs` or lies in one. An empty
/// input is passed over.
void refuseToWriteInto(const std::vector<fs::path>& inputs, const fs::path& out);

} // namespace gpulab
