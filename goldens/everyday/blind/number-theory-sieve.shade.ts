"use typeshade";

export function main(limit: number): number[] {
  const isPrime = new Array(limit + 1).fill(true);
  const primes = [];
  for (let i = 2; i <= limit; i++) {
    if (!isPrime[i]) continue;
    primes.push(i);
    for (let j = i * i; j <= limit; j += i) isPrime[j] = false;
  }
  return primes;
}
