#include "cli/command_line.h"

#include <gpulab/base/errors.h>
#include <toolchain.h>

#include <CLI/CLI.hpp>

#include <charconv>

namespace gpulab {

namespace {

/// CLI11 2.1 would read "-1" as the largest seed, and "010" as 8.
std::uint64_t seedFrom(const std::string& text) {
    std::uint64_t seed = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seed);
    if (error != std::errc() || end != text.data() + text.size()) {
        throw CLI::ValidationError("--seed", "must be a whole number that is not negative");
    }
    return seed;
}

class CommandLine {
public:
    explicit CommandLine(Options& target) : options(target) {
        app_.set_version_flag("--version", std::string("gpulab ") + toolchain::version);
        app_.require_subcommand(0, 1);
        app_.fallthrough();
        app_.footer(
            "Exit status: 0 passed; 1 the work has a fault; 2 wrong usage or a bad course file;\n"
            "3 no fault found, but this machine could not run every check.");
        addShared(app_);

        CLI::App& check = add("check", "Give the verdict on an exercise", runCheck);
        addSubject(check, options.id);
        repeatable(check, "--stage", options.stages, "Run only this stage, after build")
            ->check(CLI::IsMember({"build", "correctness", "safety", "technique", "speed"}));
        addSeed(check);

        CLI::App& profile =
            add("profile", "Show a modelled GPU's counters for each source line", runProfile);
        addSubject(profile, options.id);
        profile.add_option("--model", options.model, "nvidia or amd");
        repeatable(profile, "--out", options.outs, "Draw the worst requests in this .svg file");

        addRoofline(add("roofline", "Measure or state a roof, and plot work on it", runRoofline));
        CLI::App& show = add("show", "Draw an exercise's own pictures", runShow);
        addSubject(show, options.id);
        repeatable(show, "--out", options.outs, "Write a .svg, .png, .pdf or .txt file");

        add("list", "List the exercises, your marks and what comes next", runList);
        add("watch", "Check an exercise on every save", runWatch)
            .add_option("id", options.id, "By default the one you are in, or else the next to do");
        add("hint", "Reveal one more hint", runHint)
            .add_option("id", options.id, "The exercise; inside its folder this may be left out");
        CLI::App& pack = add("pack", "Write one archive to hand in", runPack);
        pack.add_option("id", options.ids, "Exercises; inside one's folder they may be left out");
        pack.add_option("--out", options.out, "The .zip file");
        addGrade(add("grade", "Grade one submission or a whole class", runGrade));
        addBundle(add("bundle", "Write an autograder's package for a platform", runBundle));

        add("devices", "List the OpenCL devices", runDevices);
        add("doctor", "Say what is installed, what is missing, and the cure", runDoctor);

        CLI::App& verify =
            add("verify", "Test the course: starters, solutions and mistakes", runVerify);
        verify.add_option("id", options.ids, "Exercises; all if none is named");
        repeatable(verify, "--only", options.parts, "Verify only this part")
            ->check(CLI::IsMember({"files", "starter", "solution", "mistakes", "alternatives"}));
        verify.add_flag("--untimed", options.untimed, "Leave out the speed stage");
        verify
            .add_option("--jobs", options.jobs,
                        "Untimed checks at once; by default one for each core")
            ->check(CLI::Range(1, 256));
        addSeed(verify);
        addAuthoring();
    }

    /// Returns null if there is nothing more to do.
    CommandFunction parse(int argc, char** argv) {
        try {
            app_.parse(argc, argv);
        } catch (const CLI::Success& helpOrVersion) {
            app_.exit(helpOrVersion);
            return nullptr;
        } catch (const CLI::ParseError& error) {
            options.json = std::find(argv, argv + argc, std::string("--json")) != argv + argc;
            throw UsageError(error.what() +
                             std::string("\n`gpulab --help` lists the commands, "
                                         "and `gpulab COMMAND --help` the options."));
        }
        if (command_ == nullptr) {
            throw UsageError("name a command.\n" + app_.help());
        }
        return command_;
    }

    const CLI::App& app() const { return app_; }

    Options& options;

private:
    CLI::App& add(const char* name, const char* description, CommandFunction command) {
        CLI::App& sub = *app_.add_subcommand(name, description);
        sub.callback([this, command] { command_ = command; });
        addShared(sub);
        return sub;
    }

