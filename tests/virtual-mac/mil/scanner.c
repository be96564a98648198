#include "tests/virtual-mac/mil/scanner.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DECIMAL = 10, QUOTED_MAX = 24 };

static const char *copy(MilProgram *program, const char *text, size_t length)
{
    return memcpy(mil_allocate(program, length + 1, 1), text, length);
}

static bool is_word_character(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static void skip_space(Scanner *scanner)
{
    for (; isspace((unsigned char)*scanner->at); scanner->at++)
        scanner->program->line += *scanner->at == '\n';
}

__attribute__((noreturn)) static void refuse(const Scanner *scanner, const char *wanted)
{
    int length = 0;
    while (length < QUOTED_MAX && isprint((unsigned char)scanner->at[length]))
        length++;
    mil_refuse(scanner->program, MIL_INVALID, "expected %s at '%.*s'", wanted, length, scanner->at);
}

Scanner scanner_open(MilProgram *program, const MilFile *text)
{
    MIL_REQUIRE(program, !memchr(text->bytes, '\0', text->size), "the text holds a NUL byte");
    program->line = 1;
    return (Scanner){program, copy(program, text->bytes, text->size)};
}

bool scanner_sees(Scanner *scanner, const char *token)
{
    skip_space(scanner);
    size_t length = strlen(token);
    return strncmp(scanner->at, token, length) == 0 &&
           !(is_word_character(token[0]) && is_word_character(scanner->at[length]));
}

bool scanner_accept(Scanner *scanner, const char *token)
{
    if (!scanner_sees(scanner, token))
        return false;
    scanner->at += strlen(token);
    return true;
}

void scanner_expect(Scanner *scanner, const char *token)
{
    if (!scanner_accept(scanner, token))
        refuse(scanner, token);
}

void scanner_expect_end(Scanner *scanner)
{
    skip_space(scanner);
    if (*scanner->at)
        refuse(scanner, "the end");
}

const char *scanner_word(Scanner *scanner)
{
    skip_space(scanner);
    const char *start = scanner->at;
    if (!is_word_character(*start) || isdigit((unsigned char)*start))
        refuse(scanner, "a name");
    while (is_word_character(*scanner->at))
        scanner->at++;
    return copy(scanner->program, start, (size_t)(scanner->at - start));
}

const char *scanner_string(Scanner *scanner)
{
    scanner_expect(scanner, "\"");
    const char *start = scanner->at;
    size_t length = strcspn(start, "\"\n");
    if (start[length] != '"')
        refuse(scanner, "a string that ends");
    scanner->at += length + 1;
    return copy(scanner->program, start, length);
}

double scanner_number(Scanner *scanner, MilElement element)
{
    if (element == MIL_BOOL) {
        if (scanner_accept(scanner, "true"))
            return 1;
        scanner_expect(scanner, "false");
        return 0;
    }
    skip_space(scanner);
    const MilElementFacts *facts = &MIL_ELEMENTS[element];
    char *end = NULL;
    double number = element == MIL_FP16 || element == MIL_FP32
                        ? strtod(scanner->at, &end)
                        : (double)strtoll(scanner->at, &end, DECIMAL);
    if (end == scanner->at || !(number >= facts->least && number <= facts->most))
        refuse(scanner, facts->name);
    scanner->at = end;
    return number;
}
