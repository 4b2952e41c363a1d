// The main function of a worker that the judge has started for OpenCL or plain host code.
#include "worker/session.h"
#include "worker/trace.h"

int gpulab::detail::exerciseMain(int /*argc*/, char** /*argv*/, Solve solve) {
    worker::serve([&](const protocol::Setup& setup, protocol::StatusPage* status,
                      worker::FaultListener onFault) {
        worker::Trace::instance().status = status;
        return std::make_unique<worker::Session>(solve, setup, std::move(onFault));
    });
}
