/* The tokens of MIL text. Each call skips white space first, and refuses the program if it must
 * have a token that is not there. */
#ifndef VIRTUAL_MAC_SCANNER_H
#define VIRTUAL_MAC_SCANNER_H

#include "tests/virtual-mac/mil/internal.h"

typedef struct {
    MilProgram *program;
    const char *at;
} Scanner;

Scanner scanner_open(MilProgram *program, const MilFile *text);

/* `token` is punctuation or a whole word. */
bool scanner_sees(Scanner *scanner, const char *token);
bool scanner_accept(Scanner *scanner, const char *token);
void scanner_expect(Scanner *scanner, const char *token);
void scanner_expect_end(Scanner *scanner);

/* The program owns the text that these return. */
const char *scanner_word(Scanner *scanner);
const char *scanner_string(Scanner *scanner);

/* A number, or true or false, that fits the element type. */
double scanner_number(Scanner *scanner, MilElement element);

#endif
