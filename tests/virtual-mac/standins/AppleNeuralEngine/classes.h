/* The private classes of AppleNeuralEngine.framework, and what their files share.
 *
 * The profile can take any method away, so the stand-in never sends itself one. */
#ifndef VIRTUAL_MAC_ANE_CLASSES_H
#define VIRTUAL_MAC_ANE_CLASSES_H

#include "tests/virtual-mac/bridge/bridge.h"
#include "tests/virtual-mac/engine/engine.h"

/* Like Apple's classes, these come only from their factories: -init answers nil. */
@interface VirtualANEObject : NSObject
@end

@interface _ANEModel : VirtualANEObject {
  @public
    Model model;
    /* The last evaluation's options and QoS, so that only a change is looked up in the account. */
    NSDictionary *lastOptions;
    unsigned lastQoS;
    SharedTally *lastTally;
}
@end

@interface _ANERequest : VirtualANEObject {
  @public
    Request request;
    NSArray *surfaces; /* keeps the bound surfaces alive */
}
@end

/* An autoreleased instance. */
id ane_make(Class kind);

/* The steps of both routes. `options` may be nil, and so may `error`. */
bool ane_compile(_ANEModel *model, id options, unsigned qos, NSError **error);
bool ane_load(_ANEModel *model, id options, unsigned qos, NSError **error);
bool ane_evaluate(_ANEModel *model, id options, id request, unsigned qos, NSError **error);
bool ane_unload(_ANEModel *model, id options, unsigned qos, NSError **error);
void ane_purge(_ANEModel *model);
NSDictionary *ane_attributes(_ANEModel *model);

#endif
