#include "agent/publish/terminal.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <termios.h>
#include <unistd.h>

#include "agent/darwin/self.h"
#include "agent/home/home.h"
#include "common/base/console.h"
#include "common/base/file.h"
#include "common/base/text.h"

#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%"
#define BLANKS " \t\r\n"

enum { MAX_ANSWER_BYTES = 64 };

/* Reads through the end of the line, so that none of it is left for the shell. */
static bool read_yes(int fd)
{
    char answer[MAX_ANSWER_BYTES] = "";
    size_t length = 0;

    for (char c = '\0'; c != '\n' && c != '\r';) {
        if (read(fd, &c, 1) != 1)
            return false;
        if (!strchr(BLANKS, c) && length < sizeof answer - 1)
            answer[length++] = c;
    }
    return strcasecmp(answer, "y") == 0 || strcasecmp(answer, "yes") == 0;
}

TerminalAnswer terminal_ask(const Buf *question)
{
    TerminalAnswer answer = TERMINAL_ABSENT;

    const int fd = open("/dev/tty", O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return TERMINAL_ABSENT;

    Buf wrapped = buf_new(question->max_size);
    console_wrap(buf_text(question), &wrapped);
    buf_add_char(&wrapped, ' ');
    if (question->state == BUF_OK && wrapped.state == BUF_OK && tcgetpgrp(fd) == getpgrp()) {
        tcflush(fd, TCIFLUSH);
        if (file_write_all(fd, buf_text(&wrapped), wrapped.size))
            answer = read_yes(fd) ? TERMINAL_YES : TERMINAL_NO;
    }
    buf_free(&wrapped);
    close(fd);
    return answer;
}

void terminal_add_word(Buf *out, const char *word)
{
    char printable[PATH_CAPACITY];

    if (*word && word[strspn(word, PLAIN_CHARACTERS)] == '\0') {
        buf_add_text(out, word);
        return;
    }
    text_copy(printable, sizeof printable, word);
    buf_add_char(out, '\'');
    for (const char *c = printable; *c; c++) {
        if (*c == '\'')
            buf_add_text(out, "'\\''");
        else
            buf_add_char(out, *c);
    }
    buf_add_char(out, '\'');
}

void terminal_add_path(Buf *out, const char *path)
{
    const char *user = text_or(getenv("HOME"), NULL);

    if (user && text_starts_with(path, user) && path[strlen(user)] == '/') {
        buf_add_text(out, "~/");
        path += strlen(user) + 1;
    }
    terminal_add_word(out, path);
}

/* ANEFLEET_HOME may have been set for this one command, so the line sets it again. */
void terminal_add_command(Buf *out, const char *argv0, const char *words)
{
    Error ignored;
    Home home;
    Path path;

    buf_add_text(out, "  ");
    if (home_find(&home, &ignored) && !home_is_default(&home) &&
        path_make_absolute(&home.folder, &ignored)) {
        buf_add_text(out, "ANEFLEET_HOME=");
        terminal_add_path(out, home.folder.text);
        buf_add_char(out, ' ');
    }
    if (self_on_path(AGENT_NAME, &path) || !self_lasting_path(argv0, &path, &ignored))
        buf_add_text(out, AGENT_NAME);
    else
        terminal_add_path(out, path.text);
    buf_printf(out, " %s", words);
}

void terminal_add_argument(Buf *out, const char *option, const char *value, bool may_break)
{
    Buf words = buf_new(out->max_size);
    size_t column = 0;

    while (column < out->size && out->data[out->size - 1 - column] != '\n')
        column++;
    buf_printf(&words, "%s%s%s", text_or(option, ""), option ? " " : "", *value == '-' ? "./" : "");
    terminal_add_path(&words, value);

    const bool breaks = may_break && column + words.size + strlen("  \\") > TEXT_LINE_COLUMNS;
    buf_printf(out, "%s%s", breaks ? " \\\n    " : " ", buf_text(&words));
    if (words.state != BUF_OK)
        out->state = words.state;
    buf_free(&words);
}
