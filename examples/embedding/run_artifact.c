/*!
 * \file run_artifact.c
 * \brief Runs any artifact of float32 tensors on made-up inputs, knowing only its signature.
 *
 * Usage: run_artifact FILE.ingot
 */
#include <ingot/runtime.h>
#include <stdio.h>
#include <stdlib.h>

enum { kDynamicExtent = 3 };

static void check(ingot_status status) {
  if (status == INGOT_OK) return;
  fprintf(stderr, "%s\n", ingot_error_message());
  exit(1);
}

static void* allocate(size_t count, size_t bytes) {
  void* memory = calloc(count + 1, bytes);
  if (!memory) abort();
  return memory;
}

static size_t count_elements(const ingot_tensor* tensor) {
  size_t count = 1;
  for (int32_t axis = 0; axis < tensor->rank; ++axis) count *= (size_t)tensor->shape[axis];
  return count;
}

/*! \brief Prints a tensor's spec, and makes a tensor that has room for its extents. */
static ingot_tensor describe(const char* role, const ingot_tensor_spec* spec, int64_t** shape) {
  printf("%s %s: %s[", role, spec->name, ingot_dtype_name(spec->dtype));
  *shape = allocate(spec->rank, sizeof(int64_t));
  for (int32_t axis = 0; axis < spec->rank; ++axis) {
    printf("%s%s", axis > 0 ? ", " : "", spec->sizes[axis]);
    (*shape)[axis] = spec->shape[axis] < 0 ? kDynamicExtent : spec->shape[axis];
  }
  printf("]\n");
  return (ingot_tensor){.dtype = INGOT_FLOAT32, .rank = spec->rank, .shape = *shape};
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: run_artifact FILE.ingot\n");
    return 2;
  }
  ingot_model* model = NULL;
  check(ingot_model_load(argv[1], NULL, &model));

  size_t input_count = ingot_model_input_count(model);
  size_t output_count = ingot_model_output_count(model);
  ingot_tensor* inputs = allocate(input_count + output_count, sizeof(ingot_tensor));
  ingot_tensor* outputs = inputs + input_count;
  int64_t** shapes = (int64_t**)allocate(input_count + output_count, sizeof(int64_t*));

  for (size_t i = 0; i < input_count; ++i) {
    inputs[i] = describe("input", ingot_model_input(model, i), &shapes[i]);
    float* values = inputs[i].data = allocate(count_elements(&inputs[i]), sizeof(float));
    for (size_t k = 0; k < count_elements(&inputs[i]); ++k) values[k] = (float)(1 + k % 2);
  }
  for (size_t i = 0; i < output_count; ++i)
    outputs[i] = describe("output", ingot_model_output(model, i), &shapes[input_count + i]);
  check(ingot_model_output_shapes(model, inputs, input_count, shapes + input_count));
  for (size_t i = 0; i < output_count; ++i) {
    int32_t updates = ingot_model_output(model, i)->updates;
    outputs[i].data =
        updates >= 0 ? inputs[updates].data : allocate(count_elements(&outputs[i]), sizeof(float));
  }

  check(ingot_model_run(model, inputs, input_count, outputs, output_count));

  for (size_t i = 0; i < output_count; ++i) {
    const ingot_tensor_spec* spec = ingot_model_output(model, i);
    size_t count = count_elements(&outputs[i]);
    if (count > 0) printf("%s ends in %.3f\n", spec->name, ((float*)outputs[i].data)[count - 1]);
    if (spec->updates < 0) free(outputs[i].data);
  }
  for (size_t i = 0; i < input_count; ++i) free(inputs[i].data);
  for (size_t i = 0; i < input_count + output_count; ++i) free(shapes[i]);
  free((void*)shapes);
  free(inputs);
  ingot_model_release(model);
  return 0;
}
