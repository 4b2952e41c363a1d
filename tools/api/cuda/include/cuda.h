// Many programs include the driver API's header, and use only the runtime.
#pragma once

#include <cuda_runtime_api.h>

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION CUDART_VERSION
