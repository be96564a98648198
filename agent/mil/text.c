#include "agent/mil/text.h"

#include <string.h>

/* The text ends with a NUL, which stops every loop. */
typedef struct {
    const char *at, *end;
    MilFunction function;
    Error *err;
} Parser;

static char peek(Parser *parser)
{
    for (const char *end;;) {
        parser->at += strspn(parser->at, " \t\r\n");
        if (parser->at[0] != '/' || (parser->at[1] != '/' && parser->at[1] != '*'))
            return *parser->at;
        if (parser->at[1] == '/')
            parser->at += strcspn(parser->at, "\n");
        else
            parser->at = (end = strstr(parser->at + 2, "*/")) ? end + 2 : parser->end;
    }
}

static bool take(Parser *parser, char mark)
{
    const bool found = peek(parser) == mark;

    parser->at += found;
    return found;
}

static bool expected(Parser *parser, const char *what)
{
    if (peek(parser) == '\0')
        return error_set(parser->err, MIL_BAD_MODEL, "the text %s where %s should be",
                         parser->at == parser->end ? "is cut short" : "has a zero byte", what);
    return error_set(parser->err, MIL_BAD_MODEL, "expected %s, and found \"%.*s\"", what,
                     (int)MIN_OF(strcspn(parser->at, "\n"), 24), parser->at);
}

static bool need(Parser *parser, char mark)
{
    return take(parser, mark) || expected(parser, (const char[]){'"', mark, '"', '\0'});
}

static bool is_in_word(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '.' || c == '@' || (uint8_t)c >= 0x80;
}

/* A name or a number; empty if there is none. */
static Span take_word(Parser *parser)
{
    peek(parser);

    const char *start = parser->at;
    while (is_in_word(*parser->at))
        parser->at++;
    return (Span){start, (size_t)(parser->at - start)};
}

static bool need_word(Parser *parser, const char *what, Span *word)
{
    *word = take_word(parser);
    return word->size > 0 || expected(parser, what);
}

static bool need_keyword(Parser *parser, const char *keyword)
{
    const Span word = take_word(parser);

    if (span_is(word, keyword))
        return true;
    parser->at = word.start;
    return expected(parser, keyword);
}

static bool to_number(Span word, uint64_t max, uint64_t *number)
{
    *number = 0;
    for (size_t i = 0; i < word.size; i++) {
        const uint64_t digit = (uint64_t)(word.start[i] - '0');
        if (digit > 9 || *number > (max - digit) / 10)
            return false;
        *number = *number * 10 + digit;
    }
    return word.size > 0;
}

static bool need_string(Parser *parser, Span *string)
{
    if (!need(parser, '"'))
        return false;
    string->start = parser->at;
    while (*parser->at && *parser->at != '"')
        parser->at += parser->at[0] == '\\' && parser->at[1] ? 2 : 1;
    string->size = (size_t)(parser->at - string->start);
    return need(parser, '"');
}

/* Of a state, a list or the like, after its "<". */
static bool skip_type(Parser *parser)
{
    for (size_t depth = 1; depth > 0; parser->at++) {
        parser->at += strcspn(parser->at, "<>;");
        if (*parser->at != '<' && *parser->at != '>')
            return expected(parser, "the end of a type");
        depth = *parser->at == '<' ? depth + 1 : depth - 1;
    }
    return true;
}

static bool read_sizes(Parser *parser, MilType *type)
{
    if (take(parser, ']'))
        return true;
    do {
        uint64_t size = MIL_UNKNOWN_SIZE;
        if (type->rank == MIL_MAX_RANK)
            return error_set(parser->err, MIL_BAD_MODEL, "a tensor has over %d dimensions",
                             MIL_MAX_RANK);
        if (peek(parser) == '?' || peek(parser) == '*')
            parser->at += strspn(parser->at, "?*");
        else if (!to_number(take_word(parser), MIL_UNKNOWN_SIZE - 1, &size))
            return error_set(parser->err, MIL_BAD_MODEL, "a dimension is no number below 2^32");
        type->sizes[type->rank++] = (uint32_t)size;
    } while (take(parser, ','));
    return need(parser, ']');
}

/* The rest of a type that starts with `word`. */
static bool read_type(Parser *parser, Span word, MilType *type)
{
    *type = (MilType){.element = mil_element_named(word.start, word.size)};
    if (!take(parser, '<'))
        return true;
    if (!span_is(word, "tensor"))
        return skip_type(parser);
    if (!need_word(parser, "a type", &word))
        return false;
    type->element = mil_element_named(word.start, word.size);
    return need(parser, ',') && need(parser, '[') && read_sizes(parser, type) && need(parser, '>');
}

