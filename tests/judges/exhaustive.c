/* A breadth-first search of the runner's exact states, written from "The simulator" in
 * docs/reference/movement.md. It shares no code with levelc. exhaustive.py compiles and calls it. */

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { T = 36000 };
enum { PAD = 10 }; /* Cells round the level: more than the tallest body and one frame's motion. */
enum { MOST_THINGS = 64, MOST_WORLDS = 65535, BATCH = 32 };

/* These three lists, and the structs Constants and Search, are repeated in exhaustive.py. */
enum { SOLID = 1, DEADLY = 2, CLIMBABLE = 4, ONE_WAY = 8, LIQUID = 16, BOUNCY = 32, SLIPPERY = 64 };
enum { J = 1, G = 2, U = 4, D = 8, R = 16, A = 32, W = 64, X = 128 };
enum { EXHAUSTED, ARRIVED, OUT_OF_FRAMES, OUT_OF_STATES, FAILED, RUNNING };

/* What a cell is, besides DEADLY, BOUNCY and SLIPPERY. */
enum { WALL = 1, LADDER = 4, PLATFORM = 8, WATER = 16, NEAR_LADDER = 128, NEAR_PLATFORM = 256 };

/* An input is keys + 256 * the index of a stick, or USE + the index of an entity or door. */
enum { USE = 0x8000, NO_INPUT = 0xffff };

typedef struct {
    int32_t gravity, launch, speed, fall, climb, swim, acceleration, ice, half_width, height;
    int32_t cut, spring, coyote, dash_frames, dash, air_jumps, wall_jump, drop;
} Constants;

/* The level as it is after some entities and doors have been used. */
typedef struct {
    Constants c;
    uint16_t *cells;
    uint8_t *stood; /* For each of the level's cells, whether a body stood there in this world. */
    int32_t after[MOST_THINGS]; /* The world after using each: -1 if it can't be, -2 if not asked. */
} World;

typedef struct {
    int32_t x, y, vx, vy;
    uint16_t world;
    uint8_t standing;
    uint8_t aloft; /* Frames since it stood, or TOO_LATE once no coyote jump can follow. */
    uint8_t air_jumps, dashed;
    int8_t dash_left; /* Frames, negative for a dash to the left. */
    uint8_t held; /* J, if it jumped on the last frame and didn't rise, so could again. */
} Body;
enum { TOO_LATE = 63 };

typedef struct { Body body; uint16_t held; } Queued;
typedef struct { Queued *items; size_t count, room; } Front;
typedef struct { uint32_t parent, input; } Link;

/* The states seen, 64 to a slot: those that differ only in x, by a few steps of `x_step`. */
typedef struct { uint64_t high, low, bits; } Slot;
typedef struct { Slot key; uint64_t hash; Body body; Link link; } Candidate;

typedef struct {
    /* Given. Arrays of cells are indexed by y * width + x. */
    int32_t width, height, wrap_x, wrap_y, longest_coyote, x_step;
    int32_t merge_x, merge_y, merge_vx, sky, every_key, keep_routes;
    int32_t most_frames, stick_count, until_size;
    int64_t most_states;
    const int32_t *sticks;         /* Besides -speed, 0 and speed. */
    const int32_t *until;          /* Groups of cells, each ended by -1. */
    const uint64_t *entities, *doors; /* For each cell, a bit for each thing in it. */
    int32_t (*use)(int32_t world, int32_t thing); /* Calls add_world if need be. Below -1 fails. */
    /* Found. Frames are -1 for never. */
    int32_t *touched, *stood;
    uint32_t *touched_by, *stood_by; /* Indexes of `links`. */
    Link *links;
    int64_t states;
    int32_t frames, stopped;
    struct Work *work;
} Search;

typedef struct Work {
    int stride, top, has_things, frame, waiting;
    World *worlds[MOST_WORLDS];
    int world_count;
    int32_t *inside;  /* For each padded cell, the level's cell that it is, or -1. */
    uint64_t *usable; /* For each padded cell, the things that can be used from it. */
    Slot *slots;
    size_t slot_count, slots_used, link_room;
    Front now, next;
    Candidate batch[BATCH];
} Work;

