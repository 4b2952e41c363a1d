// The languages of a course, and which of them a student is working in.
#include "course/language_choice.h"
#include "course/mistakes.h"
#include "course/progress.h"
#include "report/json.h"
#include "support/own_course.h"
#include "support/two_languages.h"

#include <gpulab/base/errors.h>

using namespace gpulab;
using namespace gpulab::test;

namespace {

Exercise copyExercise(const Lab& lab) {
    return loadCourse(lab.course()).exercise("copy");
}

/// The name of the language that is chosen for `folder`, or the refusal.
std::string chosenIn(const Exercise& exercise, const fs::path& folder) {
    std::string name;
    const std::string refusal = messageOf<UsageError>(
        [&] { name = nameOf(inLanguageOfFiles(exercise, folder).language()); });
    return name + refusal;
}

} // namespace

TEST_CASE("languages: an exercise is offered in those that the course allows, in its order") {
    const TwoLanguageLab lab;
    CHECK(copyExercise(lab).offeredFiles() == Words{"kernel.cl", "host.cpp", "kernel.cu"});
    lab.allow(R"(["cuda", "opencl"])");
    const Exercise exercise = copyExercise(lab);
    CHECK(exercise.files == Words{"kernel.cu"});
    CHECK(exercise.hints.at(0).text == "Each thread copies one.");
    CHECK(exercise.in(Language::OpenCl).files == Words{"kernel.cl", "host.cpp"});
    CHECK(exercise.in(Language::OpenCl).hints.at(0).text == "Each work-item copies one.");

    lab.edit("exercise.toml", "title", "cuda-hints = [\"A group of its own.\"]\ntitle");
    lab.allow(R"(["cuda"])");
    CHECK(copyExercise(lab).hints.at(0).text == "A group of its own.");
    CHECK_CONTAINS(messageOf<UsageError>([&] { inLanguage(copyExercise(lab), Language::OpenCl); }),
                   "offers copy in CUDA only");
}

TEST_CASE("languages: an exercise with none that is allowed is left out") {
    const TwoLanguageLab lab;
    for (const auto& [id, keys] :
         {std::pair{"old", ""},
          {"plain", "kind = \"host\"\nprerequisites = [\"old\", \"copy\"]\n"}}) {
        lab.write(std::string("../") + id + "/exercise.toml",
                  std::string("format = 1\ntitle = \"T\"\nproblem = \"../copy/problem\"\n") + keys +
                      "[correctness]\npoints = 1\n");
    }
    lab.allow("[\"cuda\"]\n[[exercise]]\npath = \"unit/old\"\n[[exercise]]\npath = \"unit/plain\"");
    const Course course = loadCourse(lab.course());
    CHECK(course.exercises.size() == 2);
    CHECK(course.exercise("plain").prerequisites == Words{"copy"});
    CHECK(inLanguage(course.exercise("plain"), Language::Cuda).kind == ExerciseKind::Host);
    CHECK_CONTAINS(messageOf<UsageError>([&] { course.exercise("old"); }),
                   "old is left out of this course: it is written in OpenCL only");

    lab.allow(R"(["cuda"])");
    lab.edit("exercise.toml", ", \"cuda\"", "");
    CHECK_CONTAINS(messageOf<UsageError>([&] { loadCourse(lab.course()); }),
                   "leaves out every exercise");
}

TEST_CASE("languages: a bad key is refused with its line") {
    const auto [keys, complaint] = GENERATE(table<std::string, std::string>(
        {{"languages = []", "'languages' must list"},
         {R"(languages = ["CUDA"])", "'languages' must list"},
         {R"(languages = ["cuda", "cuda"])", "'languages' must list"},
         {"languages = [\"cuda\"]\nkind = \"host\"",
          "'languages' is only for an exercise that has kernels"},
         {"files = [\"host.cpp\", \"kernel.cl\"]\nlanguages = [\"cuda\"]",
          "'files' is only for OpenCL"},
         {R"(files = ["host.cpp", "kernel.cu"])", "'files' must not list kernel.cu"},
         {R"(cuda-hints = ["a"])", "'cuda-hints' needs \"cuda\""},
         {R"(kind = "cuda")", "'kind' cannot be \"cuda\""}}));
    const Lab lab;
    lab.edit("exercise.toml", "title", keys + "\ntitle");
    CHECK_CONTAINS(messageOf<UsageError>([&] { loadCourse(lab.course()); }),
                   "exercise.toml:2: " + complaint);
}

