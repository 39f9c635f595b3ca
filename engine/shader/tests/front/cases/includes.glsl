#version 450
#include "headers/guarded.h"
#include <headers/guarded.h> // again
#include "headers/../headers/once.h"
after(__LINE__);