static inline int min(int a, int b) { return a < b ? a : b; }
static inline int max(int a, int b) { return a > b ? a : b; }
static inline int clamp(int value, int low, int high) { return min(max(value, low), high); }
static inline int modulo(int a, int b) { return (a % b + b) % b; }
static inline int tile(int at) { return (int)((unsigned)(at + PAD * T) / T) - PAD; } /* at // T */
static inline int within(int at) { return at - tile(at) * T; }                      /* at mod T */

/* ---- Cells ---- */

/* Above the padding, every row is like its top one. */
static inline int padded(const Work *w, int column, int row) {
    return (min(row, w->top) + PAD) * w->stride + column + PAD;
}

static int inside(const Search *s, int x, int y) {
    if (s->wrap_x) x = modulo(x, s->width);
    if (s->wrap_y) y = modulo(y, s->height);
    return x >= 0 && x < s->width && y >= 0 && y < s->height ? y * s->width + x : -1;
}

static int traits_at(const Search *s, const uint8_t *traits, int x, int y) {
    int at = inside(s, x, y);
    if (at >= 0) return traits[at];
    if (y < 0 && !s->wrap_y) return DEADLY;
    return !s->wrap_x && (x < 0 || x >= s->width) ? SOLID : 0;
}

static int is_ladder(int traits) { return (traits & (SOLID | DEADLY | CLIMBABLE)) == CLIMBABLE; }

/* Returns its number, or -2 if there is no room. */
int add_world(Search *s, const Constants *c, const uint8_t *traits) {
    Work *w = s->work;
    size_t size = (size_t)w->stride * (s->height + 2 * PAD);
    World *world = w->world_count < MOST_WORLDS ? calloc(1, sizeof(World) + 3 * size) : NULL;
    if (!world) return -2;
    world->c = *c;
    world->cells = (uint16_t *)(world + 1);
    world->stood = (uint8_t *)(world->cells + size);
    for (int thing = 0; thing < MOST_THINGS; thing++) world->after[thing] = -2;
    for (int y = -PAD; y < s->height + PAD; y++)
        for (int x = -PAD; x < s->width + PAD; x++) {
            int has = traits_at(s, traits, x, y), is = has & (DEADLY | BOUNCY | SLIPPERY);
            int clear = !(has & (SOLID | DEADLY));
            if ((has & (SOLID | DEADLY)) == SOLID) is |= WALL;
            if (is_ladder(has)) is |= LADDER;
            if (clear && has & ONE_WAY) is |= PLATFORM;
            if (is_ladder(has) && !is_ladder(traits_at(s, traits, x, y + 1))) is |= PLATFORM;
            if (clear && has & LIQUID && c->swim) is |= WATER;
            world->cells[padded(w, x, y)] |= is;
            int near = (is & LADDER ? NEAR_LADDER : 0) | (is & PLATFORM ? NEAR_PLATFORM : 0);
            for (int i = max(x - 1, -PAD); near && i <= min(x + 1, s->width + PAD - 1); i++)
                world->cells[padded(w, i, y)] |= near;
        }
    w->worlds[w->world_count] = world;
    return w->world_count++;
}

/* ---- One frame ---- */

typedef struct { int left, right, bottom, top; } Box;

static inline Box box_of(const Constants *c, const Body *b) {
    return (Box){tile(b->x - c->half_width), tile(b->x + c->half_width - 1), tile(b->y),
                 tile(b->y + c->height - 1)};
}

#define CELL(column, row) (world->cells[padded(w, column, row)])

/* A body is at most a tile wide, so `left` and `right` are all its columns. */
static inline int in_box(const Work *w, const World *world, Box box) {
    int found = 0;
    for (int row = box.bottom; row <= box.top; row++)
        found |= CELL(box.left, row) | CELL(box.right, row);
    return found;
}

