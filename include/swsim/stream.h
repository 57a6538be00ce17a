/* The lines of a recorded stream, which `swsim run --record` writes and `kind = replay` reads.
 * docs/traces.md describes the format. */
#ifndef SWSIM_STREAM_H
#define SWSIM_STREAM_H

#define SW_STREAM_MAGIC "swsim-stream"
enum {
    SW_STREAM_VERSION = 2,
    SW_MOST_STREAM_NUMBERS = 10
};

typedef enum sw_verb {
    /* The most frequent come first. */
    SW_VERB_WAIT,
    SW_VERB_COMPUTE,
    SW_VERB_GET,
    SW_VERB_PUT,
    SW_VERB_CORE,
    SW_VERB_HOST,
    SW_VERB_BARRIER,
    SW_VERB_STREAM,
    SW_VERB_MESH_SEND,
    SW_VERB_MESH_RECEIVE,
    SW_VERB_SHARED,
    SW_VERB_ACCESS,
    SW_VERB_LDM,
    SW_VERB_RETURN,
    SW_VERB_ARRAY,
    SW_VERB_SPAWN,
    SW_VERB_JOIN,
    SW_VERB_SEND,
    SW_VERB_RECEIVE,
    SW_VERB_MACHINE,
    SW_VERB_FLOPS,
    SW_VERB_END,
    SW_VERB_GATHER,
    SW_VERB_SIGNAL,
    SW_VERB_AWAIT,
    SW_VERB_WAKE,
    SW_VERBS
} sw_verb;

typedef struct sw_verb_form {
    const char *name;
    /* A letter for each number: `t` a token, `a` an array, `r` a real, a digit the most that the
     * number may be, and `n` any whole number. */
    const char *numbers;
} sw_verb_form;

static inline sw_verb_form sw_verb_form_of(sw_verb verb)
{
    static const sw_verb_form forms[SW_VERBS] = {
        [SW_VERB_WAIT] = {"wait", "t"},
        [SW_VERB_COMPUTE] = {"compute", "r"},
        [SW_VERB_GET] = {"get", "annnnnnt"},
        [SW_VERB_PUT] = {"put", "annnnnnt"},
        [SW_VERB_CORE] = {"core", "nn"},
        [SW_VERB_HOST] = {"host", "n"},
        [SW_VERB_BARRIER] = {"barrier", "2"},
        [SW_VERB_STREAM] = {"stream", "2"},
        [SW_VERB_MESH_SEND] = {"mesh_send", "nnt"},
        [SW_VERB_MESH_RECEIVE] = {"mesh_receive", "nnt"},
        [SW_VERB_SHARED] = {"shared", "annnn211"},
        [SW_VERB_ACCESS] = {"access", "annnnnn1nn"},
        [SW_VERB_LDM] = {"ldm", "n"},
        [SW_VERB_RETURN] = {"return", ""},
        [SW_VERB_ARRAY] = {"array", "n"},
        [SW_VERB_SPAWN] = {"spawn", ""},
        [SW_VERB_JOIN] = {"join", ""},
        [SW_VERB_SEND] = {"send", "annnnt"},
        [SW_VERB_RECEIVE] = {"receive", "annnnt"},
        [SW_VERB_MACHINE] = {"machine", "nn"},
        [SW_VERB_FLOPS] = {"flops", "r2"},
        [SW_VERB_END] = {"end", ""},
        [SW_VERB_GATHER] = {"gather", "annnt"},
        [SW_VERB_SIGNAL] = {"signal", "r"},
        [SW_VERB_AWAIT] = {"await", "nnr"},
        [SW_VERB_WAKE] = {"wake", ""},
    };
    return forms[verb];
}

#endif
