// Samplers that the host makes.
#include "api/opencl/objects.h"

namespace gpulab::opencl {
namespace {

cl_sampler createSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                         cl_filter_mode filter) {
    const auto sampler = std::make_shared<Sampler>();
    sampler->context = objectOf<Context>(context);
    require(addressing >= CL_ADDRESS_NONE && addressing <= CL_ADDRESS_MIRRORED_REPEAT,
            CL_INVALID_VALUE, "the addressing mode is unknown");
    require(filter == CL_FILTER_NEAREST || filter == CL_FILTER_LINEAR, CL_INVALID_VALUE,
            "the filter mode is unknown");
    sampler->normalized = normalized != CL_FALSE;
    sampler->addressing = addressing;
    sampler->filter = filter;
    return publish(sampler);
}

Answer samplerInfo(cl_sampler handle, cl_sampler_info name) {
    const auto sampler = objectOf<Sampler>(handle);
    switch (name) {
    case CL_SAMPLER_REFERENCE_COUNT:
        return answer<cl_uint>(sampler->references());
    case CL_SAMPLER_CONTEXT:
        return answer<cl_context>(handleOf(sampler->context));
    case CL_SAMPLER_NORMALIZED_COORDS:
        return answer<cl_bool>(sampler->normalized ? CL_TRUE : CL_FALSE);
    case CL_SAMPLER_ADDRESSING_MODE:
        return answer<cl_addressing_mode>(sampler->addressing);
    case CL_SAMPLER_FILTER_MODE:
        return answer<cl_filter_mode>(sampler->filter);
    default:
        failQuietly(CL_INVALID_VALUE);
    }
}

} // namespace

std::uint32_t Sampler::kernelFlags() const {
    return (normalized ? 1 : 0) | 2 * (addressing - CL_ADDRESS_NONE) |
           (filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
}

void addSamplerCalls(cl_icd_dispatch& table) {
    GPULAB_ENTRY(clCreateSampler, createSampler);
    GPULAB_ENTRY(clGetSamplerInfo, samplerInfo);
    GPULAB_ENTRY(clRetainSampler, retainObject<Sampler>);
    GPULAB_ENTRY(clReleaseSampler, releaseObject<Sampler>);
}

} // namespace gpulab::opencl
