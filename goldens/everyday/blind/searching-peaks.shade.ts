"use typeshade";

export function main(signal: number[], minHeight: number): number[] {
  const peaks = [];
  for (let i = 1; i < signal.length - 1; i++) {
    const isPeak = signal[i] > signal[i - 1] && signal[i] > signal[i + 1];
    if (isPeak && signal[i] >= minHeight) peaks.push(i);
  }
  return peaks;
}
