#define JOIN(a, b) a ## b
#define EXPAND_AND_JOIN(a, b) JOIN(a, b)
#define N 3
#define vecN wrong
#define matN right
JOIN(mat, N); EXPAND_AND_JOIN(vec, N);
JOIN(1, u); JOIN(+, =); JOIN(<<, =); JOIN(texture, 2D); JOIN(a b, c d);
JOIN(, x); JOIN(x, ); JOIN(, );
#define THREE(a, b, c) [a ## b ## c]
THREE(a, , c); THREE(, , c); THREE(, b, ); THREE(a, b, c); THREE(, , );
#define LEVEL_3 1
#if EXPAND_AND_JOIN(LEVEL_, N) && !JOIN(LEVEL_, 4)
pasted_in_condition;
#endif
#define QUOTE(x) #x
QUOTE(N  +  1); QUOTE("a"); QUOTE();
