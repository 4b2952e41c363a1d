// libarchive takes and gives names in the thread's character set, and none that it cannot convert.
#pragma once

#include <clocale>

namespace gpulab {

/// The thread's character set is UTF-8 while this lives.
class Utf8Locale {
public:
    Utf8Locale() : utf8_(newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), before_(uselocale(utf8_)) {}
    Utf8Locale(const Utf8Locale&) = delete;
    Utf8Locale& operator=(const Utf8Locale&) = delete;
    ~Utf8Locale() {
        uselocale(before_);
        if (utf8_ != nullptr) {
            freelocale(utf8_);
        }
    }

private:
    locale_t utf8_, before_;
};

} // namespace gpulab
