/* What the files of package/ need from each other. Field numbers are those of Model.proto,
 * MIL.proto and FeatureTypes.proto in apple/coremltools. */
#ifndef VIRTUAL_MAC_PACKAGE_INTERNAL_H
#define VIRTUAL_MAC_PACKAGE_INTERNAL_H

#include <stdio.h>

#include "tests/virtual-mac/mil/internal.h"
#include "tests/virtual-mac/package/wire.h"

enum { MAP_KEY = 1, MAP_VALUE = 2 };

/* MIL text on its way out. */
typedef struct {
    FILE *file;
    unsigned opset; /* of the function in hand */
} Text;

/* The path of the specification, from the manifest of the package at `folder`. */
const char *manifest_find_model(WireReader *reader, const char *folder);

/* Requires the manifest to list the item that holds `name`, a path from the specification. */
void manifest_require_item(WireReader *reader, const char *folder, const char *name);

/* Writes a Program's functions, in their braces. */
void text_write_program(Text *text, Wire program, uint64_t specification_version);

/* Write a ValueType and a Value. */
MilType value_write_type(const Text *text, Wire type);
void value_write(const Text *text, Wire value);

/* Requires a ModelDescription to agree with the program. Returns it in the form of metadata.json,
 * which the reader keeps. */
const cJSON *description_check(Wire description, const MilProgram *mil);

#endif