static bool read_blob_member(Parser *parser, BlobReference *blob)
{
    Span key, word;
    MilType type;

    if (!need_word(parser, "path or offset", &key) || !need(parser, '=') ||
        !need_word(parser, "a type", &word) || !read_type(parser, word, &type) ||
        !need(parser, '('))
        return false;
    if (span_is(key, "path"))
        return need_string(parser, &blob->path) && need(parser, ')');
    blob->digits = take_word(parser);
    return span_is(key, "offset") && to_number(blob->digits, INT64_MAX, &blob->record)
               ? need(parser, ')')
               : error_set(parser->err, MIL_BAD_MODEL, "a BLOBFILE has no proper offset");
}

/* After the word BLOBFILE. */
static bool read_blob(Parser *parser)
{
    BlobReference blob = {0};

    return need(parser, '(') && read_blob_member(parser, &blob) && need(parser, ',') &&
           read_blob_member(parser, &blob) && need(parser, ')') &&
           ((blob.path.size && blob.digits.size) ||
            error_set(parser->err, MIL_BAD_MODEL, "a BLOBFILE lacks its path or its offset")) &&
           mil_add_blob(&parser->function, blob, parser->err);
}

/* Past the bracket that closes the one just taken. Only blobs matter in between. */
static bool skip_brackets(Parser *parser)
{
    Span string;

    for (size_t depth = 1; depth > 0;) {
        parser->at += strcspn(parser->at, "()[]{}\";B");
        const char mark = *parser->at;
        if (mark == '\0' || mark == ';')
            return expected(parser, "a closing bracket");
        if (mark == '"' && !need_string(parser, &string))
            return false;
        if (mark == 'B' && span_is(take_word(parser), "BLOBFILE") && !read_blob(parser))
            return false;
        if (mark != '"' && mark != 'B') {
            depth = strchr("([{", mark) ? depth + 1 : depth - 1;
            parser->at++;
        }
    }
    return true;
}

static int32_t first_number(Span literal)
{
    const char *at = literal.start + strspn(literal.start, " \t\r\n[");
    const bool negative = *at == '-';
    uint64_t size;

    if (!to_number((Span){at + negative, strspn(at + negative, "0123456789")}, INT32_MAX, &size))
        return *at == 't';
    return negative ? -(int32_t)size : (int32_t)size;
}

static bool read_operand(Parser *parser, Operand operand)
{
    const size_t blobs = parser->function.blobs.count;

    if (!need_word(parser, "a name or a value", &operand.text))
        return false;
    operand.is_name = peek(parser) != '<' && peek(parser) != '(';
    if (!operand.is_name) {
        if (!read_type(parser, operand.text, &operand.type) || !need(parser, '('))
            return false;
        operand.literal.start = parser->at;
        if (!skip_brackets(parser))
            return false;
        operand.literal.size = (size_t)(parser->at - 1 - operand.literal.start);
        operand.text.size = (size_t)(parser->at - operand.text.start);
        operand.number = first_number(operand.literal);
    }
    operand.blob = parser->function.blobs.count > blobs ? (uint32_t)blobs : MIL_NONE;
    return mil_add_operand(&parser->function, operand, parser->err);
}

/* Arguments or attributes, past the bracket that closes them. */
static bool read_parameters(Parser *parser, char closer)
{
    Operand operand = {.is_attribute = closer == ']'};

    if (take(parser, closer))
        return true;
    do {
        if (!need_word(parser, "a parameter", &operand.key) || !need(parser, '='))
            return false;
        const bool is_list = take(parser, '(');
        if (is_list && take(parser, ')'))
            continue;
        do {
            if (!read_operand(parser, operand))
                return false;
        } while (is_list && take(parser, ','));
        if (is_list && !need(parser, ')'))
            return false;
    } while (take(parser, ','));
    return need(parser, closer);
}

static bool read_typed_names(Parser *parser)
{
    do {
        Span word, name;
        MilType type;
        if (!need_word(parser, "a type", &word) || !read_type(parser, word, &type) ||
            !need_word(parser, "a name", &name) ||
            !mil_add_result(&parser->function, name, type, parser->err) ||
            (take(parser, '[') && !skip_brackets(parser)))
            return false;
    } while (take(parser, ','));
    return true;
}

static bool read_inputs(Parser *parser)
{
    const uint32_t first = (uint32_t)parser->function.results.count;

    return take(parser, ')') || (read_typed_names(parser) && need(parser, ')') &&
                                 mil_define(&parser->function, first, parser->err));
}

