#include "cli/command_line.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

#include <CLI/CLI.hpp>

#include <algorithm>

namespace gpulab {

namespace {

CommandHelp helpOf(const CLI::App& app) {
    CommandHelp help{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options()) {
        if (option->get_group().empty()) {
            continue; // It is hidden.
        }
        OptionHelp entry{option->get_name(), option->get_description(),
                         option->get_items_expected_max() > 0};
        const std::string type = option->get_type_name(); // Such as "TEXT:{a,b}".
        if (const std::size_t brace = type.find('{'); brace != std::string::npos) {
            entry.choices =
                CLI::detail::split(type.substr(brace + 1, type.size() - brace - 2), ',');
        }
        help.options.push_back(std::move(entry));
    }
    return help;
}

} // namespace

Option Option::required() {
    return Option(option_->required());
}

Option Option::hidden() {
    return Option(option_->group(""));
}

Option Option::valueName(const char* name) {
    return Option(option_->type_name(name));
}

Option Option::oneValueEach() {
    return Option(option_->allow_extra_args(false));
}

Option Option::existingFile() {
    return Option(option_->check(CLI::ExistingFile));
}

Option Option::existingFolder() {
    return Option(option_->check(CLI::ExistingDirectory));
}

Option Option::existingPath() {
    return Option(option_->check(CLI::ExistingPath));
}

Option Option::positive() {
    return Option(option_->check(CLI::PositiveNumber));
}

Option Option::between(int lowest, int highest) {
    return Option(option_->check(CLI::Range(lowest, highest)));
}

Option Option::needs(const char* other) {
    return Option(option_->needs(other));
}

Option Option::excludes(const char* other) {
    return Option(option_->excludes(other));
}

void OptionParser::afterDashes(std::vector<std::string>& target) {
    (*dashTargets_)[app_->get_name()] = &target;
}

Option OptionParser::flag(const char* name, bool& target, const char* help) {
    return Option(app_->add_flag(name, target, help));
}

template <class T>
Option OptionParser::add(const char* name, T& target, const char* help) {
    return Option(app_->add_option(name, target, help));
}

template Option OptionParser::add(const char*, std::string&, const char*);
template Option OptionParser::add(const char*, std::optional<std::string>&, const char*);
template Option OptionParser::add(const char*, std::vector<std::string>&, const char*);
template Option OptionParser::add(const char*, fs::path&, const char*);
template Option OptionParser::add(const char*, std::vector<fs::path>&, const char*);
template Option OptionParser::add(const char*, std::optional<unsigned>&, const char*);
template Option OptionParser::add(const char*, std::optional<double>&, const char*);

Option OptionParser::custom(const char* name, const std::function<void(const std::string&)>& read,
                            const char* help) {
    const auto readOrRefuse = [name, read](const std::string& text) {
        try {
            read(text);
        } catch (const UsageError& error) {
            throw CLI::ValidationError(name, error.what());
        }
    };
    return Option(app_->add_option_function<std::string>(name, readOrRefuse, help));
}

Option OptionParser::addChoice(const char* name, const std::vector<std::string>& names,
                               bool repeatable, const std::function<void(std::size_t)>& choose,
                               const char* help) {
    const auto chooseOne = [names, choose](const std::string& text) {
        choose(static_cast<std::size_t>(std::ranges::find(names, text) - names.begin()));
    };
    const auto chooseAll = [chooseOne](const std::vector<std::string>& texts) {
        std::ranges::for_each(texts, chooseOne);
    };
    CLI::Option* option =
        repeatable ? app_->add_option_function<std::vector<std::string>>(name, chooseAll, help)
                   : app_->add_option_function<std::string>(name, chooseOne, help);
    return Option(option->allow_extra_args(false)->check(CLI::IsMember(names)));
}

CommandLine::CommandLine(GlobalOptions& globals)
    : globals_(globals),
      app_(std::make_unique<CLI::App>(
          "gpulab: is an OpenCL or CUDA exercise right, safe and efficient?", "gpulab")) {
    app_->set_version_flag("--version", std::string("gpulab ") + toolchain::version);
    app_->require_subcommand(0, 1);
    app_->fallthrough();
    app_->footer(
        "Exit status: 0 passed; 1 the work has a fault; 2 wrong usage or a bad course file;\n"
        "3 no fault found, but this machine could not run every check.");
    declareGlobals(OptionParser(*app_, dashTargets_));
}

CommandLine::~CommandLine() = default;

OptionParser CommandLine::add(const char* name, const char* description,
                              const CommandFunction& run) {
    CLI::App& command = *app_->add_subcommand(name, description);
    command.callback([this, run] { chosen_ = run; });
    const OptionParser parser(command, dashTargets_);
    declareGlobals(parser);
    return parser;
}

void CommandLine::addNote(const std::string& note) {
    note_ += "\n\n" + note;
    app_->footer(app_->get_footer() + "\n\n" + note);
}

void CommandLine::declareGlobals(OptionParser parser) {
    parser.add("--course", globals_.course,
               "The course's folder; by default found from here upwards");
    parser.add("--device", globals_.device,
               "An index, cpu, gpu or part of a name; also GPULAB_DEVICE");
    parser.flag("--json", globals_.json, "Print one JSON document");
}

/// Returns how many words are left to parse.
int CommandLine::takeWordsAfterDashes(int argc, char** argv) {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    const std::vector<CommandHelp> commands = commandsHelp();
    char** const command =
        std::find_if(argv + 1, std::max(dashes, argv + 1), [&](const char* word) {
            return std::ranges::count(commands, word, &CommandHelp::name) > 0;
        });
    if (dashes == argv + argc || command >= dashes || !dashTargets_.contains(*command)) {
        return argc;
    }
    dashTargets_.at(*command)->assign(dashes + 1, argv + argc);
    return static_cast<int>(dashes - argv);
}

CommandFunction CommandLine::parse(int argc, char** argv) {
    argc = takeWordsAfterDashes(argc, argv);
    try {
        app_->parse(argc, argv);
    } catch (const CLI::Success& helpOrVersion) {
        app_->exit(helpOrVersion);
        return nullptr;
    } catch (const CLI::ParseError& error) {
        // Parsing may have stopped before it reached the flag.
        globals_.json = std::find(argv, argv + argc, std::string("--json")) != argv + argc;
        throw UsageError(error.what() +
                         std::string("\n`gpulab --help` lists the commands, "
                                     "and `gpulab COMMAND --help` the options.") +
                         (app_->get_subcommands().empty() ? note_ : ""));
    }
    if (!chosen_) {
        throw UsageError("name a command.\n" + app_->help());
    }
    return chosen_;
}

CommandHelp CommandLine::programHelp() const {
    return helpOf(*app_);
}

std::vector<CommandHelp> CommandLine::commandsHelp() const {
    std::vector<CommandHelp> all;
    for (const CLI::App* command : app_->get_subcommands({})) {
        all.push_back(helpOf(*command));
    }
    return all;
}

} // namespace gpulab
