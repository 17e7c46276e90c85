/* An onnxruntime library with the operator test.Scale, which multiplies a tensor of floats by FACTOR.
   The wheel has no headers, so the functions are taken by their places in the API's table, which never change. */
#include <stddef.h>
#include <stdint.h>

enum {
    CREATE_DOMAIN = 26, ADD_OPERATOR = 27, ADD_DOMAIN = 28, GET_DATA = 51, GET_RANK = 61, GET_DIMENSIONS = 62,
    GET_SIZE = 64, GET_SHAPE = 65, GET_INPUT = 90, GET_OUTPUT = 91,
};

static void *const *api;
#define CALL(place, parameters, ...) ((void *(*)parameters)api[place])(__VA_ARGS__)

static void compute(void *kernel, void *context) {
    void *input, *output, *shape;
    size_t rank, size;
    int64_t dimensions[8];
    float *from, *to;
    CALL(GET_INPUT, (void *, size_t, void **), context, 0, &input);
    CALL(GET_SHAPE, (void *, void **), input, &shape);
    CALL(GET_RANK, (void *, size_t *), shape, &rank);
    CALL(GET_SIZE, (void *, size_t *), shape, &size);
    CALL(GET_DIMENSIONS, (void *, int64_t *, size_t), shape, dimensions, rank);
    CALL(GET_OUTPUT, (void *, size_t, int64_t *, size_t, void **), context, 0, dimensions, rank, &output);
    CALL(GET_DATA, (void *, float **), input, &from);
    CALL(GET_DATA, (void *, float **), output, &to);
    for (size_t at = 0; at < size; at++) to[at] = FACTOR * from[at];
}

static void *create(void *operator, void *api, void *info) { return operator; }
static const char *name(void *operator) { return "Scale"; }
static const char *provider(void *operator) { return NULL; }
static int type(void *operator, size_t position) { return 1; /* float */ }
static size_t count(void *operator) { return 1; }
static void destroy(void *kernel) {}
static int need(void *operator, size_t position) { return 0; /* required */ }

static struct {
    uint32_t version;
    void *functions[64];
} scale = {8, {create, name, provider, type, count, type, count, compute, destroy, need, need}};

void *RegisterCustomOps(void *options, void *(*const *get_api)(uint32_t)) {
    void *domain;
    api = (*get_api)(1);
    CALL(CREATE_DOMAIN, (const char *, void **), "test", &domain);
    CALL(ADD_OPERATOR, (void *, void *), domain, &scale);
    return CALL(ADD_DOMAIN, (void *, void *), options, domain);
}
