// What `printf`, `assert` and the loop guard call. The layout is that of program/messages.rs.

layout(binding = 0) coherent buffer vulkiln_Messages {
    uint claimed;
    uint stopped;
    uvec2 chosen_pixel;
    uint budget;
    layout(offset = 4 * FAULTS) uint faults[FAULT_SLOTS * FAULT_WORDS];
    uint prints[];
};

// What is left to an invocation once another has used up the budget, so that a frame of endless loops stays short.
const uint SCANT_BUDGET = 64u;

uint passes = 0u;
uint limit = 0u;

uvec2 pixel() {
#ifdef HAS_PIXELS
    return uvec2(gl_FragCoord.xy);
#else
    return uvec2(NO_PIXEL);
#endif
}

void report_fault(uint site) {
    // A file's sites have consecutive numbers, so they seldom share a slot.
    for (uint probe = 0u; probe < 4u; probe++) {
        uint slot = (site + probe) % FAULT_SLOTS * FAULT_WORDS;
        uint holder = atomicCompSwap(faults[slot], 0u, site);
        if (holder == 0u) {
            uvec2 here = pixel();
            faults[slot + 2u] = here.x;
            faults[slot + 3u] = here.y;
        }
        if (holder == 0u || holder == site) break;
    }
}

void check(uint site, bool holds) {
    if (!holds) report_fault(site);
}

// Returns whether any budget is left. All access to memory is outside the loop, which only counts.
bool begin_loop(bool may_give_up) {
    limit = may_give_up && stopped != 0u ? min(budget, SCANT_BUDGET) : budget;
    return passes <= budget;
}

bool may_go_on() {
    return passes++ < limit;
}

void end_loop(uint site, bool had_budget) {
    if (had_budget && passes > budget && limit == budget) {
        atomicExchange(stopped, 1u);
        report_fault(site);
    }
}

// Returns where the arguments go, or 0 if this print is not kept.
uint begin_print(uint site, uint count) {
    uvec2 here = pixel();
    uint room = uint(prints.length());
    if (here.x != NO_PIXEL && chosen_pixel.x != NO_PIXEL && here != chosen_pixel || claimed > room) return 0u;
    uint start = atomicAdd(claimed, PRINT_HEADER + count);
    // The reader stops at a length that passes the end.
    if (start + 1u < room) prints[start + 1u] = count;
    if (start + PRINT_HEADER + count > room) return 0u;
    prints[start] = site;
    prints[start + 2u] = here.x;
    prints[start + 3u] = here.y;
    return start + PRINT_HEADER;
}

void print_word(uint start, uint index, uint word) {
    if (start != 0u) prints[start + index] = word;
}