TEST_CASE("languages: the edited files decide, in a handout and in a clone") {
    const TwoLanguageLab lab;
    const bool isClone = GENERATE(false, true);
    const std::string commit = "git -c user.name=A -c user.email=a@example.org commit -qam Work";
    mustRun(lab.course(), isClone
                              ? "git init -q; git add -A; " + commit + "; git clone -q . ../theirs"
                              : "gpulab handout ../theirs");
    const Exercise exercise = loadCourse(lab.scratch() / "theirs").exercise("copy");
    const auto chosen = [&] { return chosenIn(exercise, exercise.folder); };
    CHECK(chosen() == "opencl");

    mustRun(exercise.folder, R"(sed -i '1s/^/\xEF\xBB\xBF/; s/$/\r/' kernel.cu)");
    CHECK(editsIn(exercise.in(Language::Cuda), exercise.folder) == Edits::None);

    writeFile(exercise.folder / "kernel.cu", lab.cudaKernel("out[i] = in[i]; /* TODO */"));
    if (isClone) {
        mustRun(exercise.folder, commit);
    }
    CHECK(chosen() == "cuda");

    mustRun(exercise.folder, "echo // >>host.cpp");
    CHECK_CONTAINS(chosen(), "--language opencl or --language cuda");
}

TEST_CASE("languages: with no record and no git, the TODO decides") {
    const TwoLanguageLab lab;
    const Exercise exercise = copyExercise(lab);
    CHECK(editsIn(exercise, lab.exercise()) == Edits::Unknown);
    CHECK(chosenIn(exercise, lab.exercise()) == "opencl");
    lab.write("kernel.cu", lab.rightCuda);
    CHECK(chosenIn(exercise, lab.exercise()) == "cuda");
}

TEST_CASE("languages: in another folder, the files that are there decide") {
    const TwoLanguageLab lab;
    const auto chosen = [&] { return chosenIn(copyExercise(lab), lab.in()); };
    lab.hand("kernel.cu", lab.read("kernel.cu"));
    CHECK(chosen() == "cuda");
    lab.hand("kernel.cl", lab.right);
    CHECK(chosen() == "opencl");
    lab.hand("kernel.cu", lab.rightCuda);
    CHECK_CONTAINS(chosen(), "--language");

    lab.allow(R"(["opencl"])");
    CHECK(chosen() == "opencl");
    fs::remove(lab.in() / "kernel.cl");
    CHECK_CONTAINS(chosen(), "holds an answer in CUDA, but this course offers copy in OpenCL only");
}

TEST_CASE("languages: progress follows the one that is worked in") {
    const TwoLanguageLab lab;
    const Exercise exercise = copyExercise(lab);
    const auto checked = [&](Language language) {
        const Submission files = readSubmission(exercise.in(language), exercise.folder);
        return Progress{{"copy", {.files = files.hash(), .verdict = "failed"}}};
    };
    CHECK(stateOf(exercise, checked(Language::OpenCl)) == State::Failed);
    lab.write("kernel.cu", lab.wrongCuda);
    CHECK(stateOf(exercise, checked(Language::OpenCl)) == State::Edited);
    CHECK(stateOf(exercise, checked(Language::Cuda)) == State::Failed);
}

TEST_CASE("languages: the variants in CUDA edit kernel.cu") {
    const TwoLanguageLab lab;
    const Exercise cuda = copyExercise(lab).in(Language::Cuda);
    writeFile(lab.solution() / "cuda-mistakes.toml", R"(format = 1
        [[mistake]]
        name = "off by one"
        stage = "safety"
        finding = "out-of-bounds"
        at = "out[i] ="
        edits = [{ replace = "i < n", with = "i <= n" }])");
    CHECK_CONTAINS(messageOf<UsageError>([&] { readVariants(cuda); }),
                   "no solution to copy in CUDA");
    writeFile(lab.solution() / "kernel.cu", lab.rightCuda);
    const Variant variant = readVariants(cuda).at(0);
    CHECK_CONTAINS(variant.submission.files.at("kernel.cu"), "i <= n");
    CHECK(variant.place.value().file == "kernel.cu");
}

TEST_CASE("languages: a stored result keeps its own, and an older one is in OpenCL") {
    const ScratchFolder folder;
    const fs::path file = folder.path() / "result.json";
    writeFile(file, resultJson({.exercise = "copy", .language = Language::Cuda}));
    CHECK(readResult(file).value().language == Language::Cuda);
    writeFile(file, R"({"format": 1, "exercise": "copy", "checks": []})");
    CHECK(readResult(file).value().language == Language::OpenCl);
}
