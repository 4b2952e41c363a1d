#include "classroom/junit.h"

#include "report/text.h"

#include <pugixml.hpp>

#include <map>
#include <sstream>

namespace gpulab {

namespace {

/// XML forbids U+FFFE and U+FFFF as well as the control characters.
std::string allowed(const std::string& text) {
    std::string safe = printable(text);
    for (const char* forbidden : {"\xEF\xBF\xBE", "\xEF\xBF\xBF"}) {
        for (std::size_t at = 0; (at = safe.find(forbidden, at)) != std::string::npos;) {
            safe.replace(at, 3, "?");
        }
    }
    return safe;
}

} // namespace

std::string junitSuite(const std::string& student, const std::vector<Result>& results) {
    pugi::xml_document document;
    pugi::xml_node suite = document.append_child("testsuite");
    suite.append_attribute("name") = allowed(student).c_str();
    std::map<CheckStatus, unsigned> counts;
    for (const Result& whole : results) {
        const Result result = whole.forStudent();
        for (const Check& check : result.checks) {
            // GitLab drops cases of one name, and reads the text; Jenkins reads the message.
            pugi::xml_node test = suite.append_child("testcase");
            test.append_attribute("classname") = allowed(student + "." + result.exercise).c_str();
            test.append_attribute("name") =
                allowed(student + ": " + result.exercise + ": " + titleOf(check)).c_str();
            ++counts[check.status];
            if (check.status == CheckStatus::NotRun) {
                test.append_child("skipped").append_attribute("message") =
                    allowed(check.reason).c_str();
            } else if (check.status == CheckStatus::Failed) {
                pugi::xml_node failure = test.append_child("failure");
                failure.append_attribute("type") =
                    std::string(nameOf(check.findings.at(0).kind)).c_str();
                failure.append_attribute("message") = allowed(check.findings[0].message).c_str();
                failure.text() = allowed(checkText(result, check)).c_str();
            }
        }
    }
    suite.append_attribute("tests") =
        counts[CheckStatus::Passed] + counts[CheckStatus::Failed] + counts[CheckStatus::NotRun];
    suite.append_attribute("failures") = counts[CheckStatus::Failed];
    suite.append_attribute("skipped") = counts[CheckStatus::NotRun];
    std::ostringstream text;
    suite.print(text, "  ");
    return text.str();
}

std::string junitDocument(const std::string& suites) {
    return "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n" + suites +
           "</testsuites>\n";
}

} // namespace gpulab