    void addShared(CLI::App& app) {
        app.add_option("--course", options.course,
                       "The course's folder; by default found from here upwards");
        app.add_option("--device", options.device,
                       "An index, cpu, gpu or part of a name; also GPULAB_DEVICE");
        app.add_flag("--json", options.json, "Print one JSON document");
    }

    static CLI::Option* repeatable(CLI::App& app, const char* name,
                                   std::vector<std::string>& values, const char* description) {
        return app.add_option(name, values, description)->allow_extra_args(false);
    }

    void addSubject(CLI::App& app, auto& ids) {
        app.add_option("id", ids, "The exercise; inside its folder this may be left out");
        CLI::Option* from =
            app.add_option("--from", options.from, "The folder with the student's files")
                ->check(CLI::ExistingDirectory);
        app.add_flag("--solution", options.solution, "Take the course's solution")->excludes(from);
    }

    void addSeed(CLI::App& app) {
        app.add_option_function<std::string>(
               "--seed", [this](const std::string& text) { options.seed = seedFrom(text); },
               "Draw the same inputs as an earlier run")
            ->type_name("N");
    }

    void addAuthoring() {
        add("new", "Add a small, complete exercise to a course, or start a course", runNew)
            .add_option("name", options.path, "<unit>/<id>, such as 08-sorting/bitonic")
            ->required();

        CLI::App& handout =
            add("handout", "Write the course for students, or update a copy", runHandout);
        handout.add_option("folder", options.out, "A new folder, or an earlier handout")
            ->required();
        CLI::Option* some = addSelection(handout, "These exercises, besides those that it has");
        handout.add_flag("--all", options.all, "Every exercise, where there were only some")
            ->excludes(some);

        CLI::App& docs =
            add("docs", "Write the web site: lab sheets, manual and reference", runDocs);
        docs.add_option("--out", options.out, "A new folder, or an earlier site")->required();
        addSelection(docs, "Only these exercises");
        docs.add_flag("--solutions", options.solution, "With a page for each solution");
        docs.add_flag("--untimed", options.untimed,
                      "Run no solution; plot what each job could reach");
    }

    /// What `handout` and `docs` share.
    CLI::Option* addSelection(CLI::App& app, const char* description) {
        app.add_flag("--allow-leaks", options.allowLeaks,
                     "Go on though a solution's lines are in it");
        return app.add_option("id,--exercise", options.ids, description);
    }

    /// What `grade` and `bundle` share.
    void addGradingRules(CLI::App& app) {
        app.add_option(
               "--protection", options.protection,
               "By default the strongest that works; none runs students' code with your rights")
            ->check(CLI::IsMember({"bubblewrap", "landlock", "user", "none"}));
        app.add_option("--visibility", options.visibility,
                       "Of the private cases, in the place of private.toml's")
            ->check(CLI::IsMember({"visible", "after_due_date", "after_published", "hidden"}));
        app.add_flag("--untimed", options.untimed, "Leave out timing that earns no marks");
        app.add_flag("--keep-going", options.keepGoing, "Start even if a scored stage cannot run");
    }

    void addGrade(CLI::App& app) {
        CLI::Option* path =
            app.add_option("path", options.path,
                           "A platform's download, a folder of submissions, or one; without it, "
                           "what --out has already")
                ->check(CLI::ExistingPath);
        app.add_option("--exercise", options.ids, "The exercises to grade")->required();
        app.add_option("--out", options.out, "The term's folder of marks, feedback and plots")
            ->required();
        addGradingRules(app);
        app.add_option("--jobs", options.jobs,
                       "Students at once; by default one for every two cores")
            ->check(CLI::Range(1, 256));
        app.add_option("--gradebook", options.gradebook,
                       "A Canvas export or Moodle worksheet, to fill in a copy of")
            ->check(CLI::ExistingFile);
        app.add_option("--column", options.column,
                       "The title of the column to fill, or Canvas's number for it");
        app.add_option("--due", options.due,
                       "The deadline, as \"2027-03-01 23:59 Europe/Berlin\"; or none");
        CLI::Option* student =
            app.add_option("--student", options.student,
                           "Judge this one again and show the verdict, storing nothing");
        repeatable(app, "--file", options.files,
                   "With --student: grade and store this file of theirs, or one on this machine")
            ->needs(student);
        app.add_flag("--again", options.again,
                     "Grade what has not changed too; with --student, store that one's");
        app.add_flag("--remove", options.remove,
                     "Take the exercises out of --out; with --student, only that one's attempts")
            ->excludes(path, "--file", "--again", "--gradebook", "--column", "--due",
                       "--visibility");
        app.add_flag("--single", options.single,
                     "The path is one submission, whatever it looks like")
            ->needs(path);
        repeatable(app, "--slurm-option", options.slurmOptions,
                   "For sbatch, as --slurm-option=--time=30")
            ->needs(app.add_flag("--slurm", options.slurm, "Run as a Slurm job array"));

        // For the scripts that the kit writes.
        app.add_option("--task", options.task)->group("");
        app.add_option("--tasks", options.tasks)->group("")->check(CLI::PositiveNumber);
        app.add_flag("--self-test", options.selfTest)->group("");
        app.add_option("--platform", options.platform)
            ->group("")
            ->check(platforms_)
            ->needs(path)
            ->needs(app.add_option("--platform-out", options.platformOut)->group(""));
    }

