#include "tests/virtual-mac/programs/job.h"

#include <libxml/parser.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DECIMAL = 10, BOOLEAN = cJSON_True | cJSON_False };

/* From launchd.plist(5). launchd passes over any other key, so a misspelt one would do nothing. */
static const struct {
    const char *name;
    int types;
} KEYS[] = {
    {"Label", cJSON_String},
    {"ProgramArguments", cJSON_Array},
    {"RunAtLoad", BOOLEAN},
    {"StartCalendarInterval", cJSON_Object},
    {"StartInterval", cJSON_Number},
    {"ProcessType", cJSON_String},
    {"EnvironmentVariables", cJSON_Object},
    {"WorkingDirectory", cJSON_String},
    {"StandardOutPath", cJSON_String},
    {"StandardErrorPath", cJSON_String},
    {"KeepAlive", BOOLEAN | cJSON_Object},
    {"LimitLoadToSessionType", cJSON_String | cJSON_Array},
    {"AbandonProcessGroup", BOOLEAN},
    {"LowPriorityIO", BOOLEAN},
    {"ExitTimeOut", cJSON_Number},
    {"ThrottleInterval", cJSON_Number},
    {"Nice", cJSON_Number},
    {"Umask", cJSON_Number},
};

static const struct {
    const char *name;
    int least, most;
} CALENDAR[] = {
    {"Minute", 0, 59}, {"Hour", 0, 23}, {"Day", 1, 31}, {"Weekday", 0, 7}, {"Month", 1, 12}};

static const char *const PROCESS_TYPES[] = {"Standard", "Background", "Adaptive", "Interactive"};

static bool is_element(const xmlNode *node, const char *name)
{
    return node && support_equal((const char *)node->name, name);
}

static cJSON *scalar_of(const xmlNode *node)
{
    char *text = (char *)xmlNodeGetContent(node);
    char *end = NULL;
    long number = strtol(text, &end, DECIMAL);
    cJSON *value = NULL;
    if (is_element(node, "string"))
        value = cJSON_CreateString(text);
    else if (is_element(node, "integer") && *text && !*end)
        value = cJSON_CreateNumber((double)number);
    else if (is_element(node, "true") || is_element(node, "false"))
        value = cJSON_CreateBool(is_element(node, "true"));
    xmlFree(text);
    return value;
}

/* NULL if it is not a property list's value. */
static cJSON *value_of(xmlNode *node)
{
    bool is_dict = is_element(node, "dict");
    if (!is_dict && !is_element(node, "array"))
        return node && !xmlFirstElementChild(node) ? scalar_of(node) : NULL;

    cJSON *whole = is_dict ? cJSON_CreateObject() : cJSON_CreateArray();
    for (xmlNode *part = xmlFirstElementChild(node); part; part = xmlNextElementSibling(part)) {
        char *key = is_dict && is_element(part, "key") ? (char *)xmlNodeGetContent(part) : NULL;
        if (key)
            part = xmlNextElementSibling(part);
        cJSON *value = value_of(part);
        bool is_added =
            is_dict ? cJSON_AddItemToObject(whole, key, value) : cJSON_AddItemToArray(whole, value);
        xmlFree(key);
        if (!is_added) {
            cJSON_Delete(value);
            cJSON_Delete(whole);
            return NULL;
        }
    }
    return whole;
}

static bool is_known_key(const cJSON *entry)
{
    for (size_t i = 0; i < LENGTH_OF(KEYS); i++) {
        if (support_equal(entry->string, KEYS[i].name))
            return (entry->type & KEYS[i].types) != 0;
    }
    return false;
}

static bool is_calendar_field(const cJSON *entry)
{
    for (size_t i = 0; i < LENGTH_OF(CALENDAR); i++) {
        if (support_equal(entry->string, CALENDAR[i].name))
            return cJSON_IsNumber(entry) && entry->valueint >= CALENDAR[i].least &&
                   entry->valueint <= CALENDAR[i].most;
    }
    return false;
}

static bool is_text(const cJSON *entry)
{
    return cJSON_IsString(entry);
}

static bool all_are(const cJSON *entries, bool (*test)(const cJSON *))
{
    const cJSON *entry = NULL;
    cJSON_ArrayForEach(entry, entries) {
        if (!test(entry))
            return false;
    }
    return true;
}

static const char *fault_of(const cJSON *job)
{
    if (!cJSON_IsObject(job))
        return "it is not an XML property list that holds a dictionary";
    if (!all_are(job, is_known_key))
        return "a key is unknown or has the wrong type";
    const char *label = support_text(job, "Label");
    if (!label || !*label || strchr(label, '/'))
        return "it has no usable Label";

    const cJSON *arguments = support_member(job, "ProgramArguments");
    const char *program = cJSON_GetStringValue(cJSON_GetArrayItem(arguments, 0));
    if (!program || *program != '/' || access(program, X_OK) != 0)
        return "ProgramArguments does not start with the absolute path of a program";
    if (!all_are(arguments, is_text) ||
        !all_are(support_member(job, "EnvironmentVariables"), is_text))
        return "an argument or a variable is not a string";

    const cJSON *calendar = support_member(job, "StartCalendarInterval");
    if (calendar && (!all_are(calendar, is_calendar_field) || !support_member(calendar, "Minute")))
        return "StartCalendarInterval has a bad field, or would fire every minute";

    const char *type = support_text(job, "ProcessType");
    for (size_t i = 0; i < LENGTH_OF(PROCESS_TYPES); i++) {
        if (!type || support_equal(type, PROCESS_TYPES[i]))
            return NULL;
    }
    return "ProcessType is unknown";
}

cJSON *job_read(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || status.st_uid != getuid() ||
        (status.st_mode & (S_IWGRP | S_IWOTH))) {
        fprintf(stderr, "%s: it is missing, or others may write to it\n", path);
        return NULL;
    }
    xmlDoc *document = xmlReadFile(path, NULL, XML_PARSE_NONET);
    xmlNode *root = document ? xmlDocGetRootElement(document) : NULL;
    cJSON *job = is_element(root, "plist") ? value_of(xmlFirstElementChild(root)) : NULL;
    xmlFreeDoc(document);

    const char *fault = fault_of(job);
    if (!fault)
        return job;
    fprintf(stderr, "%s: %s\n", path, fault);
    cJSON_Delete(job);
    return NULL;
}