static inline int wall_in(const Work *w, const World *world, int column, Box box) {
    return in_box(w, world, (Box){column, column, box.bottom, box.top}) & WALL;
}

static inline int floor_at(const Work *w, const World *world, int column, int row, int keys) {
    return CELL(column, row - 1) & (world->c.drop && keys & D ? WALL : WALL | PLATFORM) ||
           CELL(column, row) & (keys & G ? WATER | LADDER : WATER);
}

static inline int has_floor(const Work *w, const World *world, Box box, int row, int keys) {
    return floor_at(w, world, box.left, row, keys) || floor_at(w, world, box.right, row, keys);
}

static inline int is_on(const Work *w, const World *world, const Body *b, Box box, int trait,
                        int keys) {
    if (!b->standing || within(b->y)) return 0;
    int floors = 0;
    for (int column = box.left; column <= box.right; column++) {
        if (!floor_at(w, world, column, box.bottom, keys)) continue;
        int under = CELL(column, box.bottom - 1);
        /* A platform lends its trait even while D drops through it and G holds a ladder. */
        if (!(under & trait) || !(under & (WALL | PLATFORM)) || CELL(column, box.bottom) & WATER)
            return 0;
        floors++;
    }
    return floors;
}

static inline int water_in(const Work *w, const World *world, Box box, int row) {
    return CELL(box.left, row) & CELL(box.right, row) & WATER;
}

static inline int leans(const Work *w, const World *world, const Body *b, Box box, int side) {
    int half = world->c.half_width;
    return side && wall_in(w, world, tile(side > 0 ? b->x - half - 1 : b->x + half), box);
}

/* Coyote time begins a frame after standing ends, so there is no jump straight from a climb. */
static inline int may_jump(const Work *w, const World *world, const Body *b, Box box, int keys) {
    return (!within(b->y) && has_floor(w, world, box, box.bottom, keys)) ||
           (!b->standing && b->aloft <= world->c.coyote);
}

/* Step 2. Returns whether the body is climbing. */
static inline int steer(const Work *w, const World *world, Body *b, Box box, int stick, int keys) {
    const Constants *c = &world->c;
    int wet = water_in(w, world, box, box.bottom);
    int deep = wet && water_in(w, world, box, box.bottom + 1);
    int left = tile(b->x - 1), right = tile(b->x), under = tile(b->y - 1);
    int here = keys & U ? CELL(left, box.bottom) & CELL(right, box.bottom) : 0;
    int descends = keys & D && CELL(left, under) & (LADDER | WATER) && CELL(right, under) & (LADDER | WATER);
    int climbing = 0, launched = 0;
    if (keys & U && (here & LADDER || deep)) {
        climbing = 1;
        b->vy = min(here & LADDER ? c->climb : c->swim, T - within(b->y));
    } else if (descends) {
        climbing = 1;
        b->vy = -min(CELL(left, under) & CELL(right, under) & LADDER ? c->climb : c->swim, within(b->y - 1) + 1);
    } else if (c->spring && is_on(w, world, b, box, BOUNCY, keys)) {
        launched = 1;
        b->vy = c->spring;
    } else {
        if (keys & J && !deep && may_jump(w, world, b, box, keys)) {
            b->held = J;
            launched = 1;
        } else if (keys & A && b->air_jumps < c->air_jumps) {
            launched = 1;
            b->air_jumps++;
        }
        b->vy = launched ? c->launch : max(b->vy - c->gravity, -c->fall);
        if (keys & R && c->cut) b->vy = min(b->vy, c->cut);
        if (deep) b->vy = min(b->vy, c->swim);
    }
    int push = c->acceleration;
    if (b->standing && !launched) {
        if (wet) stick = clamp(stick, -c->swim, c->swim);
        if (c->ice && is_on(w, world, b, box, SLIPPERY, keys)) push = c->ice;
    }
    b->vx = clamp(stick, b->vx - push, b->vx + push);
    return climbing;
}

