// Which of the files that were handed in are judged, where there are two languages.
#include "classroom/download.h"
#include "classroom/graded_languages.h"
#include "support/two_languages.h"

using namespace gpulab;
using namespace gpulab::test;

namespace {

/// What is picked from one student's zip file.
PickedFiles pickedFromZip(const TwoLanguageLab& lab, const std::vector<ArchiveEntry>& entries) {
    lab.put("ann.zip", zip(entries));
    const Course course = loadCourse(lab.course());
    Texts texts(lab.scratch() / "texts");
    Starters starters(course, {});
    const Download download = openDownload(lab.scratch() / "ann.zip", true, course, texts);
    const Exercise& exercise = course.exercises[0];
    return pickFiles(contentsOf(download.handins.at(0), exercise, course, starters, texts),
                     exercise, course.exercises, starters);
}

Words pickedNames(const PickedFiles& picked) {
    Words names;
    for (const auto& [name, hash] : picked.files) {
        names.push_back(name);
    }
    return names;
}

} // namespace

TEST_CASE("graded languages: kernel.cu is found under any name") {
    const TwoLanguageLab lab;
    for (const char* name : {"kernel.cu", "Kernel (1).CU", "kernel-2.cu", "kernel.cu.txt",
                             "lab/mine.cu", "answer.txt", "main.cpp"}) {
        INFO(name);
        const PickedFiles picked = pickedFromZip(lab, {{name, lab.rightCuda}});
        CHECK(picked.state == PickedFiles::State::Complete);
        CHECK(pickedNames(picked) == Words{"kernel.cu"});
    }
    CHECK(pickedNames(pickedFromZip(lab, {{"kernel.cu", lab.right}})) == Words{"kernel.cl"});
    CHECK_CONTAINS(pickedFromZip(lab, {{"kernel.cl", lab.rightCuda}}).doubts.at(0).text,
                   "looks like CUDA");
    CHECK_CONTAINS(pickedFromZip(lab, {{"report.pdf", "x"}}).problems.at(0),
                   "kernel.cu or kernel.cl is missing");
}

TEST_CASE("graded languages: the other language's starters are no work") {
    const TwoLanguageLab lab;
    lab.allow(GENERATE(as<std::string>(), R"(["opencl", "cuda"])", R"(["cuda"])", R"(["opencl"])"));
    const auto pick = [&](const std::string& openCl, const std::string& cuda) {
        const PickedFiles picked = pickedFromZip(
            lab, {{"kernel.cl", openCl}, {"host.cpp", lab.read("host.cpp")}, {"kernel.cu", cuda}});
        CHECK(picked.doubts.empty());
        return picked;
    };
    CHECK(pickedNames(pick(lab.right, lab.read("kernel.cu"))) == Words{"kernel.cl"});
    CHECK(pickedNames(pick(lab.read("kernel.cl"), lab.rightCuda)) == Words{"kernel.cu"});
    CHECK(pickedNames(pick(lab.right, lab.rightCuda)) == Words{"kernel.cl", "kernel.cu"});
    CHECK(pick(lab.read("kernel.cl"), lab.read("kernel.cu")).state ==
          PickedFiles::State::Untouched);
}

TEST_CASE("graded languages: unclear work in one is a doubt about the other") {
    const TwoLanguageLab lab;
    const PickedFiles picked = pickedFromZip(
        lab,
        {{"kernel.cl", lab.wrong}, {"a/kernel.cu", lab.rightCuda}, {"b/kernel.cu", lab.wrongCuda}});
    CHECK(pickedNames(picked) == Words{"kernel.cl"});
    CHECK_CONTAINS(picked.doubts.at(0).text, "kernel.cu is ambiguous");
}

TEST_CASE("graded languages: the better counts, unless the other may yet earn more") {
    const auto result = [](Language language, double earned, double pending) {
        return Result{
            .language = language,
            .maxScore = 10,
            .checks = {
                {.stage = Stage::Correctness, .score = earned, .maxScore = earned},
                {.stage = Stage::Speed, .status = CheckStatus::NotRun, .maxScore = pending}}};
    };
    const auto better = [&](double openCl, double cuda, double pending) {
        return nameOf(
            betterOf(result(Language::OpenCl, openCl, 0), result(Language::Cuda, cuda, pending))
                .language);
    };
    CHECK(better(5, 7, 0) == "cuda");
    CHECK(better(7, 5, 0) == "opencl");
    CHECK(better(7, 7, 0) == "opencl");
    CHECK(better(7, 5, 5) == "cuda");
    CHECK(better(10, 5, 5) == "opencl");
}
