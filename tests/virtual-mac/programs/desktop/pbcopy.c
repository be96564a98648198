/* macOS's pbcopy, for the general pasteboard. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/virtual-mac/programs/desktop/desktop.h"

int main(int argc, char **argv)
{
    bool names_general =
        argc == 3 && support_equal(argv[1], "-pboard") && support_equal(argv[2], "general");
    if (argc > 1 && !names_general)
        desktop_fail(EXIT_FAILURE, "Usage: pbcopy [-pboard general]");
    /* Before reading, so that a caller who is still writing meets a broken pipe. */
    if (!desktop_has("clipboard"))
        return EXIT_FAILURE;

    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = open_memstream(&bytes, &size);
    for (int byte; memory && (byte = getchar()) != EOF;)
        fputc(byte, memory);
    if (!memory || fclose(memory) != 0)
        support_die("out of memory");
    desktop_replace("clipboard", bytes, size);
    free(bytes);
    return EXIT_SUCCESS;
}
