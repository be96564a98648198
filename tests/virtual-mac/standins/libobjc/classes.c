/* The GNU runtime has these only as inline functions, so this file does without its headers. */
#include <stddef.h>

typedef struct {
    void *class_pointer;
} Object;

const char *class_getName(void *kind);
void *object_getClass(const Object *object);
const char *object_getClassName(const Object *object);

void *object_getClass(const Object *object)
{
    return object ? object->class_pointer : NULL;
}

const char *object_getClassName(const Object *object)
{
    return class_getName(object_getClass(object));
}
