#include "cli/generated.h"

#include "backends/kit.h"
#include "classroom/file_tree.h"
#include "course/course.h"
#include "report/text.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toolchain.h>

#include <algorithm>
#include <map>

namespace gpulab {

namespace {

std::string filledIn(const char* name, const std::map<std::string, std::string>& values) {
    FileTree tree;
    addFiles(tree, Kit::locate().data("templates") / name, name);
    fillIn(tree, values);
    return tree[name];
}

std::string roffText(const std::string& text) {
    std::string escaped = "\\&";
    for (const char c : text) {
        if (c == '-') {
            escaped += "\\-";
        } else if (c == '\\') {
            escaped += "\\e";
        } else {
            escaped += c;
        }
    }
    return escaped;
}

std::string roffOption(const OptionHelp& option) {
    std::string value;
    if (!option.choices.empty()) {
        value = fmt::format(" {}", fmt::join(option.choices, "|"));
    } else if (option.takesValue && !option.isPositional()) {
        value = " VALUE";
    }
    return fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roffText(option.name), roffText(value),
                       roffText(option.description));
}

std::string manualPage(const CommandLine& line) {
    const std::vector<OptionHelp> globals = line.programHelp().options;
    std::string text = ".SH OPTIONS\n";
    for (const OptionHelp& option : globals) {
        text += roffOption(option);
    }
    text += ".SH COMMANDS\n";
    for (const CommandHelp& command : line.commandsHelp()) {
        text += fmt::format(".SS gpulab {}\n{}.\n", command.name, roffText(command.description));
        for (const OptionHelp& option : command.options) {
            if (std::ranges::count(globals, option.name, &OptionHelp::name) == 0) {
                text += roffOption(option);
            }
        }
    }
    return filledIn("gpulab.1", {{"VERSION", toolchain::version}, {"COMMANDS", trimmed(text)}});
}

std::string mistakesPage() {
    std::string text;
    for (const std::string_view name : allKindNames()) {
        const FindingKind kind = kindNamed(name).value_or(FindingKind::Crash);
        text += fmt::format(
            "\n### {}\n\n{}", name,
            wrapped(fmt::format("{} {}", meaningOf(kind), adviceFor({.kind = kind})), 0));
    }
    return filledIn("mistakes.md", {{"FINDINGS", trimmed(text)}});
}

/// The values that an option may take. `words` may name the course.
std::vector<std::string> valuesOf(const OptionHelp& option, const std::vector<std::string>& words) {
    if (option.name != "id" && option.name != "--exercise") {
        return option.choices;
    }
    fs::path course;
    if (const auto flag = std::ranges::find(words, "--course"); words.end() - flag > 1) {
        course = *std::next(flag);
    }
    std::vector<std::string> ids;
    try {
        if (std::ranges::count(words, "borrow") > 0) {
            course = Kit::locate().shippedCourse();
        }
        for (const Exercise& exercise : loadCourse(course).exercises) {
            ids.push_back(exercise.id);
        }
    } catch (const UsageError&) {
        return {};
    }
    return ids;
}

/// `words` has at least two, and ends with the one that is being typed.
std::vector<std::string> completions(const CommandLine& line,
                                     const std::vector<std::string>& words) {
    const std::vector<CommandHelp> commands = line.commandsHelp();
    const auto typed = std::ranges::find_if(commands, [&](const CommandHelp& command) {
        return std::count(words.begin(), words.end() - 1, command.name) > 0;
    });
    const CommandHelp command = typed != commands.end() ? *typed : line.programHelp();

    const std::string& previous = words[words.size() - 2];
    std::vector<std::string> optionNames;
    std::vector<OptionHelp> positionals;
    for (const OptionHelp& option : command.options) {
        if (option.isPositional()) {
            positionals.push_back(option);
        } else if (option.name == previous && option.takesValue) {
            return valuesOf(option, words);
        } else {
            optionNames.push_back(option.name);
        }
    }
    if (words.back().starts_with('-')) {
        return optionNames;
    }
    if (!positionals.empty()) {
        return valuesOf(previous == command.name ? positionals.front() : positionals.back(), words);
    }
    std::vector<std::string> commandNames;
    if (typed == commands.end()) {
        std::ranges::transform(commands, std::back_inserter(commandNames), &CommandHelp::name);
    }
    return commandNames;
}

} // namespace

std::optional<std::string> generatedText(const CommandLine& line,
                                         const std::vector<std::string>& words) {
    if (words == std::vector<std::string>{"__manual"}) {
        return manualPage(line);
    }
    if (words == std::vector<std::string>{"__mistakes"}) {
        return mistakesPage();
    }
    if (words.size() < 2 || words[0] != "__complete") {
        return std::nullopt;
    }
    std::string text;
    for (const std::string& candidate : completions(line, words)) {
        if (candidate.starts_with(words.back())) {
            text += candidate + "\n";
        }
    }
    return text;
}

} // namespace gpulab