/* Steps 1 to 6. Returns whether the body is alive. */
static inline int step(const Search *s, Body *b, int stick, int keys) {
    const Work *w = s->work;
    const World *world = w->worlds[b->world];
    const Constants *c = &world->c;
    Box box = box_of(c, b);
    int side = (stick > 0) - (stick < 0), climbing = 0;

    keys &= ~b->held;
    b->held = 0;
    if (keys & X && side && c->dash && !b->dashed) {
        b->dashed = 1;
        b->dash_left = side * c->dash_frames;
    }
    int dashing = (b->dash_left > 0) - (b->dash_left < 0);
    if (dashing) {
        b->vx = dashing * c->dash;
        b->vy = 0;
        b->dash_left -= dashing;
    } else if (keys & W && c->wall_jump && leans(w, world, b, box, side)) {
        b->vx = side * c->speed;
        b->vy = c->launch;
    } else {
        climbing = steer(w, world, b, box, stick, keys);
    }

    if (b->vx) {
        b->x += b->vx;
        box = box_of(c, b);
        int near = b->vx > 0 ? box.left : box.right, far = b->vx > 0 ? box.right : box.left;
        int hit = wall_in(w, world, near, box) ? near : far;
        if (wall_in(w, world, hit, box)) {
            b->x = b->vx > 0 ? hit * T - c->half_width : (hit + 1) * T + c->half_width;
            b->vx = 0;
        }
    }

    int r = box.bottom, rose = b->vy > 0, landed = 0;
    b->y += b->vy;
    box = box_of(c, b);
    if (rose) {
        if ((CELL(box.left, box.top) | CELL(box.right, box.top)) & WALL) {
            b->y = box.top * T - c->height;
            b->vy = 0;
        }
    } else if (b->y <= r * T) {
        landed = climbing ? (CELL(box.left, r - 1) | CELL(box.right, r - 1)) & WALL
                          : has_floor(w, world, box, r, keys);
        if (landed) b->y = r * T;
    }

    b->standing = landed || climbing;
    if (b->vy > 0) b->held = 0;
    if (b->standing) {
        b->vy = b->aloft = b->air_jumps = 0;
        b->dashed = b->dash_left != 0;
    } else {
        b->aloft = rose || b->aloft >= s->longest_coyote ? TOO_LATE : b->aloft + 1;
    }
    if (dashing && !b->dash_left) b->vx = clamp(b->vx, -c->speed, c->speed);

    if (in_box(w, world, box_of(c, b)) & DEADLY) return 0;
    if (s->wrap_x) b->x = modulo(b->x, s->width * T);
    if (s->wrap_y) b->y = modulo(b->y, s->height * T);
    return 1;
}

/* Uses an entity or door that is within reach. Returns whether that is allowed. */
static int use(Search *s, Body *b, int thing) {
    Work *w = s->work;
    int32_t *after = &w->worlds[b->world]->after[thing];
    if (*after == -2 && (*after = s->use(b->world, thing)) < -1) s->stopped = FAILED;
    if (*after < 0) return 0;
    b->world = *after;
    const World *world = w->worlds[b->world];
    return !(in_box(w, world, box_of(&world->c, b)) & (WALL | DEADLY));
}

/* ---- The set of states seen ---- */

static inline Slot key_of(const Search *s, const Body *b) {
    uint32_t x = b->x, y = b->y, vx = b->vx + (1 << 18), vy = b->vy + (1 << 18), place, rest;
    if (s->merge_x) {
        /* The buckets of vx are centred on 0, so that left and right are alike. */
        vx = (b->vx + (b->vx < 0 ? -s->merge_vx : s->merge_vx) / 2) / s->merge_vx + (1 << 18);
        y /= s->merge_y;
        place = x / s->merge_x;
        rest = place / 64;
    } else {
        place = x / s->x_step;
        rest = x - place % 64 * s->x_step;
    }
    uint64_t mode = b->standing | b->dashed << 1 | b->air_jumps << 2 | b->aloft << 4;
    uint64_t high = rest | (uint64_t)y << 31 | (uint64_t)b->held << 61 | mode >> 8 << 62;
    uint64_t low = vx | (uint64_t)vy << 19 | (mode & 255) << 38;
    low |= (uint64_t)(b->dash_left & 127) << 46;
    /* Of a world's 16 bits, 11 fit here. x is under 2^26, which leaves room for the other 5. */
    return (Slot){high | (uint64_t)(b->world >> 11) << 26, low | (uint64_t)b->world << 53,
                  1ull << place % 64};
}

