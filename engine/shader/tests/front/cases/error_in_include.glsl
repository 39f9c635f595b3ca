#version 450
float first = 1@;
#include "headers/outer.h"
#define OUTER(x) BOTH(x) + 1
float last = OUTER(2.0);
#endif
