// An instance is the number of its object, and a flag that says whether it is drawn at a simpler level of detail.

const uint SIMPLIFIED = 1u << 31;

uint object_of(uint instance) { return instance & ~SIMPLIFIED; }
