/// @file
/// Where older course programs find jc::Timer.
#pragma once

#include <JC/detail/timer.h>
