#include "support/test.h"

#include <gpulab/jit.h>

#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <thread>

namespace shapes {
struct Measure : gpulab::DynamicAlgoBase {
    virtual int value() const = 0;
};
struct Unrelated : gpulab::DynamicAlgoBase {};
} // namespace shapes

using namespace gpulab;

using namespace gpulab::test;

namespace {

struct Recorder : ProgressReporter {
    void progress(double fraction) override { reached = fraction; }
    void warning(const std::string& message) override { heard += "warning " + message; }
    void error(const std::string& message) override { heard += "error " + message; }
    void compileError(const fs::path& source, const std::string& log) override {
        file = source;
        heard += "log " + log;
    }

    double reached = -1;
    std::string heard;
    fs::path file;
};

/// A template in a folder with a space, and a compiler that counts its runs.
struct Workshop {
    Workshop() {
        write("measure.h", R"(#include "extra.h"
            namespace shapes {
            struct Measure : gpulab::DynamicAlgoBase { virtual int value() const = 0; };
            template <typename T, int N> struct MeasureT : Measure {
                int value() const override { return N * sizeof(T) + extra; } }; })");
        write("extra.h", "constexpr int extra = 0;");
        write("compiler",
              "#!/bin/sh\necho >>\"$0.log\"\n[ -e \"$0.hang\" ] && sleep 600\nexec c++ \"$@\"\n");
        fs::permissions(options.compiler, fs::perms::owner_all);
    }

    void write(const char* name, const char* text) const { writeFile(folder / name, text); }
    std::size_t compiles() const {
        return fs::exists(folder / "compiler.log") ? fs::file_size(folder / "compiler.log") : 0;
    }

    CompileInfo info(const char* type) const {
        return {"Measure <it>", "Measure", "MeasureT", {type, "3"}, {"<cstdint>", "measure.h"},
                {"shapes"},     {folder}};
    }

    /// -1 on failure.
    int value(const char* type) const {
        Recorder recorder;
        std::shared_ptr<shapes::Measure> algo;
        return DynamicLoader(options).compile(info(type), algo, recorder) ? algo->value() : -1;
    }

    std::string complaint(const char* type) const {
        Recorder recorder;
        std::shared_ptr<shapes::Measure> algo;
        CHECK_FALSE(DynamicLoader(options).compile(info(type), algo, recorder));
        return recorder.heard;
    }

    /// A child process that exits with the value.
    pid_t spawn() const {
        const pid_t child = fork();
        if (child == 0) {
            _exit(value("double"));
        }
        return child;
    }

    ScratchFolder scratch;
    fs::path folder = scratch.path() / "my work";
    DynamicLoader::Options options{.cacheFolder = folder / "the cache",
                                   .compiler = folder / "compiler"};
};

int statusOf(pid_t child) {
    int status = 0;
    waitpid(child, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

} // namespace

TEST_CASE("jit: an instance for each type, and never old code") {
    const Workshop shop;
    CHECK(shop.value("double") == 24);
    CHECK(shop.value("std::int16_t") == 6);
    CHECK(shop.value("double") == 24);
    CHECK(shop.compiles() == 2);
    shop.write("extra.h", "constexpr int extra = 1;");
    CHECK(shop.value("double") == 25);
}

TEST_CASE("jit: threads and processes that ask for one key compile once") {
    const Workshop shop;
    const pid_t children[] = {shop.spawn(), shop.spawn(), shop.spawn()};
    std::vector<std::future<int>> threads(4);
    for (auto& thread : threads) {
        thread = std::async(std::launch::async, [&] { return shop.value("double"); });
    }
    for (auto& thread : threads) {
        CHECK(thread.get() == 24);
    }
    for (const pid_t child : children) {
        CHECK(statusOf(child) == 24);
    }
    CHECK(shop.compiles() == 1);
}

TEST_CASE("jit: a killed compile and a corrupt library heal") {
    const Workshop shop;
    shop.write("compiler.hang", "");
    const pid_t victim = shop.spawn();
    for (int tries = 0; tries < 6000 && shop.compiles() == 0; ++tries) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    kill(victim, SIGKILL);
    CHECK(statusOf(victim) == -1);
    fs::remove(shop.folder / "compiler.hang");
    CHECK(statusOf(shop.spawn()) == 24);

    for (const fs::path& file : fs::recursive_directory_iterator(shop.options.cacheFolder)) {
        CHECK_FALSE(
            file.filename().string().starts_with("gpulab-")); // The victim's scratch folder.
        if (file.filename().string().starts_with("product") && !file.has_extension()) {
            fs::resize_file(file, 500);
        }
    }
    CHECK(statusOf(shop.spawn()) == 24);
    CHECK(shop.compiles() == 3);
}

TEST_CASE("jit: the reporter hears what went wrong") {
    Workshop shop;
    Recorder recorder;
    std::shared_ptr<shapes::Measure> algo;
    const DynamicLoader loader(shop.options);
    CHECK_FALSE(loader.compile(shop.info("Nonsense"), algo, recorder));
    CHECK_CONTAINS(recorder.heard, "Nonsense");
    CHECK_CONTAINS(readFile(recorder.file), "new MeasureT<Nonsense, 3>()");
    struct Thrower : ProgressReporter {
        void compileError(const fs::path& /*file*/, const std::string& log) override {
            throw std::range_error(log);
        }
    } thrower;
    CHECK_THROWS_AS(loader.compile(shop.info("Nonsense"), algo, thrower), std::range_error);
    loader.cleanupFailedCompile(shop.info("Nonsense"));
    CHECK_FALSE(fs::exists(recorder.file));

    shop.write("extra.h", "#warning mind this\nconstexpr int extra = 0;");
    std::shared_ptr<shapes::Unrelated> other;
    CHECK_FALSE(loader.compile(shop.info("int"), other, recorder));
    CHECK_CONTAINS(recorder.heard, "mind this");
    CHECK_CONTAINS(recorder.heard, "the handle is not for a Measure");
    CHECK(recorder.reached == 1);

    shop.write("extra.h", "extern int extra;");
    CHECK_CONTAINS(shop.complaint("int"), "undefined symbol: extra");
    shop.write("compiler.hang", "");
    shop.options.timeLimit = std::chrono::milliseconds(200);
    CHECK_CONTAINS(shop.complaint("char"), "longer than the limit of 0.2 s");
}

TEST_CASE("jit: a cache folder that is noexec or full is named as the cause", "[needs-mount]") {
    Workshop shop;
    fs::create_directories(shop.options.cacheFolder);
    for (const auto& [flags, size, cause] :
         {std::tuple{+MS_NOEXEC, "size=64m", "is mounted noexec"}, {0, "size=4k", "is full"}}) {
        const pid_t child = fork();
        if (child == 0) { // The mount is this child's alone.
            if (unshare(CLONE_NEWNS) != 0 ||
                mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0 ||
                mount("none", shop.options.cacheFolder.c_str(), "tmpfs", flags, size) != 0) {
                _exit(2);
            }
            _exit(contains(shop.complaint("int"), cause) ? 0 : 1);
        }
        CHECK(statusOf(child) == 0);
    }
}
