/* Matches a statement to its operation's signature. */
#include <string.h>

#include "tests/virtual-mac/mil/internal.h"

static const MilOperation *find_operation(const char *name, unsigned opset)
{
    const MilOperation *const lists[] = {MIL_TENSOR_OPERATIONS, MIL_LAYER_OPERATIONS,
                                         MIL_WEIGHT_OPERATIONS};
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
        for (const MilOperation *operation = lists[i]; operation->name; operation++) {
            if (support_equal(operation->name, name) && opset >= operation->first_opset &&
                (operation->last_opset == 0 || opset <= operation->last_opset))
                return operation;
        }
    }
    return NULL;
}

/* Checks that each name of `signature` is given as often as it may be. Returns how many arguments
 * that accounts for. */
static size_t check_signature(MilProgram *program, const MilStatement *statement,
                              const char *signature, bool are_attributes)
{
    size_t total = 0;
    for (const char *word = signature; *word; word += strspn(word, "?* ")) {
        size_t length = strcspn(word, "?* ");
        size_t count = 0;
        for (const MilArgument *given = statement->arguments; given; given = given->next)
            count += given->is_attribute == are_attributes && strlen(given->name) == length &&
                     memcmp(given->name, word, length) == 0;
        MIL_REQUIRE(program, count == 1 || word[length] == (count == 0 ? '?' : '*'),
                    "%s needs one %.*s in %s", statement->name, (int)length, word,
                    are_attributes ? "[..]" : "(..)");
        total += count;
        word += length;
    }
    return total;
}

void mil_check(MilProgram *program, const MilFunction *function, MilStatement *statement)
{
    const MilOperation *operation = find_operation(statement->name, function->opset);
    MIL_SUPPORT(program, operation, "the operation %s is not supported in ios%u", statement->name,
                function->opset);
    statement->operation = operation;

    size_t known = check_signature(program, statement, operation->inputs, false) +
                   check_signature(program, statement, operation->attributes, true) +
                   check_signature(program, statement, "name", true);
    size_t given = 0;
    for (const MilArgument *argument = statement->arguments; argument; argument = argument->next)
        given++;
    MIL_REQUIRE(program, given == known, "%s is given an argument that it does not take",
                statement->name);
    mil_constant(program, statement, "name", MIL_STRING, 1);

    bool has_result = !support_equal(statement->name, "write_state");
    MIL_REQUIRE(program, has_result == (statement->result != NULL), "%s has %s result",
                statement->name, has_result ? "a" : "no");
    MilType type = operation->check ? operation->check(program, statement)
                                    : operation->check_layer(program, statement);
    MIL_REQUIRE(program, !has_result || mil_same_type(&type, &statement->result->type),
                "%s is not declared with the type that %s gives", statement->result->name,
                statement->name);
}

const MilValue *mil_constant(MilProgram *program, const MilStatement *statement, const char *name,
                             MilElement element, size_t count)
{
    const MilValue *value = mil_argument(statement, name);
    MIL_REQUIRE(program,
                value->is_constant && !value->codes && value->type.element == element &&
                    mil_element_count(&value->type) == count,
                "%s of %s must be a constant of %zu %s", name, statement->name, count,
                MIL_ELEMENTS[element].name);
    return value;
}

const MilType *mil_operand(MilProgram *program, const MilValue *value)
{
    MIL_REQUIRE(program, !value->type.is_state, "a state must be read with read_state");
    MIL_SUPPORT(program,
                value->type.element == MIL_FP16 && value->type.rank <= MIL_TENSOR_RANK &&
                    !value->codes,
                "the engine computes only on FP16 tensors of rank 4 or less");
    return &value->type;
}
