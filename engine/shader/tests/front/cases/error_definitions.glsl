#define SAME(a) a + 1
#define SAME( a )   a  +  1 // only the amount of space differs
#define SIZE 1
#define SIZE 2
#define GL_mine
#undef __LINE__
#define 3
#define F(a, a)
#define G(...)
#define H(a b)
#define LEFT(a) ## a
LEFT(1)
#define JOIN(a, b) a ## b
JOIN(x, +)
JOIN(1)
JOIN(1,
#define INSIDE