static inline uint64_t hash_of(Slot key) {
    uint64_t mixed = key.high * 0x9e3779b97f4a7c15ull ^ key.low * 0xc2b2ae3d27d4eb4full;
    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93ull;
    return mixed >> 32;
}

static inline Slot *slot_for(const Work *w, Slot key, uint64_t hash) {
    for (;; hash++) {
        Slot *slot = &w->slots[hash & (w->slot_count - 1)];
        if (!slot->bits || (slot->high == key.high && slot->low == key.low)) return slot;
    }
}

static int grow_slots(Work *w) {
    Slot *old = w->slots, *fresh = calloc(2 * w->slot_count, sizeof(Slot));
    if (!fresh) return 0;
    w->slots = fresh;
    w->slot_count *= 2;
    for (size_t i = 0; i < w->slot_count / 2; i++)
        if (old[i].bits) *slot_for(w, old[i], hash_of(old[i])) = old[i];
    free(old);
    return 1;
}

/* ---- The search ---- */

static void *enlarged(Search *s, void *items, size_t *room, size_t size) {
    void *moved = realloc(items, (2 * *room + 1024) * size);
    if (moved) *room = 2 * *room + 1024;
    else s->stopped = FAILED;
    return moved ? moved : items;
}

/* Adds a state to the next front, and notes the cells that it is first to. */
static inline void keep(Search *s, const Body *b, Link link, int held) {
    Work *w = s->work;
    Front *next = &w->next;
    if (next->count == next->room) next->items = enlarged(s, next->items, &next->room, sizeof(Queued));
    if (s->keep_routes && (size_t)s->states == w->link_room)
        s->links = enlarged(s, s->links, &w->link_room, sizeof(Link));
    if (s->stopped == RUNNING && s->states == s->most_states) s->stopped = OUT_OF_STATES;
    if (s->stopped != RUNNING) return;
    uint32_t number = s->states++;
    next->items[next->count++] = (Queued){*b, held};
    if (s->keep_routes) s->links[number] = link;

    Box box = box_of(&w->worlds[b->world]->c, b);
    for (int row = box.bottom; row <= box.top; row++)
        for (int column = box.left; column <= box.right; column++) {
            int at = w->inside[padded(w, column, row)];
            if (at >= 0 && s->touched[at] < 0) s->touched[at] = w->frame, s->touched_by[at] = number;
        }
    if (b->standing && !within(b->y)) {
        int at = w->inside[padded(w, tile(b->x), box.bottom)];
        if (at >= 0 && s->stood[at] < 0) s->stood[at] = w->frame, s->stood_by[at] = number;
        if (at >= 0) w->worlds[b->world]->stood[at] = 1;
    }
}

/* States are looked up in batches, so that the waits for memory overlap. */
static void flush(Search *s) {
    Work *w = s->work;
    if (w->slots_used * 10 > w->slot_count * 7 && !grow_slots(w)) s->stopped = FAILED;
    for (int i = 0; i < w->waiting && s->stopped == RUNNING; i++) {
        const Candidate *one = &w->batch[i];
        Slot *slot = slot_for(w, one->key, one->hash);
        if (slot->bits & one->key.bits) continue;
        w->slots_used += !slot->bits;
        *slot = (Slot){one->key.high, one->key.low, slot->bits | one->key.bits};
        keep(s, &one->body, one->link, NO_INPUT);
    }
    w->waiting = 0;
}

static inline void offer(Search *s, const Body *b, Slot key, Link link) {
    Work *w = s->work;
    uint64_t hash = hash_of(key);
    __builtin_prefetch(&w->slots[hash & (w->slot_count - 1)]);
    w->batch[w->waiting++] = (Candidate){key, hash, *b, link};
    if (w->waiting == BATCH) flush(s);
}

