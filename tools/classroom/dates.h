// Due dates and the times of handing in.
#pragma once

#include <cstdint>
#include <string>

namespace gpulab {

/// A reading of a clock. Nothing about it depends on the grader's own time zone.
struct DateTime {
    std::string clock; ///< "2027-03-01 23:59:00", or "" if the time is not known.
    std::string zone;  ///< "Europe/Berlin", "UTC" or "-05:00"; "" if the source does not say.

    bool known() const { return !clock.empty(); }
    bool operator==(const DateTime&) const = default;
};

/// Reads a date with its year first or its month by name, in any language, and a time of 12 or 24
/// hours, which a zone may follow. @throws UsageError that says what is wrong with it.
DateTime parseDateTime(const std::string& text);

/// The same, but unknown if it cannot be read.
DateTime dateTimeIn(const std::string& text);

/// With no zone of its own it takes `usualZone`.
/// @throws UsageError also if the clocks of its zone skip that time, or show it twice.
DateTime parseDueDate(const std::string& text, const std::string& usualZone);

/// Seconds since 1970. With no zone of its own it is read in `usualZone`.
std::int64_t secondsOf(const DateTime& time, const std::string& usualZone);

/// The same time on the clock, so many days later.
DateTime daysAfter(const DateTime& time, int days);

/// Whether both are known, and the first comes first. They must be of one source.
bool isEarlier(const DateTime& first, const DateTime& second);

/// "Monday 1 March 2027, 23:59:00 Europe/Berlin (2027-03-01 22:59 UTC)".
std::string describe(const DateTime& time);

} // namespace gpulab
