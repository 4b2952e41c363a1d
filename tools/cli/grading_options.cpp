#include "cli/grading_options.h"

namespace gpulab {

void declareGradingRules(OptionParser parser, GradingRules& rules) {
    parser.choice(
        "--protection", rules.protection,
        {Protection::Bubblewrap, Protection::Landlock, Protection::User, Protection::None},
        "By default the strongest that works; none runs students' code with your rights");
    parser.choice("--visibility", rules.visibility,
                  {Visibility::Visible, Visibility::AfterDueDate, Visibility::AfterPublished,
                   Visibility::Hidden},
                  "Of the private cases, in the place of private.toml's");
    parser.flag("--untimed", rules.untimed, "Leave out timing that earns no marks");
    parser.flag("--keep-going", rules.keepGoing, "Start even if a scored stage cannot run");
}

Option declarePlatform(OptionParser parser, const char* name, std::optional<Platform>& platform) {
    return parser.choice(name, platform,
                         {Platform::Gradescope, Platform::PrairieLearn, Platform::Autolab},
                         "Where it will run");
}

} // namespace gpulab
