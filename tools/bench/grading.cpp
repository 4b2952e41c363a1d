// `gpulab grade` on classes of distinct submissions to vector-add. This part takes a long time.
#include "bench/bench.h"
#include "course/submission.h"

#include <gpulab/base/process.h>

#include <fmt/format.h>

#include <cmath>

namespace gpulab::bench {

namespace {

struct Graded {
    double seconds = 0, megabytes = 0, results = 0;
};

/// In every 20 there is an endless loop, a crash, two that do not compile and four wrong answers.
void makeClass(const fs::path& folder, int size) {
    for (int i = 0; i < size; ++i) {
        const char* statement = i % 20 == 7    ? "for (volatile int stay = 1; stay;) {}"
                                : i % 20 == 13 ? "c[(long)n << 40] = 1;"
                                : i % 10 == 2  ? "c[i] = a[i] + b[i]"
                                : i % 5 == 4   ? "c[i] = a[i] - b[i];"
                                               : "c[i] = a[i] + b[i];";
        writeFile(folder / fmt::format("student-{}", i) / "kernel.cl",
                  fmt::format("constant int number = {};\n"
                              "kernel void vectorAdd(global const float* a, global const float* b, "
                              "global float* c, int n) {{\n"
                              "    const int i = get_global_id(0);\n    if (i < n) {{ {} }}\n}}\n",
                              i, statement));
    }
}

Graded grade(const Kit& kit, const Course& course, const fs::path& in, const fs::path& out,
             const std::string& option) {
    ProcessResult outcome;
    Graded graded{secondsOf([&] {
        outcome = runCommand(
            {.arguments = {kit.root / "bin/gpulab", "grade", in, "--course", course.root,
                           "--exercise", "vector-add", "--out", out, "--untimed", option},
             .limits = {.time = std::chrono::hours(3)}});
    })};
    if (!outcome.succeeded()) {
        throw std::runtime_error("grade failed: " + outcome.output);
    }
    graded.megabytes = 1e-6 * static_cast<double>(outcome.peakMemoryBytes);
    for (const fs::path& student : fs::directory_iterator(out / "results")) {
        graded.results += fs::exists(student / "vector-add.json") ? 1 : 0;
    }
    return graded;
}

/// Fills one column of a Canvas export of 104, for the 20 students who are graded already.
double fillGradebook(const Kit& kit, const Course& course, const fs::path& root, int rows) {
    std::string marks;
    std::string titles;
    for (int i = 0; i < 99; ++i) {
        titles += fmt::format(",Quiz {0} ({0})", i);
        marks += ",7.50";
    }
    std::string text = "Student,ID,SIS Login ID,Section,vector-add (100)" + titles +
                       "\nPoints Possible,,,,10" + marks + "\n";
    for (int i = 0; i < rows; ++i) {
        text += fmt::format("\"Number {0}, Student\",{0},student-{0},A,{1}\n", i, marks);
    }
    writeFile(root / "export.csv", text);
    return grade(kit, course, root / "20", root / "two",
                 "--gradebook=" + (root / "export.csv").string())
        .seconds;
}

} // namespace

void benchGrading(const Kit& kit, const Course& shipped) {
    const ScratchFolder scratch;
    const fs::path& root = scratch.path();
    // A shorter limit, or the endless loops would be most of what is measured.
    Exercise exercise = shipped.exercise("vector-add");
    exercise.rubric.secondsPerCase = 5;
    writeFile(root / "course/exercises/course.toml", courseFileOf(shipped, {exercise}));
    fs::create_directory_symlink(exercise.folder.parent_path(),
                                 root / "course/exercises" / exercise.unit);
    const Course course = loadCourse(root / "course");
    makeClass(root / "20", 20);
    makeClass(root / "200", 200);
    const Graded one = grade(kit, course, root / "20", root / "one", "--jobs=1");
    const Graded two = grade(kit, course, root / "20", root / "two", "--jobs=2");
    printRatio("20 students: one job / two jobs", one.seconds, two.seconds, "s", {1.6, INFINITY});
    const double shorter = fillGradebook(kit, course, root, 2'000);
    printRatio("a gradebook of 20,000 rows / 2,000", fillGradebook(kit, course, root, 20'000),
               shorter, "s", {0, 11});
    const Graded many = grade(kit, course, root / "200", root / "many", "--jobs=2");
    printRatio("200 students: results / submissions", many.results, 200, "", {1, 1});
    printRatio("200 students / 20", many.seconds, two.seconds, "s", {0, 11});
    printRatio("200 students / 20: the largest process", many.megabytes, two.megabytes, "MB",
               {0, 1.05});
    printRatio("200 students: second run / first",
               grade(kit, course, root / "200", root / "many", "--jobs=2").seconds, many.seconds,
               "s", {0, 0.02});
}

} // namespace gpulab::bench