static bool read_outputs(Parser *parser)
{
    Span name;

    if (!need(parser, '-') || !need(parser, '>') || !need(parser, '('))
        return false;
    if (take(parser, ')'))
        return true;
    do {
        if (!need_word(parser, "a name", &name))
            return false;
        mil_use(&parser->function, name);
    } while (take(parser, ','));
    return need(parser, ')');
}

static bool read_block(Parser *parser, uint32_t depth);

/* Up to its blocks, if it has any. */
static bool read_operation(Parser *parser, uint32_t depth)
{
    Statement draft = mil_begin_statement(&parser->function, depth);

    if (!need_word(parser, "a statement", &draft.operation))
        return false;
    draft.text.start = draft.operation.start;
    if (peek(parser) != '(') {
        parser->at = draft.text.start;
        if (!read_typed_names(parser) || !need(parser, '=') ||
            !need_word(parser, "an operation", &draft.operation) ||
            (take(parser, '<') && !skip_type(parser)))
            return false;
    }
    draft.call = (Span){draft.operation.start, (size_t)(parser->at - draft.operation.start)};
    return need(parser, '(') && read_parameters(parser, ')') &&
           (!take(parser, '[') || read_parameters(parser, ']')) &&
           mil_add_statement(&parser->function, draft, parser->err);
}

/* NOLINTNEXTLINE(misc-no-recursion): at most MIL_MAX_NESTING deep */
static bool read_statement(Parser *parser, uint32_t depth)
{
    const size_t index = parser->function.statements.count;

    if (!read_operation(parser, depth))
        return false;
    while (!take(parser, ';')) {
        const Span label = take_word(parser);
        if (peek(parser) != '(' && peek(parser) != '{') {
            parser->at = label.start;
            return expected(parser, "\";\"");
        }
        if ((take(parser, '(') && !read_inputs(parser)) || !read_block(parser, depth + 1))
            return false;
        take(parser, ',');
    }

    Span *text = &parser->function.statements.items[index].text;
    text->size = (size_t)(parser->at - text->start);
    return true;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static bool read_block(Parser *parser, uint32_t depth)
{
    if (depth > MIL_MAX_NESTING)
        return error_set(parser->err, MIL_BAD_MODEL, "blocks are nested over %d deep",
                         MIL_MAX_NESTING);
    if ((take(parser, '[') && !skip_brackets(parser)) || !need(parser, '{'))
        return false;
    while (!take(parser, '}'))
        if (!read_statement(parser, depth))
            return false;
    return read_outputs(parser);
}

static bool read_function(Parser *parser, const char *start)
{
    MilFunction *function = &parser->function;
    Span opset;

    const bool ok = need_keyword(parser, "func") && need_word(parser, "a name", &function->name) &&
                    need(parser, '<') && need_word(parser, "an opset", &opset) &&
                    need(parser, '>') && need(parser, '(') && read_inputs(parser) &&
                    read_block(parser, 0) && need(parser, ';');
    function->text = (Span){start, (size_t)(parser->at - start)};
    return ok;
}

static bool read_heading(Parser *parser)
{
    Span version;

    if (!need_keyword(parser, "program") || !need(parser, '(') ||
        !need_word(parser, "a version", &version))
        return false;
    parser->function.spelling = span_is(version, "1.0") ? SPELLING_TENSOR : SPELLING_PLAIN;
    return need(parser, ')') && (!take(parser, '[') || skip_brackets(parser)) && need(parser, '{');
}

static bool name_line(const Parser *parser, const char *start)
{
    size_t line = 1;

    for (const char *c = start; c < parser->at; c++)
        line += *c == '\n';
    return error_set(parser->err, parser->err->code, "line %zu: %s", line, parser->err->message);
}

bool mil_is_text(const Buf *text)
{
    Parser parser = {.at = buf_text(text)};

    return span_is(take_word(&parser), "program") && take(&parser, '(');
}

bool mil_read_text(const Buf *text, MilVisitor visitor, Error *err)
{
    const char *start = buf_text(text), *done = start;
    Parser parser = {.at = start, .end = start + text->size, .err = err};

    bool ok = read_heading(&parser) || name_line(&parser, start);
    do {
        ok = ok && (read_function(&parser, done) || name_line(&parser, start)) &&
             visitor.visit(&parser.function, visitor.context, err);
        mil_function_free(&parser.function);
        done = parser.at;
    } while (ok && !take(&parser, '}'));
    return ok && ((peek(&parser) == '\0' && parser.at == parser.end) ||
                  expected(&parser, "the end") || name_line(&parser, start));
}
