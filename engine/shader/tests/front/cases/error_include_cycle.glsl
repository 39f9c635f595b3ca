#include "headers/endless.h"
