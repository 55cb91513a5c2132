#include <gtest/gtest.h>

#include "tests/pch/support.h"
