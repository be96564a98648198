#include "tests/virtual-mac/engine/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/virtual-mac/core/account.h"
#include "tests/virtual-mac/core/session.h"

enum { BATCHES, CHANNELS, HEIGHT, WIDTH };
enum { SHAPE_SIZE = 48, HALF_SIGN = 0x8000 };

static size_t row_bytes(const MilType *type)
{
    return mil_byte_count(type) / mil_element_count(type) * mil_extent(type, WIDTH);
}

static Port port_of(const MilValue *value)
{
    const MilType *type = &value->type;
    size_t alignment = (size_t)support_number(session_part("engine"), "row_alignment");
    Port port = {value, support_format("%s%s", value->name, value->is_output ? "@output" : ""),
                 .row_stride = support_round_up(row_bytes(type), alignment)};
    port.plane_stride = port.row_stride * mil_extent(type, HEIGHT);
    port.batch_stride = port.plane_stride * mil_extent(type, CHANNELS);
    port.size = port.batch_stride * mil_extent(type, BATCHES);
    return port;
}

static int compare_symbols(const void *a, const void *b)
{
    return strcmp(((const Port *)a)->symbol, ((const Port *)b)->symbol);
}

static PortList ports_of(const MilFunction *function, Side side, size_t first_symbol)
{
    size_t values = 0;
    for (const MilValue *value = function->values; value; value = value->next)
        values++;
    PortList list = {support_allocate(values, sizeof(Port)), 0, first_symbol};
    for (const MilValue *value = function->values; value; value = value->next) {
        if (side == INPUTS ? value->is_input : value->is_output)
            list.ports[list.count++] = port_of(value);
    }
    qsort(list.ports, list.count, sizeof(Port), compare_symbols);
    return list;
}

Program *program_new(MilProgram *mil)
{
    Program *program = support_allocate(1, sizeof *program);
    program->mil = mil;
    for (const MilFunction *function = mil->functions; function; function = function->next)
        program->procedure_count++;
    program->procedures = support_allocate(program->procedure_count, sizeof(Procedure));

    size_t symbols[SIDES] = {0};
    Procedure *procedure = program->procedures;
    for (const MilFunction *function = mil->functions; function; function = function->next) {
        procedure->function = function;
        procedure->stream = timing_stream(function, UNIT_ANE);
        for (Side side = 0; side < SIDES; side++) {
            procedure->sides[side] = ports_of(function, side, symbols[side]);
            symbols[side] += procedure->sides[side].count;
        }
        procedure++;
    }
    return program;
}

void program_free(Program *program)
{
    for (size_t i = 0; i < program->procedure_count; i++) {
        for (Side side = 0; side < SIDES; side++) {
            const PortList *list = &program->procedures[i].sides[side];
            for (size_t j = 0; j < list->count; j++)
                free(list->ports[j].symbol);
            free(list->ports);
        }
    }
    free(program->procedures);
    mil_free(program->mil);
    free(program);
}

void program_describe(const MilProgram *mil, FailureSubject *subject)
{
    subject->dialect = mil->is_ios18 ? "ios18" : "ios16";
    subject->operations[0] = subject->shapes[0] = '\0';
    for (const MilFunction *function = mil->functions; function; function = function->next) {
        for (const MilStatement *step = function->statements; step; step = step->next) {
            failure_list_add(subject->operations, step->name);
            if (!step->layer.weight)
                continue;
            char shape[SHAPE_SIZE];
            snprintf(shape, sizeof shape, "%zux%zu", step->layer.cout, step->layer.cin);
            failure_list_add(subject->shapes, shape);
        }
    }
}

/* Returns whether the value changed. */
static bool gather(Port *port)
{
    if (port->generation == port->surface->generation)
        return false;
    port->generation = port->surface->generation;
    size_t length = row_bytes(&port->value->type);
    uint8_t *packed = (uint8_t *)port->value->halves;
    bool has_changed = false;
    for (size_t at = 0; at < port->size; at += port->row_stride, packed += length) {
        has_changed |= memcmp(packed, port->surface->bytes + at, length) != 0;
        memcpy(packed, port->surface->bytes + at, length);
    }
    return has_changed;
}

static void scatter(Port *port)
{
    size_t length = row_bytes(&port->value->type);
    const uint8_t *packed = (const uint8_t *)port->value->halves;
    for (size_t at = 0; at < port->size; at += port->row_stride, packed += length)
        memcpy(port->surface->bytes + at, packed, length);
    surface_note_written(port->surface);
    port->generation = port->surface->generation;
}

void program_spoil(const MilValue *value)
{
    for (size_t i = 0; i < mil_element_count(&value->type); i += 2)
        value->halves[i] ^= HALF_SIGN;
}

static void compute(Procedure *procedure)
{
    account_add(account_tally(TALLY_CALL, "compute"), 0, 0);
    mil_run(procedure->function);
    procedure->is_computed = true;
    const PortList *inputs = &procedure->sides[INPUTS];
    for (size_t i = 0; i < inputs->count; i++) {
        if (inputs->ports[i].value->type.is_state) {
            scatter(&inputs->ports[i]);
            procedure->is_computed = false;
        }
    }
    for (size_t i = 0; i < procedure->sides[OUTPUTS].count; i++)
        procedure->sides[OUTPUTS].ports[i].generation = 0;
}

void program_run(Procedure *procedure, Effect effect)
{
    for (size_t i = 0; i < procedure->sides[INPUTS].count; i++) {
        if (gather(&procedure->sides[INPUTS].ports[i]))
            procedure->is_computed = false;
    }
    if (!procedure->is_computed)
        compute(procedure);

    for (size_t i = 0; i < procedure->sides[OUTPUTS].count; i++) {
        Port *port = &procedure->sides[OUTPUTS].ports[i];
        if (effect == EFFECT_WRONG) {
            program_spoil(port->value);
            scatter(port);
            program_spoil(port->value);
            port->generation = 0;
        } else if (port->generation != port->surface->generation) {
            scatter(port);
        }
    }
}
