#include "classroom/dates.h"

#include "classroom/person.h"

#include <gpulab/base/errors.h>
#include <gpulab/base/text.h>

#include <cctz/time_zone.h>
#include <fmt/format.h>
#include <unicode/dtfmtsym.h>

#include <map>
#include <regex>
#include <set>
#include <span>

namespace gpulab {

namespace {

using MonthNames = std::map<std::string, std::set<int>>;

constexpr const char* clockFormat = "%Y-%m-%d %H:%M:%S";

void addMonthNames(MonthNames& months, const icu::Locale& locale,
                   icu::DateFormatSymbols::DtWidthType width) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::DateFormatSymbols symbols(locale, status);
    for (const auto use : {icu::DateFormatSymbols::FORMAT, icu::DateFormatSymbols::STANDALONE}) {
        std::int32_t count = 0;
        const icu::UnicodeString* names = symbols.getMonths(count, use, width);
        int month = 0;
        for (const icu::UnicodeString& name : std::span(names, count)) {
            std::string text;
            months[lettersAndDigits(name.toUTF8String(text))].insert(++month);
        }
    }
}

MonthNames englishMonths() {
    MonthNames months{{"sept", {9}}};
    addMonthNames(months, icu::Locale::getEnglish(), icu::DateFormatSymbols::WIDE);
    addMonthNames(months, icu::Locale::getEnglish(), icu::DateFormatSymbols::ABBREVIATED);
    return months;
}

MonthNames monthsOfAllLanguages() {
    MonthNames months;
    std::int32_t count = 0;
    const icu::Locale* locales = icu::Locale::getAvailableLocales(count);
    for (const icu::Locale& locale : std::span(locales, count)) {
        if (*locale.getCountry() == '\0') {
            addMonthNames(months, locale, icu::DateFormatSymbols::WIDE);
        }
    }
    return months;
}

/// 0 unless the words name one month. Some names mean different months in different languages.
int monthAmong(const std::vector<std::string>& words, const MonthNames& names) {
    std::set<int> months;
    for (const std::string& word : words) {
        if (const auto found = names.find(word); found != names.end()) {
            months.insert(found->second.begin(), found->second.end());
        }
    }
    return months.size() == 1 ? *months.begin() : 0;
}

int monthNamedIn(const std::string& text) {
    static const MonthNames english = englishMonths();
    if (const int month = monthAmong(sortedWords(text), english); month != 0) {
        return month;
    }
    static const MonthNames all = monthsOfAllLanguages();
    return monthAmong(sortedWords(text), all);
}

cctz::civil_day dayIn(const std::string& text) {
    static const std::regex digits(R"(\d{1,5})");
    std::vector<int> numbers;
    for (std::sregex_iterator at(text.begin(), text.end(), digits), end; at != end; ++at) {
        numbers.push_back(std::stoi(at->str()));
    }
    int year = 0;
    int month = 0;
    int day = 0;
    if (numbers.size() == 3 && numbers[0] > 31) {
        year = numbers[0];
        month = numbers[1];
        day = numbers[2];
    } else if (numbers.size() == 3) {
        throw UsageError("its day and month could be either way round");
    } else if (numbers.size() == 2) {
        std::tie(day, year) = std::minmax(numbers[0], numbers[1]);
        month = monthNamedIn(text);
    }
    if (year < 1970 || year > 9999 || month == 0) {
        throw UsageError("it needs a year, a month and a day");
    }
    const cctz::civil_day date(year, month, day);
    if (date.month() != month || date.day() != day) {
        throw UsageError("the calendar has no such day");
    }
    return date;
}

/// The name under which a zone is stored.
std::string zoneNameOf(const std::string& text) {
    static const std::regex offset(R"((?:utc|gmt)? ?([+-])(\d\d?)(?::?([0-5]\d))?)");
    const std::string lower = lowercase(text);
    if (lower == "z" || lower == "utc" || lower == "gmt") {
        return "UTC";
    }
    std::smatch m;
    if (std::regex_match(lower, m, offset)) {
        return fmt::format("{}{:0>2}:{:0>2}", m.str(1), m.str(2), m.str(3));
    }
    return text;
}

cctz::time_zone zoneNamed(const std::string& name) {
    static const std::regex offset(R"(([+-])(0\d|1[0-4]):([0-5]\d))");
    // Not abbreviations: CST, for one, means several zones.
    static const std::regex place(R"([A-Za-z]+(/[\w+-]+)+)");
    std::smatch m;
    if (std::regex_match(name, m, offset)) {
        const std::chrono::minutes ahead(60 * std::stoi(m[2]) + std::stoi(m[3]));
        return cctz::fixed_time_zone(m[1] == "+" ? ahead : -ahead);
    }
    cctz::time_zone zone;
    if (name != "UTC" && !(std::regex_match(name, place) && cctz::load_time_zone(name, &zone))) {
        throw UsageError(fmt::format("'{}' is not a time zone such as America/New_York, -05:00 or "
                                     "UTC. The package tzdata has the names",
                                     name));
    }
    return zone;
}

cctz::time_zone::civil_lookup lookUp(const DateTime& time, const std::string& usualZone) {
    const cctz::time_zone utc = cctz::utc_time_zone();
    cctz::time_point<cctz::seconds> asIfUtc;
    cctz::parse(clockFormat, time.clock, utc, &asIfUtc);
    return zoneNamed(time.zone.empty() ? usualZone : time.zone).lookup(cctz::convert(asIfUtc, utc));
}

} // namespace

