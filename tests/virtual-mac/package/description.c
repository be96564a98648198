/* The model's description, which must say what the program does. */
#include "tests/virtual-mac/package/internal.h"

enum { MODEL_FUNCTIONS = 20, MODEL_DEFAULT_FUNCTION = 21, FUNCTION_NAME = 1 };
enum { FEATURE_NAME = 1, FEATURE_TYPE = 3, TYPE_IMAGE = 4, TYPE_ARRAY = 5, TYPE_STATE = 8 };
enum { ARRAY_SHAPE = 1, ARRAY_DATA_TYPE = 2, STATE_ARRAY = 1 };
enum { IMAGE_WIDTH = 1, IMAGE_HEIGHT = 2, IMAGE_COLOUR_SPACE = 3, COLOUR_SPACE_STEP = 10 };

typedef enum { ROLE_INPUT, ROLE_OUTPUT, ROLE_STATE, ROLES } Role;

/* The field of each role in a ModelDescription, and in a FunctionDescription. */
static const unsigned MODEL_FIELDS[ROLES] = {1, 10, 13}, FUNCTION_FIELDS[ROLES] = {2, 3, 6};
static const char *const ROLE_NAMES[ROLES] = {"input", "output", "state"};

static const uint64_t ARRAY_TYPES[MIL_ELEMENT_KINDS] = {
    [MIL_FP16] = 65552, [MIL_FP32] = 65568, [MIL_INT32] = 131104, [MIL_INT8] = 131080};

/* Numbered 10, 20 and so on. */
static const struct {
    const char *name;
    size_t channels;
} COLOUR_SPACES[] = {{"Grayscale", 1}, {"RGB", 3}, {"BGR", 3}, {"Grayscale16Half", 1}};

static bool has_role(const MilValue *value, Role role)
{
    if (role == ROLE_OUTPUT)
        return value->is_output;
    return value->is_input && value->type.is_state == (role == ROLE_STATE);
}

static void check_array(Wire array, const MilValue *value)
{
    const MilType *type = &value->type;
    uint64_t code = wire_number(array, ARRAY_DATA_TYPE);
    WIRE_REQUIRE(array.reader, code != 0 && code == ARRAY_TYPES[type->element],
                 "%s is described with another data type than the program's", value->name);
    Wire shape = wire_field(array, ARRAY_SHAPE, "an array's packed shape");
    bool is_same = true;
    for (size_t axis = 0; is_same && axis < type->rank; axis++)
        is_same = shape.at < shape.end && wire_varint(&shape) == type->dims[axis];
    WIRE_REQUIRE(array.reader, is_same && shape.at == shape.end,
                 "%s is described with another shape than the program's", value->name);
}

static void check_image(Wire image, const MilValue *value, cJSON *entry)
{
    uint64_t code = wire_number(image, IMAGE_COLOUR_SPACE);
    uint64_t space = code / COLOUR_SPACE_STEP - 1;
    WIRE_REQUIRE(image.reader, code % COLOUR_SPACE_STEP == 0 && space < LENGTH_OF(COLOUR_SPACES),
                 "%s has no colour space", value->name);
    MilType type = {MIL_FP16, MIL_TENSOR_RANK,
                    .dims = {1, COLOUR_SPACES[space].channels, wire_number(image, IMAGE_HEIGHT),
                             wire_number(image, IMAGE_WIDTH)}};
    WIRE_REQUIRE(image.reader, mil_same_type(&type, &value->type),
                 "the image %s does not fit the program's input", value->name);
    cJSON_AddStringToObject(entry, "colorspace", COLOUR_SPACES[space].name);
}

static void check_feature(Wire feature, const MilValue *value, Role role, cJSON *schema)
{
    Wire type = wire_field(feature, FEATURE_TYPE, "a feature's type");
    bool is_image = role == ROLE_INPUT && wire_has(type, TYPE_IMAGE);
    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(schema, entry);
    cJSON_AddStringToObject(entry, "name", value->name);
    cJSON_AddStringToObject(entry, "type",
                            is_image ? "Image" : (role == ROLE_STATE ? "State" : "MultiArray"));
    if (is_image)
        check_image(wire_field(type, TYPE_IMAGE, "an image type"), value, entry);
    else if (role == ROLE_STATE)
        check_array(
            wire_field(wire_field(type, TYPE_STATE, "a state type"), STATE_ARRAY, "an array type"),
            value);
    else
        check_array(wire_field(type, TYPE_ARRAY, "an array type"), value);
}

static Wire find_named(Wire message, unsigned list, unsigned name_field, const char *name)
{
    for (Wire entry; wire_next(&message, list, &entry);) {
        if (support_equal(wire_text(entry, name_field, "a described name"), name))
            return entry;
    }
    wire_refuse(message.reader, "%s is missing from the description", name);
}

static void check_function(Wire description, const unsigned fields[ROLES],
                           const MilFunction *function, cJSON *metadata)
{
    static const char *const SCHEMA_KEYS[ROLES] = {"inputSchema", "outputSchema", "stateSchema"};
    for (Role role = 0; role < ROLES; role++) {
        cJSON *schema = cJSON_AddArrayToObject(metadata, SCHEMA_KEYS[role]);
        for (const MilValue *value = function->values; value; value = value->next) {
            if (has_role(value, role))
                check_feature(find_named(description, fields[role], FEATURE_NAME, value->name),
                              value, role, schema);
        }
        WIRE_REQUIRE(description.reader,
                     wire_count(description, fields[role]) == (size_t)cJSON_GetArraySize(schema),
                     "the description has an %s that %s lacks", ROLE_NAMES[role], function->name);
    }
}

static void check_functions(Wire description, const MilProgram *mil, cJSON *metadata)
{
    const char *chosen = wire_text(description, MODEL_DEFAULT_FUNCTION, "the default function");
    find_named(description, MODEL_FUNCTIONS, FUNCTION_NAME, chosen);
    cJSON_AddStringToObject(metadata, "defaultFunctionName", chosen);
    cJSON *list = cJSON_AddArrayToObject(metadata, "functions");
    for (const MilFunction *function = mil->functions; function; function = function->next) {
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddItemToArray(list, entry);
        cJSON_AddStringToObject(entry, "name", function->name);
        check_function(find_named(description, MODEL_FUNCTIONS, FUNCTION_NAME, function->name),
                       FUNCTION_FIELDS, function, entry);
    }
    WIRE_REQUIRE(description.reader,
                 mil->is_ios18 &&
                     wire_count(description, MODEL_FUNCTIONS) == (size_t)cJSON_GetArraySize(list),
                 "described functions need CoreML8, and must be the program's");
}

const cJSON *description_check(Wire description, const MilProgram *mil)
{
    cJSON *list = wire_keep(description.reader, cJSON_CreateArray());
    cJSON *metadata = cJSON_CreateObject();
    cJSON_AddItemToArray(list, metadata);
    if (wire_has(description, MODEL_FUNCTIONS)) {
        check_functions(description, mil, metadata);
        return list;
    }
    WIRE_REQUIRE(description.reader,
                 support_equal(mil->functions->name, "main") && !mil->functions->next,
                 "a program with no described functions must have only main");
    check_function(description, MODEL_FIELDS, mil->functions, metadata);
    return list;
}
