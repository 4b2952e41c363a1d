// The fixture course, with its exercise in OpenCL and in CUDA.
#pragma once

#include "support/class_lab.h"

namespace gpulab::test {

class TwoLanguageLab : public ClassLab {
public:
    TwoLanguageLab() {
        edit("exercise.toml", "title",
             "languages = [\"opencl\", \"cuda\"]\nhints = [\"Each work-item copies one.\"]\ntitle");
        write("kernel.cl", kernel("/* TODO */"));
        write("kernel.cu", cudaKernel("/* TODO */"));
        write("problem/args.h", readFile(sourceRoot() / "tests/fixtures/two-languages/args.h"));
        write("host.cpp", readFile(sourceRoot() / "tests/fixtures/two-languages/host.cpp"));
    }

    /// A kernel.cu that runs `statement` for each element `i`.
    static std::string cudaKernel(const std::string& statement) {
        std::string text = readFile(sourceRoot() / "tests/fixtures/two-languages/kernel.cu");
        const std::string_view copy = "out[i] = in[i];";
        return text.replace(text.find(copy), copy.size(), statement);
    }

    /// Sets `languages` in course.toml to this TOML list.
    void allow(const std::string& languages) const {
        write("../../course.toml", "format = 1\ntitle = \"Fixture course\"\nlanguages = " +
                                       languages + "\n[[exercise]]\npath = \"unit/copy\"\n");
    }

    std::string rightCuda = cudaKernel("out[i] = in[i];");
    std::string wrongCuda = cudaKernel("out[i] = -in[i];");
};

} // namespace gpulab::test
