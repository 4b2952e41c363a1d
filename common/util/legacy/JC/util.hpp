/// @file
/// An older name of <JC/util.h>.
#pragma once

#include <JC/util.h>
