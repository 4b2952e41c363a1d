#pragma once

#define CUDART_INF_F __builtin_inff()
#define CUDART_INF __builtin_inf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_NAN __builtin_nan("")
#define CUDART_MAX_NORMAL_F __FLT_MAX__
#define CUDART_MIN_DENORM_F __FLT_DENORM_MIN__
#define CUDART_ZERO_F 0.0F
#define CUDART_ONE_F 1.0F
#define CUDART_PI 3.14159265358979323846
#define CUDART_PI_F ((float)CUDART_PI)
#define CUDART_PIO2 (CUDART_PI / 2)
#define CUDART_PIO2_F ((float)CUDART_PIO2)
#define CUDART_SQRT_TWO 1.41421356237309504880
#define CUDART_SQRT_TWO_F ((float)CUDART_SQRT_TWO)
#define CUDART_SQRT_HALF_F (CUDART_SQRT_TWO_F / 2)
#define CUDART_LN2 0.69314718055994530942
#define CUDART_LN2_F ((float)CUDART_LN2)
#define CUDART_L2E (1 / CUDART_LN2)
#define CUDART_L2E_F ((float)CUDART_L2E)
