/* dyld's rebase and bind opcodes: the high half of a byte is the operation, the low half a small
 * operand, and larger operands follow as LEB128. */
#include <stdio.h>
#include <string.h>

#include "tests/release/loader/image.h"
#include "tests/release/loader/loader.h"

enum { OPERATION_MASK = 0xf0, IMMEDIATE_MASK = 0x0f, POINTER_BYTES = 8 };

enum {
    REBASE_DONE = 0x00,
    REBASE_SET_TYPE = 0x10,
    REBASE_SET_PLACE = 0x20,
    REBASE_SKIP_BYTES = 0x30,
    REBASE_SKIP_POINTERS = 0x40,
    REBASE_DO_FEW = 0x50,
    REBASE_DO_MANY = 0x60,
    REBASE_DO_AND_SKIP = 0x70,
    REBASE_DO_MANY_SKIPPING = 0x80,
};

enum {
    BIND_DONE = 0x00,
    BIND_SET_LIBRARY = 0x10,
    BIND_SET_SYMBOL = 0x40,
    BIND_SET_TYPE = 0x50,
    BIND_SET_ADDEND = 0x60,
    BIND_SET_PLACE = 0x70,
    BIND_SKIP_BYTES = 0x80,
    BIND_DO = 0x90,
    BIND_DO_AND_SKIP = 0xa0,
    BIND_DO_AND_SKIP_POINTERS = 0xb0,
    BIND_DO_MANY_SKIPPING = 0xc0,
};

typedef struct {
    const Image *image;
    const uint8_t *next, *end;
    const Segment *segment;
    uint64_t offset; /* in the segment; a step backwards wraps around */
    uint64_t symbol, addend;
    size_t refused;
} Machine;

static Machine start(const Image *image, Extent opcodes)
{
    const uint8_t *first = image->file + opcodes.offset;
    return (Machine){.image = image, .next = first, .end = first + opcodes.bytes};
}

static uint64_t read_leb128(Machine *machine, bool is_signed)
{
    enum { MORE = 0x80, SIGN = 0x40, BITS = 7 };
    uint64_t value = 0;
    unsigned shift = 0;
    uint8_t byte;
    do {
        byte = *machine->next++;
        value |= (uint64_t)(byte & ~MORE) << shift;
        shift += BITS;
    } while (byte & MORE);
    return is_signed && (byte & SIGN) && shift < 64 ? value | UINT64_MAX << shift : value;
}

static uint64_t read_number(Machine *machine)
{
    return read_leb128(machine, false);
}

static void set_place(Machine *machine, size_t segment)
{
    if (segment >= machine->image->segment_count)
        loader_fail("a fixup names segment %zu", segment);
    machine->segment = machine->image->segments[segment];
    machine->offset = read_number(machine);
}

/* The pointer at the current place, which then moves past it and `skip` more bytes. */
static uint64_t *take_pointer(Machine *machine, uint64_t skip)
{
    if (!machine->segment || machine->offset >= machine->segment->memory_bytes)
        loader_fail("a fixup lies outside its segment");
    uint8_t *place = image_segment_memory(machine->image, machine->segment) + machine->offset;
    machine->offset += POINTER_BYTES + skip;
    return (uint64_t *)place;
}

static void rebase(Machine *machine, uint64_t count, uint64_t skip)
{
    uint64_t slide = (uint64_t)machine->image->memory - machine->image->link_address;
    for (uint64_t i = 0; i < count; i++)
        *take_pointer(machine, skip) += slide;
}

static void bind(Machine *machine, uint64_t count, uint64_t skip)
{
    for (uint64_t i = 0; i < count; i++)
        *take_pointer(machine, skip) = machine->symbol + machine->addend;
}

static void set_symbol(Machine *machine)
{
    const char *name = (const char *)machine->next;
    machine->next += strlen(name) + 1;
    name += name[0] == '_';
    machine->symbol = (uint64_t)imports_find(name);
    if (!machine->symbol) {
        fprintf(stderr, "loader: %s is not on the allow-list\n", name);
        machine->refused++;
    }
}

static void rebase_step(Machine *machine, uint8_t operation, uint64_t immediate)
{
    switch (operation) {
    case REBASE_DONE:
    case REBASE_SET_TYPE:
        break;
    case REBASE_SET_PLACE:
        set_place(machine, immediate);
        break;
    case REBASE_SKIP_BYTES:
        machine->offset += read_number(machine);
        break;
    case REBASE_SKIP_POINTERS:
        machine->offset += immediate * POINTER_BYTES;
        break;
    case REBASE_DO_FEW:
        rebase(machine, immediate, 0);
        break;
    case REBASE_DO_MANY:
        rebase(machine, read_number(machine), 0);
        break;
    case REBASE_DO_AND_SKIP:
        rebase(machine, 1, read_number(machine));
        break;
    case REBASE_DO_MANY_SKIPPING: {
        uint64_t count = read_number(machine);
        rebase(machine, count, read_number(machine));
        break;
    }
    default:
        loader_fail("unknown rebase opcode %#x", operation);
    }
}

static void bind_step(Machine *machine, uint8_t operation, uint64_t immediate)
{
    switch (operation) {
    case BIND_DONE: /* among the lazy binds, it only separates them */
    case BIND_SET_LIBRARY:
    case BIND_SET_TYPE:
        break;
    case BIND_SET_SYMBOL:
        set_symbol(machine);
        break;
    case BIND_SET_ADDEND:
        machine->addend = read_leb128(machine, true);
        break;
    case BIND_SET_PLACE:
        set_place(machine, immediate);
        break;
    case BIND_SKIP_BYTES:
        machine->offset += read_number(machine);
        break;
    case BIND_DO:
        bind(machine, 1, 0);
        break;
    case BIND_DO_AND_SKIP:
        bind(machine, 1, read_number(machine));
        break;
    case BIND_DO_AND_SKIP_POINTERS:
        bind(machine, 1, immediate * POINTER_BYTES);
        break;
    case BIND_DO_MANY_SKIPPING: {
        uint64_t count = read_number(machine);
        bind(machine, count, read_number(machine));
        break;
    }
    default:
        loader_fail("unknown bind opcode %#x", operation);
    }
}

/* Returns how many symbols were refused. */
static size_t run(const Image *image, Extent opcodes, void (*step)(Machine *, uint8_t, uint64_t))
{
    Machine machine = start(image, opcodes);
    while (machine.next < machine.end) {
        uint8_t byte = *machine.next++;
        step(&machine, byte & OPERATION_MASK, byte & IMMEDIATE_MASK);
    }
    return machine.refused;
}

void fixups_apply(const Image *image)
{
    run(image, image->dyld_info->rebases, rebase_step);
    size_t refused = run(image, image->dyld_info->binds, bind_step);
    refused += run(image, image->dyld_info->lazy_binds, bind_step);
    if (refused)
        loader_fail("tests/release/loader/loader.h says how to allow an import");
}
