/* macOS's osascript, for scripts given by -e that do nothing but display notifications. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/virtual-mac/programs/desktop/desktop.h"

#define USAGE "usage: osascript -e script [-e script ...] [argument ...]"

enum { EXIT_USAGE = 2, DECIMAL = 10 };

/* A script is read twice, so that a syntax error anywhere stops all of it. */
typedef struct {
    const char *text, *at;
    char **arguments;
    long argument_count;
    bool has_argv, is_running;
} Script;

static void require(const Script *script, bool is_met)
{
    ptrdiff_t place = script->at - script->text;
    if (!is_met)
        desktop_fail(EXIT_FAILURE, "%td:%td: syntax error: This can't go here. (-2740)", place,
                     place + 1);
}

/* Passes over a word or a sign, if it comes next. AppleScript ignores case. */
static bool take(Script *script, const char *token)
{
    script->at += strspn(script->at, " \t");
    size_t length = strlen(token);
    if (strncasecmp(script->at, token, length) != 0)
        return false;
    unsigned char next = (unsigned char)script->at[length];
    if (isalpha((unsigned char)*token) && (isalnum(next) || next == '_'))
        return false;
    script->at += length;
    return true;
}

static void end_line(Script *script)
{
    require(script, take(script, "\n"));
    script->at += strspn(script->at, " \t\n");
}

/* This and the next two give text for the caller to free. */
static char *rest_of_literal(Script *script)
{
    static const char escapes[] = "\"\\nrt", meanings[] = "\"\\\n\r\t";
    char *text = support_allocate(strlen(script->at) + 1, 1);
    for (char *end = text; *script->at != '"'; script->at++, end++) {
        require(script, *script->at != '\0');
        *end = *script->at;
        if (*end == '\\') {
            const char *escape = strchr(escapes, *++script->at);
            require(script, escape && *escape);
            *end = meanings[escape - escapes];
        }
    }
    script->at++;
    return text;
}

static char *rest_of_item(Script *script)
{
    char *end = NULL;
    long number = strtol(script->at, &end, DECIMAL);
    require(script, end != script->at);
    script->at = end;
    require(script, take(script, "of") && take(script, "argv"));
    if (!script->is_running)
        return NULL;
    if (!script->has_argv)
        desktop_fail(EXIT_FAILURE, "execution error: The variable argv is not defined. (-2753)");
    long index = number < 0 ? script->argument_count + number : number - 1;
    if (index < 0 || index >= script->argument_count)
        desktop_fail(EXIT_FAILURE, "execution error: Can't get item %ld of argv. (-1728)", number);
    return support_format("%s", script->arguments[index]);
}

static char *value(Script *script)
{
    if (take(script, "\""))
        return rest_of_literal(script);
    if (take(script, "item"))
        return rest_of_item(script);
    require(script, take(script, "("));
    char *text = value(script);
    require(script, take(script, ")"));
    return text;
}

static void add_value(Script *script, cJSON *notification, const char *key)
{
    require(script, !support_member(notification, key));
    char *text = value(script);
    cJSON_AddStringToObject(notification, key, text ? text : "");
    free(text);
}

static void rest_of_notification(Script *script)
{
    cJSON *notification = cJSON_CreateObject();
    add_value(script, notification, "message");
    for (;;) {
        if (take(script, "with")) {
            require(script, take(script, "title"));
            add_value(script, notification, "title");
        } else if (take(script, "subtitle")) {
            add_value(script, notification, "subtitle");
        } else {
            break;
        }
    }
    end_line(script);
    if (!support_member(notification, "title"))
        cJSON_AddStringToObject(notification, "title", "Script Editor");
    char *line = cJSON_PrintUnformatted(notification);
    if (script->is_running)
        desktop_add_line("notifications", line);
    free(line);
    cJSON_Delete(notification);
}

static void read_script(Script *script)
{
    script->at = script->text + strspn(script->text, " \t\n");
    bool has_handler = take(script, "on");
    if (has_handler) {
        require(script, take(script, "run"));
        script->has_argv = take(script, "argv");
        end_line(script);
    }
    while (take(script, "display")) {
        require(script, take(script, "notification"));
        rest_of_notification(script);
    }
    if (has_handler) {
        require(script, take(script, "end"));
        take(script, "run");
        end_line(script);
    }
    require(script, *script->at == '\0');
}

int main(int argc, char **argv)
{
    char *text = NULL;
    opterr = 0;
    /* The + gives BSD's order: options end at the first word that is not one. */
    for (int option; (option = getopt(argc, argv, "+:e:")) != -1;) {
        if (option != 'e')
            desktop_fail(EXIT_USAGE, "osascript: %s -- %c\n" USAGE,
                         option == ':' ? "option requires an argument" : "illegal option", optopt);
        char *longer = support_format("%s%s\n", text ? text : "", optarg);
        free(text);
        text = longer;
    }
    if (!text)
        desktop_fail(EXIT_USAGE, USAGE);

    Script script = {.text = text, .arguments = argv + optind, .argument_count = argc - optind};
    read_script(&script);
    script.is_running = true;
    read_script(&script);
    free(text);
    return EXIT_SUCCESS;
}
