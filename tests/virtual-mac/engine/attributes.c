/* `modelAttributes`, laid out as in the dumps of freedomtan/coreml_to_ane_hwx. Lists whose order
 * nobody promises are in reverse, so that only a caller that goes by name finds the right entry. */
#include "tests/virtual-mac/engine/program.h"

static const char *const EXTENT_KEYS[] = {"Batches", "Channels", "Height", "Width"};
static const char *const TYPE_NAMES[MIL_ELEMENT_KINDS] = {
    [MIL_FP16] = "Float16", [MIL_INT8] = "Int8", [MIL_UINT8] = "UInt8", [MIL_INT32] = "Int32"};
static const char *const SYMBOL_KEYS[SIDES] = {"kANEFModelInputSymbolsArrayKey",
                                               "kANEFModelOutputSymbolsArrayKey"};
static const char *const INDEX_KEYS[SIDES] = {"ANEFModelInputSymbolIndexArray",
                                              "ANEFModelOutputSymbolIndexArray"};

static cJSON *list_in(cJSON *object, const char *key)
{
    cJSON *list = support_member(object, key);
    return list ? list : cJSON_AddArrayToObject(object, key);
}

static void add_size(cJSON *object, const char *key, size_t size)
{
    cJSON_AddNumberToObject(object, key, (double)size);
}

static bool is_parameter(const MilValue *value)
{
    return value->type.element == MIL_INT32;
}

static const char *live_list_key(const MilValue *value)
{
    if (value->is_output)
        return "LiveOutputList";
    if (value->type.is_state)
        return "LiveStateList";
    return is_parameter(value) ? "LiveInputParamList" : "LiveInputList";
}

static cJSON *live_entry(const Port *port)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddStringToObject(entry, "Name", port->symbol);
    cJSON_AddStringToObject(entry, "Symbol", port->symbol);
    cJSON_AddStringToObject(entry, "Type", TYPE_NAMES[port->value->type.element]);
    if (is_parameter(port->value))
        return entry;
    for (size_t axis = 0; axis < LENGTH_OF(EXTENT_KEYS); axis++)
        add_size(entry, EXTENT_KEYS[axis], mil_extent(&port->value->type, axis));
    add_size(entry, "BatchStride", port->batch_stride);
    add_size(entry, "Interleave", 1);
    add_size(entry, "DepthStride", port->batch_stride);
    add_size(entry, "PlaneStride", port->plane_stride);
    add_size(entry, "RowStride", port->row_stride);
    return entry;
}

static cJSON *network_status(const Procedure *procedure)
{
    cJSON *status = cJSON_CreateObject();
    cJSON_AddStringToObject(status, "Name", procedure->function->name);
    for (Side side = 0; side < SIDES; side++) {
        for (size_t i = procedure->sides[side].count; i-- > 0;) {
            const Port *port = &procedure->sides[side].ports[i];
            cJSON_AddItemToArray(list_in(status, live_list_key(port->value)), live_entry(port));
        }
    }
    return status;
}

static void describe_procedure(cJSON *description, const Procedure *procedure, size_t id)
{
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(list_in(description, "ANEFModelProcedures"), entry);
    add_size(entry, "ANEFModelProcedureID", id);
    for (Side side = 0; side < SIDES; side++) {
        const PortList *list = &procedure->sides[side];
        for (size_t i = 0; i < list->count; i++) {
            cJSON_AddItemToArray(list_in(entry, INDEX_KEYS[side]),
                                 cJSON_CreateNumber((double)(list->first_symbol + i)));
            cJSON_AddItemToArray(list_in(description, SYMBOL_KEYS[side]),
                                 cJSON_CreateString(list->ports[i].symbol));
        }
    }
    for (size_t i = 0; i < procedure->sides[INPUTS].count; i++)
        cJSON_AddItemToArray(list_in(description, "ANEFModelInput16KAlignmentArray"),
                             cJSON_CreateNumber(1));
}

cJSON *program_attributes(const Program *program)
{
    cJSON *attributes = cJSON_CreateObject();
    cJSON *description = cJSON_AddObjectToObject(attributes, "ANEFModelDescription");
    cJSON *ids = cJSON_AddObjectToObject(description, "kANEFModelProcedureNameToIDMapKey");
    for (size_t id = 0; id < program->procedure_count; id++) {
        add_size(ids, program->procedures[id].function->name, id);
        describe_procedure(description, &program->procedures[id], id);
    }
    for (size_t id = program->procedure_count; id-- > 0;)
        cJSON_AddItemToArray(list_in(attributes, "NetworkStatusList"),
                             network_status(&program->procedures[id]));
    return attributes;
}
