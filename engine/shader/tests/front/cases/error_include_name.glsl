#include nowhere.h
