#include "ranks/rank.h"

#include <gpulab/base/text.h>

#include <fmt/format.h>

#include <sched.h>
#include <unistd.h>

namespace gpulab {

namespace ranks {

namespace {

class SharedArguments final : public detail::ArgumentSource {
public:
    SharedArguments(const protocol::Load& load, std::span<std::byte> arrays)
        : load_(load), arrays_(arrays) {}

    double scalar(const char* name, detail::ElementType type) const override {
        return load_.scalars[indexIn(load_.scalars, name, type)].value;
    }

    const cl::Buffer& array(const char* name, detail::ElementType /*type*/,
                            std::size_t& /*count*/) const override {
        throw detail::ArgumentMismatch{name};
    }

    std::span<std::byte> hostArray(const char* name, detail::ElementType type) const override {
        return arrayIn(arrays_, load_, indexIn(load_.arrays, name, type));
    }

private:
    static std::size_t indexIn(const auto& values, const char* name, detail::ElementType type) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (values[i].name == name && values[i].type == type) {
                return i;
            }
        }
        throw detail::ArgumentMismatch{name};
    }

    const protocol::Load& load_;
    std::span<std::byte> arrays_;
};

void onMpiError(MPI_Comm* /*comm*/, int* code, ...) { // NOLINT(readability-non-const-parameter)
    const Untracked ours;
    char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    int kind = 0;
    PMPI_Error_string(*code, text, &length);
    PMPI_Error_class(*code, &kind);
    const Rank& rank = Rank::instance();
    const bool waiting = rank.status->waits % 2 == 1;
    rank.fail(
        {.kind = FindingKind::ApiMisuse,
         .message = fmt::format("MPI stops rank {}{}{}: {}", rank.number, waiting ? ", which " : "",
                                waiting ? rank.status->waitingIn : "", text),
         .advice = kind == MPI_ERR_TRUNCATE
                       ? "The message is longer than the receiver allowed for. Compare the "
                         "counts and datatypes at both ends."
                       : "Check that call's arguments."});
}

Finding findingFor(const std::string& exception) {
    const int number = Rank::instance().number;
    if (exception.find("bounds error") != std::string::npos) {
        return {.kind = FindingKind::OutOfBounds,
                .message = fmt::format("on rank {}, {}", number,
                                       exception.substr(0, exception.find('\n'))),
                .advice = "Kokkos shows each index beside its extent. A GPU seldom stops here: it "
                          "reads or overwrites whatever lies there."};
    }
    return {.kind = exception == "std::bad_alloc" ? FindingKind::ResourceLimit : FindingKind::Crash,
            .message =
                fmt::format("rank {} threw an exception: {}", number, firstBytes(exception, 500))};
}

/// Left free, two ranks that wake together often share one core for a whole short run.
class CorePin {
public:
    CorePin() {
        const Rank& rank = Rank::instance();
        sched_getaffinity(0, sizeof allowed_, &allowed_);
        for (int core = 0, seen = 0; core < CPU_SETSIZE && CPU_COUNT(&allowed_) >= rank.size;
             ++core) {
            if (CPU_ISSET(core, &allowed_) && seen++ == rank.number) {
                cpu_set_t own{};
                CPU_SET(core, &own);
                sched_setaffinity(0, sizeof own, &own);
            }
        }
    }
    CorePin(const CorePin&) = delete;
    CorePin& operator=(const CorePin&) = delete;
    ~CorePin() { sched_setaffinity(0, sizeof allowed_, &allowed_); }

private:
    cpu_set_t allowed_{};
};

void barrier(const std::string& text) {
    const BlockingCall waiting(text);
    PMPI_Barrier(Rank::instance().ownComm);
}

void checkTraffic(Rank& rank, const std::string& name) {
    if (rank.rules.bytes > 0U && rank.messagesSent == 0) {
        rank.tracker.noteInefficient(
            {{.kind = FindingKind::WrongApproach,
              .message = name + " sends no message with MPI_Send, MPI_Isend or their kin"}});
    }
    for (auto& [type, made] : rank.datatypes) {
        if (!made.stack.empty()) {
            rank.tracker.noteUnsafe(
                {{.kind = FindingKind::ResourceLeak,
                  .message = fmt::format("{} returns without freeing a datatype from {}", name,
                                         made.call)},
                 std::exchange(made.stack, {})});
        }
    }
}

} // namespace

