/*!
 * \file runtime.h
 * \brief Loads and runs `.ingot` artifacts, from C99 or C++. See docs/c.md.
 *
 * The caller releases a model that it has loaded, and borrows what a model returns until then. No
 * function keeps an argument, except as `ingot_options` says. Any number of threads may use
 * one model at once.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using): this is C.

/*! \brief Later releases may add failures. */
typedef enum ingot_status {
  INGOT_OK = 0,
  INGOT_INVALID_ARGUMENT = 1,
  INGOT_FILE_ERROR = 2,
  INGOT_BAD_ARTIFACT = 3,  //!< Damaged, cut off, or of a later format.
  INGOT_UNSUPPORTED = 4,   //!< This machine lacks a CPU feature, a GPU or a library.
  INGOT_OUT_OF_MEMORY = 5,
  INGOT_INDEX_OUT_OF_RANGE = 6,  //!< In a tensor's data. What the call wrote is unspecified.
  INGOT_DEVICE_ERROR = 7,
} ingot_status;

/*! \brief The cause of this thread's last failure, which stays valid until its next. */
const char* ingot_error_message(void);
/*! \brief Such as `0.1.0`. */
const char* ingot_version(void);

typedef enum ingot_dtype {
  INGOT_BOOL = 0,  //!< A byte that is 0 or 1.
  INGOT_INT8 = 1,
  INGOT_INT16 = 2,
  INGOT_INT32 = 3,
  INGOT_INT64 = 4,
  INGOT_UINT8 = 5,
  INGOT_UINT16 = 6,
  INGOT_UINT32 = 7,
  INGOT_UINT64 = 8,
  INGOT_FLOAT16 = 9,
  INGOT_BFLOAT16 = 10,
  INGOT_FLOAT32 = 11,
  INGOT_FLOAT64 = 12,
  INGOT_COMPLEX64 = 13,
  INGOT_COMPLEX128 = 14,
} ingot_dtype;

/*! \brief NumPy's name of a type; NULL if there is no such type. */
const char* ingot_dtype_name(ingot_dtype dtype);
/*! \brief The bits of an element; zero if there is no such type. */
int32_t ingot_dtype_bits(ingot_dtype dtype);

/*! \brief The caller's memory. An input is written only if an output updates it. */
typedef struct ingot_tensor {
  void* data;  //!< The first element. It may be NULL if there is none.
  ingot_dtype dtype;
  int32_t rank;
  const int64_t* shape;
  const int64_t* strides;  //!< In elements, or NULL for row-major order without gaps.
} ingot_tensor;

/*! \brief An input or an output of a model. Later releases may add fields at the end. */
typedef struct ingot_tensor_spec {
  const char* name;
  ingot_dtype dtype;
  int32_t rank;
  const int64_t* shape;      //!< -1 where the extent depends on the call.
  const char* const* sizes;  //!< Each extent as text: `768`, `batch` or `batch * seq`.
  int32_t updates;           //!< The input whose buffer an output lives in, or -1.
} ingot_tensor_spec;

typedef void (*ingot_task)(void* state, int64_t begin, int64_t end);

/*! \brief Start from `INGOT_OPTIONS_INIT`, so that fields which are added later have defaults. */
typedef struct ingot_options {
  size_t struct_size;

  /*! \brief Counts the caller. Zero follows the affinity and the container's CPU limit. */
  int32_t threads;

  /*!
   * \brief Replaces Ingot's threads. It must call `task` on ranges that cover [0, count) once, in
   * any order and on any threads, and return when they are done.
   */
  void (*parallel_for)(void* context, int64_t count, ingot_task task, void* state);
  void* parallel_context;

  /*! \brief Provides the host's memory for temporary tensors, or NULL. Give both or neither. */
  void* (*allocate)(void* context, size_t bytes, size_t alignment);
  void (*deallocate)(void* context, void* memory, size_t bytes);
  void* allocator_context;

  /*! \brief Not zero: loading reads all the weights, to verify their checksum. */
  int32_t verify_weights;
  /*! \brief Not zero: what `ingot_model_load_memory` is given outlives the model, unchanged, so
   * that the weights in it need no copy. */
  int32_t borrow_bytes;
  /*!
   * \brief For one rank's part of a sharded graph: Open MPI's `MPI_Comm`, all of whose ranks load
   * their parts together. NULL is `MPI_COMM_WORLD`. See docs/sharding.md.
   */
  void* communicator;
} ingot_options;

