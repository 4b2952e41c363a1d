#include "classroom/person.h"

#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/ranges.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>

#include <algorithm>

namespace gpulab {

namespace {

enum class Accents : std::uint8_t { Keep, Drop };

icu::UnicodeString normalized(const std::string& text, Accents accents) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::Normalizer2* form = icu::Normalizer2::getInstance(
        nullptr, "nfkc_cf", accents == Accents::Keep ? UNORM2_COMPOSE : UNORM2_DECOMPOSE, status);
    if (U_FAILURE(status) != 0) {
        throw MachineError("ICU's data is missing. Install its package again.");
    }
    return form->normalize(icu::UnicodeString::fromUTF8(text), status);
}

/// An apostrophe does not end a word, since platforms drop it from folders' names.
std::vector<std::string> wordsIn(const std::string& text, Accents accents) {
    const icu::UnicodeString all = normalized(text, accents);
    std::vector<std::string> words(1);
    for (std::int32_t i = 0; i < all.length(); i = all.moveIndex32(i, 1)) {
        const UChar32 c = all.char32At(i);
        const bool mark = (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0;
        const bool accent = ublock_getCode(c) == UBLOCK_COMBINING_DIACRITICAL_MARKS;
        if (c == U'\'' || c == U'\u2019' || (accent && accents == Accents::Drop)) {
            continue;
        }
        if (mark || u_isalnum(c) != 0) {
            icu::UnicodeString(c).toUTF8String(words.back());
        } else {
            words.emplace_back();
        }
    }
    std::erase(words, "");
    return words;
}

} // namespace

std::string caseFolded(const std::string& text) {
    std::string result;
    return trimmed(normalized(text, Accents::Keep).toUTF8String(result));
}

std::string comparableName(const std::string& name) {
    const std::size_t comma = name.find(',');
    const std::string inOrder =
        comma == name.npos ? name : name.substr(comma + 1) + " " + name.substr(0, comma);
    return fmt::format("{}", fmt::join(wordsIn(inOrder, Accents::Keep), " "));
}

std::vector<std::string> sortedWords(const std::string& name) {
    std::vector<std::string> words = wordsIn(name, Accents::Drop);
    std::ranges::sort(words);
    return words;
}

std::string lettersAndDigits(const std::string& text) {
    return fmt::format("{}", fmt::join(wordsIn(text, Accents::Drop), ""));
}

} // namespace gpulab
