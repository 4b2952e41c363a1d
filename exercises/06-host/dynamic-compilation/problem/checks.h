// Calls toPointCloud(), and holds it to the lab sheet.
#pragma once

#include "field_io.h"
#include "kinds.h"

#include <fstream>
#include <optional>

namespace checks {

struct Listener : gpulab::ProgressReporter {
    void remark(const std::string& /*message*/) override { ++remarks; }
    void error(const std::string& message) override { errors += message + " "; }
    void compileError(const std::filesystem::path& /*file*/, const std::string& log) override {
        throw gpulab::CompileObjection(log);
    }

    int remarks = 0;
    std::string errors;
};

inline void require(bool kept, const std::string& otherwise) {
    if (!kept) {
        throw gpulab::Objection(otherwise);
    }
}

/// A data type whose name and header exist only while a case runs.
struct UnseenType : DataType {
    explicit UnseenType(int salt) {
        static const std::string suffix = std::to_string(salt);
        name = "Sample" + suffix;
        header = "sample_" + suffix + ".h";
        std::ofstream(header) << "#pragma once\n#include \"problem/field.h\"\nstruct " << name
                              << " { float p, q, r; };\n"
                              << "inline DataType dataTypeOf(const " << name << "*) { return {\""
                              << name << "\", \"" << header << "\"}; }\n";
    }
    UnseenType(const UnseenType&) = delete;
    UnseenType& operator=(const UnseenType&) = delete;
    ~UnseenType() { std::remove(header.c_str()); }
};

inline std::shared_ptr<FieldIo> ioFor(const FieldInformation& types) {
    gpulab::CompileInfo info{.name = "FieldIo",
                             .baseClass = "FieldIo",
                             .templateClass = "FieldIoT",
                             .includes = {"problem/field_io.h"}};
    types.fillCompileInfo(info);
    Listener listener;
    std::shared_ptr<FieldIo> io;
    // Unoptimised, since every kind of field waits for this compile.
    const bool built =
        gpulab::DynamicLoader({.flags = {"-std=c++20", "-O0"}}).compile(info, io, listener);
    require(built, listener.errors);
    return io;
}

inline void requireRefusal(const FieldHandle& input, const std::string& what) {
    Listener listener;
    FieldHandle output;
    require(!toPointCloud(input, output, listener), what + " must be refused: return false");
    require(!listener.errors.empty(), what + " is refused without a reason: call reporter.error()");
}

} // namespace checks

inline void solve(gpulab::Resources& /*resources*/, const Args& args) {
    using checks::require;
    std::optional<gpulab::Aside> aside(std::in_place);
    const FieldKind kind = fieldKinds[(args.kind - 1) % fieldKinds.size()];
    std::optional<checks::UnseenType> unseen;
    const FieldInformation types(std::string(kind.mesh), std::string(kind.basis),
                                 kind.data.empty() ? DataType(unseen.emplace(args.salt))
                                                   : DataType{std::string(kind.data), ""});
    const std::shared_ptr<FieldIo> io = checks::ioFor(types);
    const FieldHandle input = io->make(args.points, args.data);
    const std::string subject = "for a " + types.fieldTypeName() + ", ";

    aside.reset();
    checks::Listener listener;
    FieldHandle output;
    const bool converted = toPointCloud(input, output, listener);
    aside.emplace();

    require(converted && output, subject + "toPointCloud() gives no result. " + listener.errors);
    require(!types.isPointCloud() || output == input,
            subject + "the result must be the very same field");
    const std::string problem = io->read(*output, args.positions, args.values);
    require(problem.empty(), subject + problem);
    require(output->properties == input->properties,
            subject + "the result lacks the field's properties");
    require(!types.hasDataOnElements() || listener.remarks > 0,
            subject + "the data is dropped without a word: call reporter.remark()");
    checks::requireRefusal(nullptr, "a null field");
    checks::requireRefusal(std::make_shared<GenericField<TetrahedralMesh, QuadraticBasis, float>>(),
                           "a field with a quadratic basis");
}