    void addBundle(CLI::App& app) {
        app.add_option("platform", options.platform, "Where it will run")
            ->required()
            ->check(platforms_);
        app.add_option("id", options.ids, "The exercises to grade")->required();
        app.add_option("--out", options.out, "The .zip file")->required();
        addGradingRules(app);
    }

    void addRoofline(CLI::App& app) {
        addSubject(app, options.ids);
        app.add_option("--results", options.results, "Plot the stored results in this folder")
            ->check(CLI::ExistingDirectory)
            ->excludes("--from")
            ->excludes("--solution");
        CLI::Option* bandwidth =
            app.add_option("--bandwidth", options.bandwidth, "State a roof: GB/s");
        CLI::Option* peak = app.add_option("--peak", options.peak, "Its GFLOP/s")->needs(bandwidth);
        CLI::Option* cores = app.add_option("--cores", options.cores, "Or its cores")
                                 ->needs(bandwidth)
                                 ->excludes(peak);
        cores->needs(
            app.add_option("--clock", options.clock, "and their clock in GHz")->needs(cores));
        repeatable(app, "--gpu", options.gpus, "A named GPU's roof, such as a100");
        repeatable(app, "--roof", options.roofs,
                   "A roof saved with --out FILE.json, or `device` for this machine's");
        app.add_flag("--measure", options.measure, "Measure this device's roof again");
        CLI::Option* bytes =
            app.add_option("--bytes", options.bytes, "Plot work of your own: its bytes");
        bytes->needs(
            app.add_option("--operations", options.operations, "its operations")->needs(bytes));
        app.add_option("--seconds", options.seconds, "and, if known, its time")->needs(bytes);
        app.add_option("--title", options.title, "The picture's title");
        repeatable(app, "--out", options.outs,
                   "Write a .svg, .png, .pdf, .txt, .csv or .json file");
    }

    const CLI::IsMember platforms_{{"gradescope", "prairielearn", "autolab"}};
    CLI::App app_{"gpulab: is an OpenCL exercise right, safe and efficient?", "gpulab"};
    CommandFunction command_ = nullptr;
};

CommandHelp helpOf(const CLI::App& app) {
    CommandHelp help{app.get_name(), app.get_description()};
    for (const CLI::Option* option : app.get_options()) {
        const std::string type = option->get_type_name(); // Such as "TEXT:{a,b}".
        const std::size_t brace = type.find('{');
        if (!option->get_group().empty()) {
            help.options.push_back(
                {option->get_name(), option->get_description(),
                 option->get_items_expected_max() > 0,
                 brace == type.npos
                     ? std::vector<std::string>()
                     : CLI::detail::split(type.substr(brace + 1, type.size() - brace - 2), ',')});
        }
    }
    return help;
}

} // namespace

CommandFunction parseCommandLine(int argc, char** argv, Options& options) {
    return CommandLine(options).parse(argc, argv);
}

std::vector<CommandHelp> describeCommands() {
    Options unused;
    const CommandLine line(unused);
    std::vector<CommandHelp> all{helpOf(line.app())};
    for (const CLI::App* command : line.app().get_subcommands({})) {
        all.push_back(helpOf(*command));
    }
    return all;
}

} // namespace gpulab
