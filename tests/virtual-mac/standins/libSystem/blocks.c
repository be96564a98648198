/* The classes of blocks. Only their addresses matter. */
enum { CLASS_WORDS = 32 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the names are Apple's. */
void *_NSConcreteGlobalBlock[CLASS_WORDS], *_NSConcreteStackBlock[CLASS_WORDS];
