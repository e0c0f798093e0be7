#include "tasks.isph"

#define POINTS 256

struct Complex { float re, im; };

static inline uniform int reverseByte(uniform int bits) {
  bits = (bits & 0x0f) << 4 | bits >> 4;
  bits = (bits & 0x33) << 2 | (bits >> 2 & 0x33);
  return (bits & 0x55) << 1 | (bits >> 1 & 0x55);
}

// A lane takes a whole signal, so that no butterfly crosses lanes.
task void transform(const uniform Complex signals[], const uniform Complex turns[], uniform Complex spectra[],
                    uniform int count) {
  foreach (signal = START(count) ... END(count)) {
    Complex points[POINTS];
    for (uniform int i = 0; i < POINTS; i++) points[reverseByte(i)] = signals[signal * POINTS + i];
    for (uniform int stage = 0; stage < 8; stage++) {
      uniform int span = 1 << stage;
      for (uniform int butterfly = 0; butterfly < POINTS / 2; butterfly++) {
        uniform int offset = butterfly & (span - 1);
        uniform int top = (butterfly - offset) * 2 + offset;
        uniform Complex turn = turns[offset << (7 - stage)];
        Complex even = points[top], odd = points[top + span];
        float re = odd.re * turn.re - odd.im * turn.im, im = odd.re * turn.im + odd.im * turn.re;
        points[top].re = even.re + re;
        points[top].im = even.im + im;
        points[top + span].re = even.re - re;
        points[top + span].im = even.im - im;
      }
    }
    for (uniform int i = 0; i < POINTS; i++) spectra[signal * POINTS + i] = points[i];
  }
}

export void twin(const uniform Complex signals[], const uniform Complex turns[], uniform Complex spectra[],
                 uniform int count) {
  PARALLEL(transform(signals, turns, spectra, count));
}
