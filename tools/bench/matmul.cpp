// The solution of matmul-fast, linked in, beside OpenBLAS and CLBlast. All are timed by the host.
#include "args.h"
#include "bench/bench.h"

#include <cblas.h>
#include <clblast.h>
#include <fmt/format.h>

#include <algorithm>
#include <random>

namespace gpulab::bench {
namespace {

class Matrices final : public detail::ArgumentSource {
public:
    Matrices(const Resources& resources, int m, int n, int k)
        : sizes_{{"m", m}, {"n", n}, {"k", k}} {
        std::mt19937 random(1);
        for (const auto& [name, count] : {std::pair{"a", m * k}, {"b", k * n}, {"c", m * n}}) {
            std::vector<float>& values = host[name];
            values.resize(count);
            // Small integers, so that all three must give the very same result.
            std::ranges::generate(values, [&] { return static_cast<float>(random() % 19) - 9; });
            device_[name] = {resources.context(), CL_MEM_COPY_HOST_PTR, count * sizeof(float),
                             values.data()};
        }
    }

    double scalar(const char* name, detail::ElementType /*type*/) const override {
        return sizes_.at(name);
    }

    const cl::Buffer& array(const char* name, detail::ElementType /*type*/,
                            std::size_t& count) const override {
        count = host.at(name).size();
        return device_.at(name);
    }

    std::span<std::byte> hostArray(const char* name, detail::ElementType /*type*/) const override {
        return std::as_writable_bytes(std::span(host.at(name)));
    }

    mutable std::map<std::string, std::vector<float>> host;

private:
    std::map<std::string, int> sizes_;
    std::map<std::string, cl::Buffer> device_;
};

void benchSize(Resources& resources, int m, int n, int k) {
    Matrices matrices(resources, m, n, k);
    const Args args{{matrices}};
    const auto openBlas = [&] {
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1,
                    matrices.host["a"].data(), k, matrices.host["b"].data(), n, 0,
                    matrices.host["c"].data(), n);
    };
    const auto ours = [&] {
        solve(resources, args);
        resources.queue().finish();
    };
    const auto clBlast = [&] {
        cl_command_queue queue = resources.queue()();
        clblast::Gemm(clblast::Layout::kRowMajor, clblast::Transpose::kNo, clblast::Transpose::kNo,
                      m, n, k, 1.0F, args.a(), 0, k, args.b(), 0, n, 0.0F, args.c(), 0, n, &queue);
        resources.queue().finish();
    };
    openBlas();
    for (const std::function<void()>& warmUp : {std::function<void()>(ours), {clBlast}}) {
        std::vector<float> result(args.c.size());
        resources.queue().enqueueWriteBuffer(args.c, CL_TRUE, 0, args.c.bytes(), result.data());
        warmUp();
        resources.queue().enqueueReadBuffer(args.c, CL_TRUE, 0, args.c.bytes(), result.data());
        if (result != matrices.host["c"]) {
            throw std::runtime_error("a product differs from OpenBLAS's");
        }
    }
    const auto rate = [&](const std::function<void()>& work) {
        return [=] {
            work(); // Wakes the threads and the caches.
            return 2e-9 * m * n * k / secondsOf(work);
        };
    };
    const std::string name = fmt::format("matmul-fast {}x{}x{} / ", m, n, k);
    const std::vector<double> blas = inTurn(15, {rate(ours), rate(openBlas)});
    printRatio(name + "OpenBLAS", blas[0], blas[1], "GFLOP/s", {1.05, INFINITY});
    const std::vector<double> blast = inTurn(3, {rate(ours), rate(clBlast)});
    printRatio(name + "CLBlast", blast[0], blast[1], "GFLOP/s", {5, INFINITY});
}

} // namespace

void benchMatmul(const Course& course) {
    openblas_set_num_threads(static_cast<int>(usableCores()));
    fmt::print("{}, {} threads\n", openblas_get_config(), openblas_get_num_threads());
    fs::current_path(course.exercise("matmul-fast").solutionFolder);
    Resources resources;
    benchSize(resources, 1024, 1024, 1024);
    benchSize(resources, 2048, 2048, 2048);
    benchSize(resources, 1000, 1537, 777);
}

} // namespace gpulab::bench