DateTime parseDateTime(const std::string& text) {
    static const std::regex wideSpace("\u00A0|\u202F");
    static const std::regex pattern(R"((\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?)" // The time,
                                    R"( *(?:([ap])\.? ?m\b\.?)?)" // the half of the day,
                                    R"([ ,]*\(?([^()]*)\)? *)",   // and the zone.
                                    std::regex::icase);
    const std::string line = std::regex_replace(text.substr(0, 200), wideSpace, " ");
    std::smatch m;
    const std::size_t colon = std::min(line.find(':'), line.size());
    const std::size_t start = line.substr(0, colon).find_last_not_of("0123456789") + 1;
    const std::string time = line.substr(start);
    if (!std::regex_match(time, m, pattern)) {
        throw UsageError("it needs a date, and then a time with hours and minutes");
    }
    int hour = std::stoi(m[1]);
    const int minute = std::stoi(m[2]);
    const int second = m[3].matched ? std::stoi(m[3]) : 0;
    const bool midnight = hour == 24 && minute == 0 && second == 0;
    if ((m[4].matched ? hour < 1 || hour > 12 : hour > 23 && !midnight) || minute > 59 ||
        second > 59) {
        throw UsageError("a clock shows no such time");
    }
    if (m[4].matched) {
        hour = hour % 12 + (lowercase(m.str(4)) == "p" ? 12 : 0);
    }
    const cctz::civil_day day = dayIn(line.substr(0, start));
    const cctz::civil_second clock(day.year(), day.month(), day.day(), hour, minute, second);
    const cctz::time_zone utc = cctz::utc_time_zone();
    std::string zone = m[5];
    zone.erase(zone.find_last_not_of(' ') + 1);
    DateTime result{cctz::format(clockFormat, cctz::convert(clock, utc), utc), zoneNameOf(zone)};
    lookUp(result, "UTC");
    return result;
}

DateTime dateTimeIn(const std::string& text) {
    try {
        return parseDateTime(text);
    } catch (const UsageError&) {
        return {};
    }
}

DateTime parseDueDate(const std::string& text, const std::string& usualZone) {
    try {
        DateTime due = parseDateTime(text);
        if (due.zone.empty()) {
            due.zone = usualZone;
        }
        if (lookUp(due, "").kind != cctz::time_zone::civil_lookup::UNIQUE) {
            throw UsageError("the clocks of " + due.zone + " change then, so it needs an offset");
        }
        return due;
    } catch (const UsageError& error) {
        throw UsageError(fmt::format("--due \"{}\": {}. Write it like \"2027-03-01 23:59 "
                                     "Europe/Berlin\" or \"2027-03-01 11:59 PM -05:00\".",
                                     text, error.what()));
    }
}

std::int64_t secondsOf(const DateTime& time, const std::string& usualZone) {
    return lookUp(time, usualZone).pre.time_since_epoch().count();
}

DateTime daysAfter(const DateTime& time, int days) {
    const auto asIfUtc = lookUp({time.clock, "UTC"}, "").pre + std::chrono::hours(24) * days;
    return {cctz::format(clockFormat, asIfUtc, cctz::utc_time_zone()), time.zone};
}

bool isEarlier(const DateTime& first, const DateTime& second) {
    return first.known() && second.known() && secondsOf(first, "UTC") < secondsOf(second, "UTC");
}

std::string describe(const DateTime& time) {
    const auto instant = lookUp(time, "UTC").pre;
    const cctz::time_zone zone = zoneNamed(time.zone);
    const std::string local = fmt::format(
        "{} {} {} {}", cctz::format("%A", instant, zone), cctz::convert(instant, zone).day(),
        cctz::format("%B %Y, %H:%M:%S", instant, zone), time.zone);
    return time.zone == "UTC"
               ? local
               : local + cctz::format(" (%Y-%m-%d %H:%M UTC)", instant, cctz::utc_time_zone());
}

} // namespace gpulab
