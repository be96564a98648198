/* A request binds surfaces to a procedure's symbols. */
#include "tests/virtual-mac/standins/AppleNeuralEngine/classes.h"

/* Never defined. Its name is part of a type encoding. */
struct __IOSurface;

@interface _ANEIOSurfaceObject : VirtualANEObject {
  @public
    IOSurface *wrapped;
}
@end

@implementation _ANEIOSurfaceObject

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)objectWithIOSurface:(struct __IOSurface *)reference
{
    _ANEIOSurfaceObject *made = ane_make(self);
    id surface = (id)reference;
    made->wrapped = [ARGUMENT(surface, IOSurface) retain];
    return made;
}

- (void)dealloc
{
    [wrapped release];
    [super dealloc];
}

@end

static bool bind_side(Request *request, Side side, id objects, id indices)
{
    size_t count = [ARGUMENT(objects, NSArray) count];
    if (count == 0 || count != [ARGUMENT(indices, NSArray) count])
        return false;
    request->counts[side] = count;
    request->bindings[side] = support_allocate(count, sizeof(Binding));
    for (size_t i = 0; i < count; i++) {
        id object = [objects objectAtIndex:i];
        id index = [indices objectAtIndex:i];
        request->bindings[side][i] = (Binding){
            [ARGUMENT(index, NSNumber) longValue],
            &ARGUMENT(object, _ANEIOSurfaceObject) -> wrapped -> surface,
        };
    }
    return true;
}

static id make_request(id inputs, id inputIndices, id outputs, id outputIndices, id weightsBuffer,
                       id perfStats, id procedureIndex)
{
    ACCOUNT_AS("request");
    _ANERequest *made = ane_make([_ANERequest class]);
    if (weightsBuffer)
        (void)ARGUMENT(weightsBuffer, _ANEIOSurfaceObject);
    if (perfStats)
        (void)ARGUMENT(perfStats, NSArray);
    made->request.procedure = [ARGUMENT(procedureIndex, NSNumber) longValue];
    if (!bind_side(&made->request, INPUTS, inputs, inputIndices) ||
        !bind_side(&made->request, OUTPUTS, outputs, outputIndices) ||
        bridge_step_fails("request", NULL))
        return nil;
    made->surfaces = [[inputs arrayByAddingObjectsFromArray:outputs] retain];
    return made;
}

@implementation _ANERequest

+ (void)load
{
    bridge_apply_profile(self);
}

+ (id)requestWithInputs:(id)inputs
           inputIndices:(id)inputIndices
                outputs:(id)outputs
          outputIndices:(id)outputIndices
         procedureIndex:(id)procedure
{
    return make_request(inputs, inputIndices, outputs, outputIndices, nil, nil, procedure);
}

+ (id)requestWithInputs:(id)inputs
           inputIndices:(id)inputIndices
                outputs:(id)outputs
          outputIndices:(id)outputIndices
              perfStats:(id)stats
         procedureIndex:(id)procedure
{
    return make_request(inputs, inputIndices, outputs, outputIndices, nil, stats, procedure);
}

+ (id)requestWithInputs:(id)inputs
           inputIndices:(id)inputIndices
                outputs:(id)outputs
          outputIndices:(id)outputIndices
          weightsBuffer:(id)weights
         procedureIndex:(id)procedure
{
    return make_request(inputs, inputIndices, outputs, outputIndices, weights, nil, procedure);
}

+ (id)requestWithInputs:(id)inputs
           inputIndices:(id)inputIndices
                outputs:(id)outputs
          outputIndices:(id)outputIndices
          weightsBuffer:(id)weights
              perfStats:(id)stats
         procedureIndex:(id)procedure
{
    return make_request(inputs, inputIndices, outputs, outputIndices, weights, stats, procedure);
}

- (void)dealloc
{
    free(request.bindings[INPUTS]);
    free(request.bindings[OUTPUTS]);
    [surfaces release];
    [super dealloc];
}

@end
