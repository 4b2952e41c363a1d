#include "cli/generated.h"

#include "classroom/file_tree.h"
#include "cli/command_line.h"

#include <gpulab/base/errors.h>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toolchain.h>

#include <algorithm>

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
        escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
    }
    return escaped;
}

std::string manualPage() {
    const std::vector<CommandHelp> all = describeCommands();
    std::string text;
    for (const CommandHelp& command : all) {
        const bool shared = &command == all.data();
        text += shared ? ".SH OPTIONS\n"
                       : fmt::format(".SS gpulab {}\n{}.\n", command.name,
                                     roffText(command.description));
        for (const OptionHelp& option : command.options) {
            if (shared || std::ranges::count(all[0].options, option.name, &OptionHelp::name) == 0) {
                const std::string value =
                    !option.choices.empty() ? fmt::format(" {}", fmt::join(option.choices, "|"))
                    : option.takesValue && option.name.starts_with("--") ? " VALUE"
                                                                         : "";
                text += fmt::format(".TP\n\\fB{}\\fR{}\n{}.\n", roffText(option.name),
                                    roffText(value), roffText(option.description));
            }
        }
        text += shared ? ".SH COMMANDS\n" : "";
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

std::vector<std::string> exerciseIds(const std::vector<std::string>& words) {
    const auto named = std::find(words.begin(), words.end() - 1, "--course");
    std::vector<std::string> ids;
    try {
        for (const Exercise& e : loadCourse(named + 1 < words.end() ? named[1] : "").exercises) {
            ids.push_back(e.id);
        }
    } catch (const UsageError&) {
        return {};
    }
    return ids;
}

/// `words` ends with the one that is being typed.
std::vector<std::string> candidates(const std::vector<std::string>& words) {
    const std::vector<CommandHelp> all = describeCommands();
    const auto given = [&](const CommandHelp& command) {
        return std::find(words.begin() + 1, words.end() - 1, command.name) != words.end() - 1;
    };
    const auto named = std::find_if(all.begin() + 1, all.end(), given);
    const CommandHelp& command = named != all.end() ? *named : all[0];
    const auto valuesOf = [&](const OptionHelp& option) {
        return option.name == "id" || option.name == "--exercise" ? exerciseIds(words)
                                                                  : option.choices;
    };

    const std::string& before = words[words.size() - 2];
    const OptionHelp* positional = nullptr;
    std::vector<std::string> names;
    for (const OptionHelp& option : command.options) {
        if (option.name.starts_with("--")) {
            if (option.name == before && option.takesValue) {
                return valuesOf(option);
            }
            names.push_back(option.name);
        } else if (positional == nullptr || before != command.name) {
            positional = &option;
        }
    }
    if (words.back().starts_with('-')) {
        return names;
    }
    names.clear();
    for (std::size_t i = 1; i < all.size() && named == all.end(); ++i) {
        names.push_back(all[i].name);
    }
    return positional != nullptr ? valuesOf(*positional) : names;
}

} // namespace

std::optional<std::string> generatedText(const std::vector<std::string>& words) {
    if (words == std::vector<std::string>{"__manual"}) {
        return manualPage();
    }
    if (words == std::vector<std::string>{"__mistakes"}) {
        return mistakesPage();
    }
    if (words.size() < 2 || words[0] != "__complete") {
        return std::nullopt;
    }
    std::string text;
    for (const std::string& candidate : candidates(words)) {
        text += candidate.starts_with(words.back()) ? candidate + "\n" : "";
    }
    return text;
}

} // namespace gpulab
