// How a command declares its options. CLI11 does the parsing, but it is slow to compile and to
// lint, so only command_line.cpp includes it.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace gpulab {

namespace fs = std::filesystem;

struct Invocation;

/// The options that every command takes.
struct GlobalOptions {
    fs::path course; ///< Empty to look from the working folder upwards.
    std::optional<std::string> device;
    bool json = false;
};

/// A declared option, to which rules can be added.
class Option {
public:
    explicit Option(CLI::Option* option) : option_(option) {}

    Option required();
    Option hidden();
    Option valueName(const char* name);

    /// For a list that takes one value each time it is given, as in `--out a --out b`.
    Option oneValueEach();

    Option existingFile();
    Option existingFolder();
    Option existingPath();
    Option positive();
    Option between(int lowest, int highest);

    /// The other option must have been declared already.
    Option needs(const char* other);
    Option excludes(const char* other);

private:
    CLI::Option* option_;
};

/// Declares one command's options. A name without dashes is a positional argument. A `target`
/// keeps its value if the option is not given.
class OptionParser {
public:
    /// For each command that takes them, where the words after `--` go.
    using DashTargets = std::map<std::string, std::vector<std::string>*>;

    OptionParser(CLI::App& app, DashTargets& dashTargets)
        : app_(&app), dashTargets_(&dashTargets) {}

    /// The words after `--` go to `target` as they are, and to no positional argument.
    void afterDashes(std::vector<std::string>& target);

    Option flag(const char* name, bool& target, const char* help);

    /// command_line.cpp lists the types that `target` may have.
    template <class T>
    Option add(const char* name, T& target, const char* help);

    /// `read` gets the value, and throws UsageError to refuse it.
    Option custom(const char* name, const std::function<void(const std::string&)>& read,
                  const char* help);

    /// One of `values`, which the user gives by its nameOf().
    template <class Enum>
    Option choice(const char* name, std::optional<Enum>& target, const std::vector<Enum>& values,
                  const char* help) {
        const auto choose = [&target, values](std::size_t index) { target = values[index]; };
        return addChoice(name, namesOf(values), false, choose, help);
    }

    /// The same, for an option that may be repeated.
    template <class Enum>
    Option choice(const char* name, std::set<Enum>& target, const std::vector<Enum>& values,
                  const char* help) {
        const auto choose = [&target, values](std::size_t index) { target.insert(values[index]); };
        return addChoice(name, namesOf(values), true, choose, help);
    }

private:
    template <class Enum>
    static std::vector<std::string> namesOf(const std::vector<Enum>& values) {
        std::vector<std::string> names;
        names.reserve(values.size());
        for (const Enum value : values) {
            names.emplace_back(nameOf(value));
        }
        return names;
    }

    Option addChoice(const char* name, const std::vector<std::string>& names, bool repeatable,
                     const std::function<void(std::size_t)>& choose, const char* help);

    CLI::App* app_;
    DashTargets* dashTargets_;
};

struct OptionHelp {
    std::string name, description;
    bool takesValue = false;
    std::vector<std::string> choices;

    bool isPositional() const { return !name.starts_with("--"); }
};

struct CommandHelp {
    std::string name, description;
    std::vector<OptionHelp> options;
};

/// Runs a command, and returns the exit status.
using CommandFunction = std::function<int(const Invocation&)>;

class CommandLine {
public:
    /// parse() fills in `globals`.
    explicit CommandLine(GlobalOptions& globals);
    CommandLine(const CommandLine&) = delete;
    CommandLine& operator=(const CommandLine&) = delete;
    ~CommandLine();

    /// Adds a command whose `Options` have a member `void declare(OptionParser)`.
    template <class Options>
    void add(const char* name, const char* description,
             int (*run)(const Invocation&, const Options&)) {
        const auto options = std::make_shared<Options>();
        const auto bound = [run, options](const Invocation& call) { return run(call, *options); };
        options->declare(add(name, description, bound));
    }

    /// Adds a command that has only the global options so far.
    OptionParser add(const char* name, const char* description, const CommandFunction& run);

    /// Adds a paragraph to the end of --help, and to the error for a command that is not known.
    void addNote(const std::string& note);

    /// Returns the command to run, or null after --help or --version. @throws UsageError
    CommandFunction parse(int argc, char** argv);

    CommandHelp programHelp() const;
    std::vector<CommandHelp> commandsHelp() const;

private:
    void declareGlobals(OptionParser parser);
    int takeWordsAfterDashes(int argc, char** argv);

    GlobalOptions& globals_;
    OptionParser::DashTargets dashTargets_;
    std::unique_ptr<CLI::App> app_;
    CommandFunction chosen_;
    std::string note_;
};

} // namespace gpulab
