#define A 2
#if A == 1
wrong
#elif A * 3 + 1 == 7 && (1 << 4 | 1) == 0x11 && 010 == 8 && -7 / 2 == -3 && 7 % 4 == 3 && ~0 == -1 && (5 ^ 1) == 4
arithmetic;
#elif 1 / 0
wrong
#else
wrong
#endif
#if defined A && defined(A) && !defined B && !B && 10 - 3 - 2 == 5 && 2 <= 2 && 3 > 2 && 1u
names;
#endif
#if 0 && 1 / 0 || 1 || 1 % 0
short_circuit;
#endif
#if 2147483647 + 1 < 0 && (-2147483647 - 1) / -1 < 0
wraps;
#endif
#undef A
#ifdef A
wrong
#else
#  ifndef A
nested;
#  endif
#endif
#
