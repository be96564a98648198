/* The in-memory route, which is the client route on a folder that the framework names. */
#include <sodium.h>

#include "tests/virtual-mac/engine/cache.h"
#include "tests/virtual-mac/standins/AppleNeuralEngine/classes.h"

@interface _ANEInMemoryModelDescriptor : VirtualANEObject {
  @public
    NSString *identifier;
    NSDictionary *files; /* what the framework itself writes, by name */
}
@end

@interface _ANEInMemoryModel : VirtualANEObject {
    _ANEInMemoryModelDescriptor *descriptor;
    _ANEModel *inner;
}
@end

static NSString *digest_of(NSArray *parts)
{
    crypto_hash_sha256_state state;
    crypto_hash_sha256_init(&state);
    for (NSData *part in parts)
        crypto_hash_sha256_update(&state, [part bytes], [part length]);
    uint8_t digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_final(&state, digest);
    char hex[2 * sizeof digest + 1];
    sodium_bin2hex(hex, sizeof hex, digest, sizeof digest);
    return [[NSString stringWithUTF8String:hex] uppercaseString];
}

/* The framework is reported to read only an entry's first member, whose key names the file that
 * its value fills. In a dictionary made by NSDictionary, "data" happens to come first. */
static id first_key(NSDictionary *entry)
{
    if (![entry isKindOfClass:[VirtualCFDictionary class]] && [entry objectForKey:@"data"])
        return @"data";
    return [[entry keyEnumerator] nextObject];
}

@implementation _ANEInMemoryModelDescriptor

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)modelWithMILText:(id)text weights:(id)weights optionsPlist:(id)plist
{
    ACCOUNT_AS("descriptor");
    _ANEInMemoryModelDescriptor *made = ane_make(self);
    if (!weights)
        return nil;
    NSMutableDictionary *contents = [NSMutableDictionary dictionary];
    NSMutableArray *blobs = [NSMutableArray array];
    NSArray *paths = [ARGUMENT(weights, NSDictionary) allKeys];
    for (id path in [paths sortedArrayUsingSelector:@selector(compare:)]) {
        id entry = [weights objectForKey:ARGUMENT(path, NSString)];
        id name = first_key(ARGUMENT(entry, NSDictionary));
        id first_value = [entry objectForKey:ARGUMENT(name, NSString)];
        [blobs addObject:ARGUMENT(first_value, NSData)];
        [contents setObject:first_value forKey:name];
    }
    [contents setObject:ARGUMENT(text, NSData) forKey:@"net.plist"];

    NSArray *options = plist ? [NSArray arrayWithObject:ARGUMENT(plist, NSData)] : nil;
    made->files = [contents copy];
    made->identifier =
        [[NSString alloc] initWithFormat:@"%@_%@_%@", digest_of([NSArray arrayWithObject:text]),
                                         digest_of(blobs), digest_of(options)];
    return made;
}

- (void)dealloc
{
    [identifier release];
    [files release];
    [super dealloc];
}

- (id)hexStringIdentifier
{
    return identifier;
}

@end

@implementation _ANEInMemoryModel

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)inMemoryModelWithDescriptor:(id)description
{
    ACCOUNT_AS("model");
    _ANEInMemoryModel *made = ane_make(self);
    made->descriptor = [ARGUMENT(description, _ANEInMemoryModelDescriptor) retain];
    made->inner = [ane_make([_ANEModel class]) retain];

    const char *identifier = [made->descriptor->identifier UTF8String];
    char *temporary = session_path(TEMPORARY_PATH);
    char *folder = support_format("%s/%s", temporary, identifier);
    engine_model_init(&made->inner->model, folder, identifier, true);
    free(folder);
    free(temporary);
    return made;
}

- (void)dealloc
{
    [descriptor release];
    [inner release];
    [super dealloc];
}

- (id)hexStringIdentifier
{
    return descriptor->identifier;
}

- (id)localModelPath
{
    return [NSString stringWithUTF8String:inner->model.folder];
}

- (id)model
{
    return inner;
}

- (id)modelAttributes
{
    return ane_attributes(inner);
}

- (uint64_t)state
{
    return inner->model.state;
}

- (bool)compileWithQoS:(unsigned)qos options:(id)options error:(NSError **)error
{
    NSDictionary *unsaved = inner->model.was_unloaded ? nil : descriptor->files;
    for (NSString *name in unsaved) {
        ACCOUNT_AS("save");
        NSData *data = [descriptor->files objectForKey:name];
        char *path = support_format("%s/%s", inner->model.folder, [name UTF8String]);
        support_write(path, [data bytes], [data length]);
        free(path);
    }
    return ane_compile(inner, options, qos, error);
}

- (bool)loadWithQoS:(unsigned)qos options:(id)options error:(NSError **)error
{
    return ane_load(inner, options, qos, error);
}

- (bool)evaluateWithQoS:(unsigned)qos
                options:(id)options
                request:(id)request
                  error:(NSError **)error
{
    return ane_evaluate(inner, options, request, qos, error);
}

- (bool)unloadWithQoS:(unsigned)qos error:(NSError **)error
{
    bool is_unloaded = ane_unload(inner, nil, qos, error);
    if (is_unloaded)
        support_remove_tree(inner->model.folder);
    return is_unloaded;
}

- (bool)compiledModelExists
{
    return cache_has(inner->model.identity);
}

- (void)purgeCompiledModel
{
    ane_purge(inner);
}

@end
