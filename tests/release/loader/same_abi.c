/* Functions whose arguments, constants, structs and results are the same on Darwin and Linux, and
 * that are not variadic. errors.c takes care of errno for all of them. */
#include "tests/release/loader/loader.h"

/* clang-format off */
const char *const same_abi_names[] = {
    /* Memory */
    "aligned_alloc", "calloc", "free", "malloc", "posix_memalign", "realloc", "bcmp", "bzero",
    "memchr", "memcmp", "memcpy", "memmem", "memmove", "memset",

    /* Strings */
    "stpcpy", "strcasecmp", "strcasestr", "strcat", "strchr", "strcmp", "strcpy", "strcspn",
    "strdup", "strlen", "strncasecmp", "strncat", "strncmp", "strncpy", "strndup", "strnlen",
    "strpbrk", "strrchr", "strsep", "strspn", "strstr", "strtok_r",

    /* What _FORTIFY_SOURCE makes of those */
    "__memcpy_chk", "__memmove_chk", "__memset_chk", "__stpcpy_chk", "__strcat_chk", "__strcpy_chk",
    "__strncat_chk", "__strncpy_chk", "__stack_chk_fail",

    /* Numbers and sorting */
    "abs", "atof", "atoi", "atol", "bsearch", "labs", "llabs", "qsort", "strtod", "strtof",
    "strtoimax", "strtol", "strtoll", "strtoul", "strtoull", "strtoumax", "tolower", "toupper",

    /* Mathematics, without long double */
    "acos", "asin", "atan", "atan2", "cbrt", "ceil", "cos", "erf", "erfc", "exp", "exp2", "expf",
    "expm1", "fabs", "floor", "fmax", "fmin", "fmod", "frexp", "frexpf", "hypot", "ldexp", "ldexpf",
    "lgamma", "llrint", "llround", "log", "log10", "log1p", "log2", "logf", "lrint", "lrintf",
    "lround", "lroundf", "modf", "nearbyint", "nextafter", "pow", "powf", "rint", "round", "sin",
    "sqrt", "sqrtf", "tan", "tanh", "trunc",

    /* Streams: a FILE is only ever passed on */
    "clearerr", "fclose", "fdopen", "feof", "ferror", "fflush", "fgetc", "fgets", "fileno", "fputc",
    "fputs", "fread", "fseek", "fseeko", "ftell", "ftello", "fwrite", "getc", "getchar", "getdelim",
    "getline", "putc", "putchar", "puts", "rewind", "setvbuf", "ungetc",

    /* Descriptors */
    "close", "dup", "dup2", "fchmod", "flock", "fsync", "ftruncate", "isatty", "lseek", "pipe",
    "pread", "pwrite", "read", "tcgetpgrp", "write",

    /* Mapping a file to read it: PROT_READ and MAP_PRIVATE agree, and the agent uses no other */
    "mmap", "munmap",

    /* Files that the program makes itself */
    "chdir", "chmod", "closedir", "dirfd", "getcwd", "link", "mkdir", "mkdtemp", "mkstemp",
    "remove", "rename", "rmdir", "symlink", "umask", "unlink",

    /* The process and its environment */
    "_Exit", "_exit", "abort", "alarm", "exit", "getegid", "getentropy", "getenv", "geteuid",
    "getgid", "getpgrp", "getpid", "getppid", "getuid", "pause", "setenv", "setpgid", "setsid",
    "unsetenv",

    /* Time: time_t, struct timespec and struct tm agree */
    "difftime", "gmtime_r", "localtime_r", "mktime", "nanosleep", "sleep", "strftime", "time",
    "timegm", "tzset", "usleep",

    NULL,
};
/* clang-format on */
