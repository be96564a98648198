#include "aggregator/fleet/grouping.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

bool grouping_add(Grouping *grouping, uint32_t major, uint32_t minor, size_t item, Error *err)
{
    return vec_append(grouping, (Member){major, minor, (uint32_t)item}) || error_no_memory(err);
}

static uint64_t key_of(const Member *member)
{
    return (uint64_t)member->major << 32 | member->minor;
}

static void sort_by_digit(const Member *from, Member *to, size_t count, int shift)
{
    size_t next[DIGITS] = {0}, total = 0;

    for (size_t i = 0; i < count; i++)
        next[key_of(&from[i]) >> shift & (DIGITS - 1)]++;
    for (size_t digit = 0; digit < DIGITS; digit++) {
        const size_t members = next[digit];
        next[digit] = total;
        total += members;
    }
    for (size_t i = 0; i < count; i++)
        to[next[key_of(&from[i]) >> shift & (DIGITS - 1)]++] = from[i];
}

/* A radix sort that skips the digits in which no two keys differ. */
bool grouping_sort(Grouping *grouping, Error *err)
{
    uint64_t differing = 0;
    bool sorted = true;

    for (size_t i = 1; i < grouping->count; i++) {
        const uint64_t previous = key_of(&grouping->items[i - 1]),
                       key = key_of(&grouping->items[i]);
        differing |= previous ^ key;
        sorted &= previous <= key;
    }
    if (sorted)
        return true;
    Member *spare = malloc(grouping->count * sizeof *spare);
    if (!spare)
        return error_no_memory(err);
    for (int shift = 0; shift < 64; shift += DIGIT_BITS) {
        if (!(differing >> shift & (DIGITS - 1)))
            continue;
        Member *unsorted = grouping->items;
        sort_by_digit(unsorted, spare, grouping->count, shift);
        grouping->items = spare;
        spare = unsorted;
    }
    grouping->capacity = grouping->count;
    free(spare);
    return true;
}

size_t grouping_major_end(const Grouping *grouping, size_t start)
{
    size_t end = start + 1;

    while (end < grouping->count && grouping->items[end].major == grouping->items[start].major)
        end++;
    return end;
}

size_t grouping_end(const Grouping *grouping, size_t start)
{
    size_t end = start + 1;

    while (end < grouping->count &&
           key_of(&grouping->items[end]) == key_of(&grouping->items[start]))
        end++;
    return end;
}
