/* listener.h - how a layer tells the layers above it of an event, without naming them.
 *
 * A type of listener is a struct of callbacks, any of which may be NULL. The linker gathers those
 * of one type into an array, so all are there before any constructor can call CUDA. Their order is
 * not promised.
 */
#ifndef CUEMU_RUNTIME_STATE_LISTENER_H
#define CUEMU_RUNTIME_STATE_LISTENER_H

/* After the struct. These are the names that the linker gives to the ends of a section. */
#define DECLARE_LISTENERS(type)                                                                    \
    extern __attribute__((visibility("hidden"))) const struct type __start_##type[], __stop_##type[]

/* At file scope: a listener with these members. The alignment keeps the compiler from padding. */
#define SUBSCRIBE(type, ...)                                                                       \
    static const struct type own_##type                                                            \
        __attribute__((used, section(#type), aligned(sizeof(void *)))) = {__VA_ARGS__}

#define FOR_EACH_LISTENER(type, listener)                                                          \
    for (const struct type *(listener) = __start_##type; (listener) < __stop_##type; (listener)++)

#define NOTIFY(type, event, ...)                                                                   \
    do {                                                                                           \
        FOR_EACH_LISTENER (type, listener)                                                         \
            if (listener->event)                                                                   \
                listener->event(__VA_ARGS__);                                                      \
    } while (false)

#endif