#define INGOT_OPTIONS_INIT {sizeof(ingot_options), 0, NULL, NULL, NULL, NULL, NULL, 0, 0, NULL}

typedef struct ingot_model ingot_model;

/*! \brief `options` may be NULL. After a failure, `*model` is NULL. */
ingot_status ingot_model_load(const char* path, const ingot_options* options, ingot_model** model);
ingot_status ingot_model_load_memory(const void* bytes, size_t size, const ingot_options* options,
                                     ingot_model** model);
/*! \brief Writes the whole file, or leaves `path` as it was. */
ingot_status ingot_model_save(const ingot_model* model, const char* path);
/*! \brief Accepts NULL. No call of the model may be under way. */
void ingot_model_release(ingot_model* model);

const char* ingot_model_name(const ingot_model* model);
/*! \brief `cpu`, `cuda` or `cuda-sim`. */
const char* ingot_model_target(const ingot_model* model);
size_t ingot_model_input_count(const ingot_model* model);
size_t ingot_model_output_count(const ingot_model* model);
/*! \brief NULL past the last. */
const ingot_tensor_spec* ingot_model_input(const ingot_model* model, size_t position);
const ingot_tensor_spec* ingot_model_output(const ingot_model* model, size_t position);

/*!
 * \brief Writes the extents of output i to `shapes[i]`. The inputs need no data.
 *
 * It fails if the extents depend on that data, as the count of its non-zeros does.
 */
ingot_status ingot_model_output_shapes(const ingot_model* model, const ingot_tensor* inputs,
                                       size_t input_count, int64_t* const* shapes);

/*! \brief Fails as a call with these arguments would, but reads and writes no element. */
ingot_status ingot_model_check(const ingot_model* model, const ingot_tensor* inputs,
                               size_t input_count, const ingot_tensor* outputs,
                               size_t output_count);

/*!
 * \brief Runs on tensors in the host's memory, and waits. A GPU gets copies of them.
 *
 * What is written may overlap no other tensor. The data of an output that updates an input is NULL
 * or that input's. A key-value cache may grow in place: see docs/onnx.md.
 */
ingot_status ingot_model_run(const ingot_model* model, const ingot_tensor* inputs,
                             size_t input_count, const ingot_tensor* outputs, size_t output_count);

/*! \brief Sets the `data` of an output whose type and shape it is told. Zero means success. */
typedef int (*ingot_provide)(void* context, size_t position, ingot_tensor* output);

/*!
 * \brief As `ingot_model_run`, but asks for each output's memory once its shape is known.
 *
 * `provide` runs on the calling thread, for each output that updates no input. The shape that it is
 * shown lasts until this function returns. It may also replace the whole tensor by one of its own,
 * which is then checked as in `ingot_model_run`.
 */
ingot_status ingot_model_run_providing(const ingot_model* model, const ingot_tensor* inputs,
                                       size_t input_count, ingot_provide provide, void* context);

/*!
 * \brief If the model is one of several ranks, prints the cause and ends all of them.
 *
 * The others would wait for ever for a rank that has given up. A call that fails does this itself.
 */
void ingot_model_abort(const ingot_model* model, const char* cause);

// The rest is for a model whose target is not `cpu`. A stream is a `cudaStream_t`; NULL is the
// default one. Each function takes effect in the stream's order, and only the last two wait.

/*! \brief Queues a call on tensors that are in the GPU's memory, in row-major order. */
ingot_status ingot_stream_run(const ingot_model* model, void* stream, const ingot_tensor* inputs,
                              size_t input_count, const ingot_tensor* outputs, size_t output_count);
/*! \brief Memory on the GPU, until it is freed, the stream forgotten or the model released. */
ingot_status ingot_stream_allocate(const ingot_model* model, void* stream, size_t bytes,
                                   void** memory);
ingot_status ingot_stream_free(const ingot_model* model, void* stream, void* memory);
/*! \brief Either side may be in the host's memory. */
ingot_status ingot_stream_copy(const ingot_model* model, void* stream, void* to, const void* from,
                               size_t bytes);
/*! \brief Also reports an index out of range, unless a later call already has. */
ingot_status ingot_stream_wait(const ingot_model* model, void* stream);
/*! \brief Frees all that the model keeps for a stream. Call it before destroying the stream. */
ingot_status ingot_stream_forget(const ingot_model* model, void* stream);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
