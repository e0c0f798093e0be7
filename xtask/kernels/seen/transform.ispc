#include "tasks.isph"

// A vertex at a time is faster than gathering a vertex to each lane.
task void transform(const uniform float vertices[], const uniform float matrix[], uniform float positions[],
                    uniform int count, uniform int stride) {
  uniform float<4> columns[4];
  for (uniform int k = 0; k < 4; k++) {
    uniform float<4> column = {matrix[k], matrix[4 + k], matrix[8 + k], 0};
    columns[k] = column;
  }
  for (uniform int i = START(count), end = END(count); i < end; i++) {
    const uniform float *uniform vertex = vertices + i * stride;
    uniform float<4> moved = columns[0] * vertex[0] + columns[1] * vertex[1] + columns[2] * vertex[2] + columns[3];
    uniform float *uniform position = positions + 3 * i;
    position[0] = moved.x;
    position[1] = moved.y;
    position[2] = moved.z;
  }
}

export void twin(const uniform float vertices[], const uniform float matrix[], uniform float positions[],
                 uniform int count, uniform int stride) {
  PARALLEL(transform(vertices, matrix, positions, count, stride));
}