Rank& Rank::instance() {
    static Rank* rank = new Rank; // Never destroyed: a student's static objects may outlive it.
    return *rank;
}

void Rank::start(int& argc, char**& argv, bool isInstrumented) {
    PMPI_Init(&argc, &argv);
    PMPI_Comm_rank(MPI_COMM_WORLD, &number);
    PMPI_Comm_size(MPI_COMM_WORLD, &size);
    PMPI_Comm_dup(MPI_COMM_WORLD, &ownComm);
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    PMPI_Comm_create_errhandler(onMpiError, &handler);
    PMPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    PMPI_Comm_set_errhandler(MPI_COMM_SELF, handler);

    Kokkos::initialize();
    instrumented = isInstrumented;
    if (instrumented && !hookIntoKokkos()) {
        blindSpot = "the fences of this Kokkos cannot be observed. Use version 3.5 or later, or "
                    "one whose host back end is Serial";
    }
}

RankReport Rank::run(detail::SolveOnRank solve, const protocol::Load& load,
                     std::span<std::byte> arrays) {
    timedSeconds = 0;
    try {
        Ranks ranks;
        solve(ranks, SharedArguments(load, arrays));
    } catch (const detail::ArgumentMismatch& mismatch) {
        onFailure({.failure = protocol::Fault{}, .argumentError = mismatch.message()});
    } catch (const Objection& objection) {
        fail({.kind = FindingKind::WrongResult,
              .message = objection.what(),
              .advice = "The lab sheet has the exact contract."},
             {});
    } catch (const std::exception& error) {
        fail(findingFor(error.what()), tracker.inKernel() ? tracker.lastKernelStack() : Stack());
    } catch (...) {
        fail(findingFor("something that is not a std::exception"), {});
    }
    barrier("has returned from your code");
    return {.unsafe = std::exchange(tracker.unsafe, {}),
            .inefficient = std::exchange(tracker.inefficient, {}),
            .blindSpot = blindSpot,
            .seconds = timedSeconds};
}

void Rank::fail(Finding finding, Stack stack) const {
    onFailure({.failure = {{std::move(finding), std::move(stack)}}, .unsafe = tracker.unsafe});
    _exit(1);
}

BlockingCall::BlockingCall(const std::string& text) {
    RankStatus& status = *Rank::instance().status;
    status.waitingIn[text.copy(status.waitingIn, sizeof status.waitingIn - 1)] = '\0';
    ++status.waits;
}

} // namespace ranks

int Ranks::rank() const {
    return ranks::Rank::instance().number;
}

int Ranks::size() const {
    return ranks::Rank::instance().size;
}

void Ranks::turn(const std::string& name, const Rules& rules,
                 const std::function<void()>& work) const {
    ranks::Rank& rank = ranks::Rank::instance();
    if (!rank.instrumented) {
        return work();
    }
    rank.rules = rules;
    rank.messagesSent = 0;
    rank.bytesSent = 0;
    rank.tracker.beginTurn(name, rules.copies, rules.allocations);
    {
        const ranks::Untracked afterwards;
        ranks::Untracked::on = false;
        work();
    }
    ranks::checkTraffic(rank, name);
    rank.tracker.endTurn();
}

void Ranks::timed(const std::function<void()>& work) const {
    const ranks::CorePin pinned;
    ranks::barrier("has returned from your code");
    const double began = PMPI_Wtime();
    work();
    ranks::Rank::instance().timedSeconds += PMPI_Wtime() - began;
}

} // namespace gpulab
