#include "classroom/texts.h"

#include "problem/sha256.h"

#include <gpulab/base/errors.h>

namespace gpulab {

namespace fs = std::filesystem;

std::string Texts::add(const std::string& text) {
    std::string hash = sha256(text);
    if (!fs::exists(added_.path() / hash)) {
        writeFile(added_.path() / hash, text);
    }
    return hash;
}

std::string Texts::operator[](const std::string& hash) const {
    for (const fs::path& file : {added_.path() / hash, folder_ / hash}) {
        if (std::string text = fs::exists(file) ? readFile(file) : ""; sha256(text) == hash) {
            return text;
        }
    }
    throw UsageError((folder_ / hash).string() +
                     " is missing or damaged. Restore it, or give the download or the "
                     "gradebook that it came from again.");
}

void Texts::keep(const std::set<std::string>& hashes) const {
    for (const std::string& hash : hashes) {
        const fs::path file = folder_ / hash;
        if (fs::exists(added_.path() / hash) &&
            (!fs::exists(file) || sha256(readFile(file)) != hash)) {
            writeFile(file, (*this)[hash], Flush::ToDisk);
        }
    }
}

void Texts::removeAllBut(const std::set<std::string>& hashes) const {
    std::error_code absent;
    for (const fs::path& file : fs::directory_iterator(folder_, absent)) {
        const std::string name = file.filename();
        if (isSha256(name) && !hashes.contains(name)) {
            fs::remove(file, absent);
        }
    }
}

} // namespace gpulab
