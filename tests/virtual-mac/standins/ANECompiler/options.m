/* The compiler's option serialiser: keys that it knows become flags, and the rest vanish. */
#include <signal.h>

#include "tests/virtual-mac/bridge/bridge.h"
#include "tests/virtual-mac/core/failure.h"

static NSString *text_of(NSNumber *value)
{
    if (bridge_is_boolean(value))
        return [value boolValue] ? @"true" : @"false";
    return [NSString stringWithFormat:@"%lld", [value longLongValue]];
}

id ANECCreateCompilerOptionsCFString(id dictionary)
{
    ACCOUNT();
    WITH_POOL();
    NSDictionary *options = REQUIRE(dictionary, NSDictionary);
    const cJSON *compiler = session_part("compiler");
    const char *outcome = support_text(compiler, "outcome");
    if (support_equal(outcome, "crash")) {
        /* Not a sanitizer's handler, which would report it as the command's own bug. */
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
    if (support_equal(outcome, "hang"))
        failure_hang();
    if (support_equal(outcome, "null"))
        return nil;

    NSMutableString *text = [NSMutableString stringWithUTF8String:support_text(compiler, "always")];
    const cJSON *flags = support_member(compiler, "flags");
    const cJSON *flag = NULL;
    cJSON_ArrayForEach(flag, flags) {
        id value = [options objectForKey:[NSString stringWithUTF8String:flag->string]];
        NSString *pattern = bridge_from_json(flag);
        if (!value || !pattern)
            continue;
        NSNumber *number = REQUIRE(value, NSNumber);
        if (![pattern hasSuffix:@"*"] && ![number boolValue])
            continue;
        [text appendString:[text length] > 0 ? @" " : @""];
        [text appendString:[pattern stringByReplacingOccurrencesOfString:@"*"
                                                              withString:text_of(number)]];
    }
    return bridge_hand_over([NSString stringWithString:text]);
}