/* Lists keys that between them give every result that any keys can. Of U, J, A, W and X only the
 * first that applies has an effect, so they are tried singly, with each mix of G, D and R. */
static inline int keys_to_try(const Search *s, const Body *b, uint8_t *found) {
    const Work *w = s->work;
    const World *world = w->worlds[b->world];
    const Constants *c = &world->c;
    int count = 0;
    if (s->every_key) {
        for (; count < 256; count++) found[count] = count;
        return count;
    }
    Box box = box_of(c, b);
    int column = tile(b->x), here = CELL(column, box.bottom), mixed = 0, singles = 0;
    if (within(b->y) + min(b->vy - c->gravity, 0) <= 0) { /* It is on a floor, or may land. */
        int swift = max(max(c->speed, c->dash), abs(b->vx)) > T / 2; /* It may outrun "near". */
        if (swift || here & NEAR_LADDER) mixed |= G;
        if (c->drop && (swift || CELL(column, box.bottom - 1) & NEAR_PLATFORM)) mixed |= D;
    }
    if (!b->dash_left) {
        if (CELL(column, tile(b->y - 1)) & (LADDER | WATER)) mixed |= D;
        if (here & (LADDER | WATER)) singles |= U;
        if (!b->held && may_jump(w, world, b, box, G)) singles |= J;
        if (b->air_jumps < c->air_jumps) singles |= A;
        if (c->wall_jump && (leans(w, world, b, box, 1) || leans(w, world, b, box, -1))) singles |= W;
        if (c->dash && !b->dashed) singles |= X;
    }
    for (int single = 0;; singles -= single = singles & -singles) {
        int cuts = c->cut && (single & (J | A) || (!single && b->vy - c->gravity > c->cut));
        int mix = 0, all = mixed | (cuts ? R : 0);
        do found[count++] = single | mix;
        while ((mix = (mix - all) & all));
        if (!singles) return count;
    }
}

static inline int stick_at(const Search *s, const Body *b, int index) {
    int speed = s->work->worlds[b->world]->c.speed;
    return index < 3 ? (index - 1) * speed : clamp(s->sticks[index - 3], -speed, speed);
}

static inline void expand(Search *s, const Queued *from, uint32_t number) {
    uint8_t keys[256];
    int count = keys_to_try(s, &from->body, keys);
    Slot own = s->merge_x ? key_of(s, &from->body) : (Slot){0, 0, 0};
    for (int index = 0; index < 3 + s->stick_count; index++)
        for (int i = 0; i < count; i++) {
            Body b = from->body;
            Link link = {number, keys[i] | index << 8};
            if (!step(s, &b, stick_at(s, &b, index), keys[i])) continue;
            if (s->merge_x && b.y > s->sky) continue; /* Wall jumps can climb for ever. */
            Slot key = key_of(s, &b);
            if (key.bits != own.bits || key.high != own.high || key.low != own.low)
                offer(s, &b, key, link);
            /* A slow body would never leave its bucket, so it may hold its input until it does. */
            else if ((from->held == NO_INPUT || from->held == link.input) &&
                     memcmp(&b, &from->body, sizeof b))
                keep(s, &b, link, link.input);
        }
}

/* Using a thing takes no time, so the results join the front that they came from. */
static void use_things(Search *s) {
    Work *w = s->work;
    uint32_t first = s->states - w->next.count;
    for (size_t i = 0; i < w->next.count && s->stopped == RUNNING; i++) {
        Body from = w->next.items[i].body;
        Box box = box_of(&w->worlds[from.world]->c, &from);
        uint64_t things = 0;
        for (int row = box.bottom; row <= box.top; row++)
            things |= w->usable[padded(w, box.left, row)] | w->usable[padded(w, box.right, row)];
        for (; things; things &= things - 1) {
            Body b = from;
            int thing = __builtin_ctzll(things);
            if (use(s, &b, thing)) offer(s, &b, key_of(s, &b), (Link){first + i, USE + thing});
        }
        if (i + 1 == w->next.count) flush(s);
    }
}

static int has_arrived(const Search *s) {
    for (int i = 0, found = 0; i < s->until_size; i++) {
        if (s->until[i] < 0 && !found) return 0;
        found = s->until[i] >= 0 && (found || s->touched[s->until[i]] >= 0);
    }
    return s->until_size > 0;
}

static Body at_rest(int x, int y) { return (Body){.x = x * T + T / 2, .y = y * T, .standing = 1}; }

int fits(const Search *s, int x, int y) {
    Body b = at_rest(x, y);
    const World *world = s->work->worlds[0];
    return !(in_box(s->work, world, box_of(&world->c, &b)) & (WALL | DEADLY));
}

int has_stood(const Search *s, int world, int at) { return s->work->worlds[world]->stood[at]; }

void run(Search *s, int x, int y) {
    Work *w = s->work;
    Body start = at_rest(x, y);
    s->stopped = RUNNING;
    offer(s, &start, key_of(s, &start), (Link){0, NO_INPUT});
    for (;;) {
        flush(s);
        if (w->has_things) use_things(s);
        if (s->stopped != RUNNING) return;
        s->frames = w->frame;
        if (!w->next.count) s->stopped = EXHAUSTED;
        else if (has_arrived(s)) s->stopped = ARRIVED;
        else if (w->frame == s->most_frames) s->stopped = OUT_OF_FRAMES;

        Front spare = w->now;
        w->now = w->next;
        w->next = (Front){spare.items, 0, spare.room};
        w->frame++;
        uint32_t first = s->states - w->now.count;
        for (size_t i = 0; i < w->now.count && s->stopped == RUNNING; i++)
            expand(s, &w->now.items[i], first + i);
    }
}

/* Plays pairs of (stick, keys) or (0, USE + thing), and replaces each by the (x, y) after it.
 * Returns how many were played before the body died or a use was refused. */
int play(Search *s, int x, int y, int32_t *pairs, int count) {
    Body b = at_rest(x, y);
    for (int i = 0, held = 0; i < count; i++, pairs += 2) {
        int keys = pairs[1];
        if (!(keys & USE ? use(s, &b, keys - USE) : step(s, &b, pairs[0], keys & ~held))) return i;
        if (!(keys & USE)) held = keys & J;
        pairs[0] = b.x, pairs[1] = b.y;
    }
    return count;
}

/* Returns 0 if there is no room. Call close_search in either case. */
int open_search(Search *s) {
    Work *w = s->work = calloc(1, sizeof(Work));
    if (!w) return 0;
    w->stride = s->width + 2 * PAD;
    w->top = s->height + PAD - 1;
    size_t size = (size_t)w->stride * (s->height + 2 * PAD);
    w->inside = calloc(size, sizeof *w->inside);
    w->usable = calloc(size, sizeof *w->usable);
    w->slots = calloc(w->slot_count = 1024, sizeof(Slot));
    if (!w->inside || !w->usable || !w->slots) return 0;
    for (int y = -PAD; y < s->height + PAD; y++)
        for (int x = -PAD; x < s->width + PAD; x++) {
            int at = w->inside[padded(w, x, y)] = inside(s, x, y);
            int sides[] = {inside(s, x - 1, y), inside(s, x + 1, y), inside(s, x, y - 1),
                           inside(s, x, y + 1)};
            uint64_t things = at < 0 ? 0 : s->entities[at];
            for (int i = 0; i < 4; i++) things |= sides[i] < 0 ? 0 : s->doors[sides[i]];
            w->usable[padded(w, x, y)] = things;
            w->has_things |= things != 0;
        }
    return 1;
}

void close_search(Search *s) {
    Work *w = s->work;
    free(s->links);
    if (!w) return;
    for (int i = 0; i < w->world_count; i++) free(w->worlds[i]);
    free(w->inside), free(w->usable), free(w->slots), free(w->now.items), free(w->next.items);
    free(w);
}
